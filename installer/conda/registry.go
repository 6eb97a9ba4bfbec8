package conda

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"metalready/probes/base/plainfile"
)

func listPath(userHome string) string { return filepath.Join(userHome, ".conda", "environments.txt") }

// Register adds prefix to the list from which every conda answers `conda env list`.
func Register(userHome, prefix string) error {
	path := listPath(userHome)
	known, err := plainfile.Read(path, plainfile.Small)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if slices.Contains(strings.Split(string(known), "\n"), prefix) {
		return nil
	}
	if len(known) > 0 && known[len(known)-1] != '\n' {
		prefix = "\n" + prefix
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(prefix + "\n")
	return errors.Join(err, file.Close())
}

// ListWithout gives the write that takes prefixes off that list, if one is needed.
func ListWithout(userHome string, prefixes []string) map[string][]byte {
	known, _ := plainfile.Read(listPath(userHome), plainfile.Small)
	lines := slices.DeleteFunc(strings.Split(string(known), "\n"), func(line string) bool { return slices.Contains(prefixes, line) })
	if rest := strings.Join(lines, "\n"); rest != string(known) {
		return map[string][]byte{listPath(userHome): []byte(rest)}
	}
	return nil
}

// MadeWith lists the environments on that list which lie outside base, and whose history names
// a conda or mamba of base's.
func MadeWith(userHome, base string) (prefixes []string) {
	known, _ := plainfile.Read(listPath(userHome), plainfile.Small)
	for line := range strings.Lines(string(known)) {
		prefix := strings.TrimSpace(line)
		history, err := plainfile.Start(filepath.Join(prefix, "conda-meta", "history"), plainfile.Small)
		// mamba, found on PATH, records only its bare name.
		named := strings.Contains(string(history), "# cmd: "+base+"/") || strings.Contains(string(history), "# cmd: mamba ")
		if err == nil && named && !strings.HasPrefix(prefix+"/", base+"/") && !slices.Contains(prefixes, prefix) {
			prefixes = append(prefixes, prefix)
		}
	}
	return prefixes
}
