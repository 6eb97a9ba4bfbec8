package belongings

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"metalready/probes/model/report"
	"metalready/probes/pyenv"
)

// listedSingly is how many loose files are named one by one. Beyond it, a folder that holds
// only the user's files stands for them.
const listedSingly = 20

// Things names all that was found: packages, then files.
func (f *Found) Things() (things []report.Belonging) {
	loose := map[string]bool{}
	for _, name := range f.Files {
		loose[name] = true
	}
	if len(loose) == 0 {
		return nil
	}
	for _, pkg := range pyenv.Read(f.Folder).Owners() {
		recorded := func(name string) bool {
			return loose[name] && !f.edited[name] && strings.HasPrefix(name+"/", pkg.Metadata+"/")
		}
		if slices.ContainsFunc(pkg.Paths(), recorded) {
			things = append(things, report.Belonging{Name: pkg.String(), Path: filepath.Join(f.Folder, pkg.Metadata), Package: true})
			for _, name := range pkg.Paths() {
				delete(loose, name)
			}
		}
	}
	counts, order := map[string]int{}, []string{}
	for _, name := range f.Files {
		if !loose[name] {
			continue
		}
		if len(loose) > listedSingly {
			name = f.widest(name)
		}
		if counts[name]++; counts[name] == 1 {
			order = append(order, name)
		}
	}
	for _, name := range order {
		things = append(things, report.Belonging{Name: f.word(name, counts[name], loose[name]), Path: filepath.Join(f.Folder, name)})
	}
	return things
}

// widest gives the topmost folder around a file that holds nothing of the app's, else the file.
func (f *Found) widest(name string) string {
	for parent := path.Dir(name); parent != "." && !f.mixed[parent] && !f.edited[name]; parent = path.Dir(name) {
		name = parent
	}
	return name
}

func (f *Found) word(name string, files int, single bool) string {
	info, err := os.Lstat(filepath.Join(f.Folder, name))
	switch {
	case !single:
		return name + "/ (" + report.Count(files, "file") + ")"
	case err == nil && info.IsDir():
		return name + "/ (it cannot be read)"
	case err == nil && info.Mode()&fs.ModeSymlink != 0:
		return name + " (only the link)"
	case f.edited[name]:
		return "your changes to " + name
	}
	return name
}
