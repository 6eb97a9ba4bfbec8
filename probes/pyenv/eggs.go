package pyenv

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"metalready/probes/pep508"
)

// EggLink ends the name of the file that `setup.py develop`, and pip before it had editable
// wheels, leave in site-packages. It names the folder that has the project's egg-info.
const EggLink = ".egg-link"

// unknownVersion is that of a project whose folder cannot be read. No requirement is held against it.
const unknownVersion = "unknown"

// readEggInfo reads an egg-info folder, or the single file that distutils writes.
func readEggInfo(full string) (Package, error) {
	if info, err := os.Stat(full); err == nil && !info.IsDir() {
		return readMetadata(full)
	}
	pkg, err := readMetadata(filepath.Join(full, "PKG-INFO"))
	if err == nil && pkg.Requires == nil {
		pkg.Requires = ParseRequires(readText(filepath.Join(full, "requires.txt")))
	}
	return pkg, err
}

// ParseRequires words requires.txt as METADATA would. Its sections are [extra:marker].
func ParseRequires(text string) (requires []string) {
	var conditions []string
	for line := range strings.Lines(text) {
		switch line = strings.TrimSpace(line); {
		case line == "":
		case strings.HasPrefix(line, "["):
			extra, marker, _ := strings.Cut(strings.Trim(line, "[]"), ":")
			if conditions = nil; marker != "" {
				conditions = append(conditions, "("+marker+")")
			}
			if extra != "" {
				conditions = append(conditions, `extra == "`+extra+`"`)
			}
		case conditions == nil:
			requires = append(requires, line)
		default:
			requires = append(requires, line+" ; "+strings.Join(conditions, " and "))
		}
	}
	return requires
}

// readEgg reads what `setup.py install` leaves: a folder, or an archive of which the name must do.
func readEgg(full string) (Package, error) {
	if parts := strings.Split(strings.TrimSuffix(filepath.Base(full), ".egg"), "-"); len(parts) > 1 && !exists(filepath.Join(full, "EGG-INFO")) {
		return Package{Manager: Pip, Name: pep508.Normalize(parts[0]), Version: parts[1]}, nil
	}
	return readEggInfo(filepath.Join(full, "EGG-INFO"))
}

// eggLinkTarget gives the folder that Python imports from, and the one that has setup.py.
func eggLinkTarget(link string) (source, project string) {
	first, second, _ := strings.Cut(readText(link), "\n")
	source = resolve(filepath.Dir(link), strings.TrimSpace(first))
	return source, filepath.Join(source, strings.TrimSpace(second))
}

// readEggLink gives the package even with an error. Only what is inside the environment counts
// as its files, so that no change ever touches the project.
func readEggLink(prefix, link string) (Package, error) {
	name := pep508.Normalize(strings.TrimSuffix(path.Base(link), EggLink))
	source, _ := eggLinkTarget(filepath.Join(prefix, link))
	pkg, err := readProject(source, name)
	if err != nil {
		pkg = Package{Manager: Pip, Name: name, Version: unknownVersion}
	}
	pkg.Direct, pkg.Files = true, []File{{Path: link, Size: UnknownSize}}
	// All such projects share one list, so it is the package's own only while it names no other.
	if list := path.Join(path.Dir(link), "easy-install.pth"); strings.TrimSpace(readText(filepath.Join(prefix, list))) == source && source != "" {
		pkg.Files = append(pkg.Files, File{Path: list, Size: UnknownSize})
	}
	if errors.Is(err, fs.ErrPermission) { // macOS may keep us out of a folder that Python can read
		err = nil
	}
	return pkg, err
}

func readProject(source, name string) (Package, error) {
	entries, err := os.ReadDir(source)
	if errors.Is(err, fs.ErrPermission) {
		return Package{}, err
	}
	at := slices.IndexFunc(entries, func(entry fs.DirEntry) bool { return pep508.Normalize(entry.Name()) == name+"-egg-info" })
	if at < 0 {
		return Package{}, fmt.Errorf("its project's egg-info is not in %q", source)
	}
	return readEggInfo(filepath.Join(source, entries[at].Name()))
}
