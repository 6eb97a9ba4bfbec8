package pyenv

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"metalready/probes/base/plainfile"
)

// maxFileList bounds a RECORD or a conda record. A package of 100,000 files needs half of it.
const maxFileList = 128 << 20

// readText reads a small file that need not be there. One that cannot be read is empty.
func readText(path string) string {
	data, _ := plainfile.Read(path, plainfile.Small)
	return string(data)
}

// resolve takes a path from dir unless it is absolute. No path stays none.
func resolve(dir, path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// namesIn lists a folder's entries by suffix. Globs would trip over [ and * in a path.
func namesIn(prefix, folder string, suffixes ...string) []string {
	var paths []string
	entries, _ := os.ReadDir(filepath.Join(prefix, folder))
	for _, entry := range entries {
		fits := slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(entry.Name(), suffix) })
		// macOS leaves ._ files beside the real ones on foreign volumes.
		if fits && !strings.HasPrefix(entry.Name(), "._") {
			paths = append(paths, folder+"/"+entry.Name())
		}
	}
	return paths
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
