package drift

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"metalready/probes/model/manifest"
	"metalready/probes/pyenv"
)

// walk visits the files, links and empty folders of an environment, without following links.
func walk(prefix string, visit func(name string, entry fs.DirEntry)) {
	var into func(folder string) bool
	into = func(folder string) (occupied bool) {
		entries, _ := os.ReadDir(filepath.Join(prefix, folder))
		for _, entry := range entries {
			if name := path.Join(folder, entry.Name()); !entry.IsDir() || !into(name) {
				visit(name, entry)
			}
		}
		return len(entries) > 0
	}
	into("")
}

// sourceOf gives the module that a cached bytecode file was compiled from, or "".
func sourceOf(name string) string {
	folder, file := path.Split(name)
	if !strings.HasSuffix(folder, "__pycache__/") || !strings.HasSuffix(file, ".pyc") {
		return ""
	}
	module, _, _ := strings.Cut(file, ".")
	return strings.TrimSuffix(folder, "__pycache__/") + module + ".py"
}

// Extras lists what a repair carries over besides sound packages: the user's own files,
// and the bytecode of modules that it keeps. Those of replaced packages are left behind.
func (d *Drift) Extras(prefix string, replaced []pyenv.Package) (own, bytecode []string) {
	// The value says whether the repaired environment keeps this very file.
	known := map[string]bool{manifest.Marker: false, manifest.OwnCopy: false}
	var leftFolders []string
	mark := func(packages []pyenv.Package, kept bool) {
		for _, pkg := range packages {
			for _, name := range pkg.Paths() {
				known[name] = kept
			}
		}
	}
	mark(d.Usurpers, false)
	mark(d.Sound, true)
	mark(replaced, false)
	for _, pkg := range slices.Concat(d.Usurpers, replaced) {
		leftFolders = append(leftFolders, pkg.Metadata+"/")
	}
	for _, corrupt := range d.Corrupt {
		leftFolders = append(leftFolders, corrupt.Path+"/")
	}
	walk(prefix, func(name string, entry fs.DirEntry) {
		_, isKnown := known[name]
		left := slices.ContainsFunc(leftFolders, func(folder string) bool { return strings.HasPrefix(name+"/", folder) })
		switch source := sourceOf(name); {
		case isKnown || left || entry.IsDir() && entry.Name() == "__pycache__":
		case source == "":
			own = append(own, name)
		default:
			if kept, isKnown := known[source]; kept || !isKnown && exists(filepath.Join(prefix, source)) {
				bytecode = append(bytecode, name)
			}
		}
	})
	return own, bytecode
}

// Strays lists the user's files that belong to no package.
func (d *Drift) Strays(prefix string) []string {
	own, _ := d.Extras(prefix, d.Unsound)
	packaged := map[string]bool{History: true}
	for _, pkg := range d.Added {
		for _, name := range pkg.Paths() {
			packaged[name] = true
		}
	}
	return slices.DeleteFunc(own, func(name string) bool {
		info, err := os.Lstat(filepath.Join(prefix, name))
		return packaged[name] || err != nil || info.IsDir() || strings.HasPrefix(name, manifest.Folder+"/")
	})
}

// Inventory is a digest of the names, sizes and times of an environment's files. It
// changes with almost anything that a user could do there.
func Inventory(prefix string) string {
	hash := sha256.New()
	walk(prefix, func(name string, entry fs.DirEntry) {
		if info, err := entry.Info(); err == nil && !strings.Contains(name, "__pycache__") {
			fmt.Fprintln(hash, name, info.Size(), info.Mode(), info.ModTime().UnixNano())
		}
	})
	return fmt.Sprintf("%x", hash.Sum(nil))
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
