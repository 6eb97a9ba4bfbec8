package drift

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"metalready/probes/base/listing"
	"metalready/probes/model/manifest"
	"metalready/probes/pyenv"
)

// Walk visits the files, links and empty folders of an environment, without following links.
func Walk(prefix string, visit func(name string, entry fs.DirEntry)) {
	for _, entry := range listing.Of(prefix) {
		visit(entry.Path, fs.FileInfoToDirEntry(entry.FileInfo))
	}
}

// isBytecode covers what Python and numba cache, and write again when it is gone.
func isBytecode(name string) bool {
	return path.Base(path.Dir(name)) == "__pycache__" && (strings.Contains(name, ".pyc") || strings.HasSuffix(name, ".nbi") || strings.HasSuffix(name, ".nbc"))
}

// Disposable reports whether a file is one that programs leave everywhere, and nobody misses.
func Disposable(name string) bool { return isBytecode(name) || path.Base(name) == ".DS_Store" }

// Bytecode lists all of an environment's cached bytecode.
func Bytecode(prefix string) (paths []string) {
	Walk(prefix, func(name string, entry fs.DirEntry) {
		if isBytecode(name) && !entry.IsDir() {
			paths = append(paths, name)
		}
	})
	return paths
}

// BytecodeOf lists the cached bytecode of the modules among paths.
func BytecodeOf(prefix string, paths []string) (bytecode []string) {
	modules := map[string]map[string]bool{} // by the folder of their cache
	for _, name := range paths {
		if module, ok := strings.CutSuffix(path.Base(name), ".py"); ok {
			cache := path.Join(path.Dir(name), "__pycache__")
			if modules[cache] == nil {
				modules[cache] = map[string]bool{}
			}
			modules[cache][module] = true
		}
	}
	for cache, names := range modules {
		entries, _ := os.ReadDir(filepath.Join(prefix, cache))
		for _, entry := range entries {
			if module, _, _ := strings.Cut(entry.Name(), ".cpython-"); names[module] {
				bytecode = append(bytecode, path.Join(cache, entry.Name()))
			}
		}
	}
	slices.Sort(bytecode)
	return bytecode
}

// Unowned lists the files that belong to none of the packages, nor to conda or the app.
func Unowned(prefix string, packages []pyenv.Package) (paths []string) {
	owned, metadata := map[string]bool{History: true}, map[string]bool{}
	for _, pkg := range packages {
		metadata[pkg.Metadata] = true
		for _, name := range pkg.Paths() {
			owned[name] = true
		}
	}
	Walk(prefix, func(name string, entry fs.DirEntry) {
		if !owned[name] && !metadata[path.Dir(name)] && !entry.IsDir() && !Disposable(name) && !strings.HasPrefix(name, manifest.Folder+"/") {
			paths = append(paths, name)
		}
	})
	return paths
}

// Strays lists the user's files that belong to no package.
func (d *Drift) Strays(prefix string) []string {
	return Unowned(prefix, slices.Concat(d.Sound, d.Unsound, d.Usurpers, d.Added, d.StandIns()))
}

// Inventory is a digest of the names, sizes and times of an environment's files. It
// changes with almost anything that a user could do there.
func Inventory(prefix string) string { return InventoryOf(listing.Of(prefix)) }

// InventoryOf is Inventory for files that are already listed.
func InventoryOf(entries []listing.Entry) string {
	hash := sha256.New()
	for _, entry := range entries {
		if !Disposable(entry.Path) && entry.Name() != "__pycache__" {
			fmt.Fprintln(hash, entry.Path, entry.Size(), entry.Mode(), entry.ModTime().UnixNano())
		}
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

// Contents is a digest of the names and bytes of all files in a folder.
func Contents(folder string) string {
	var lines []string
	Walk(folder, func(name string, entry fs.DirEntry) {
		if !entry.IsDir() && entry.Name() != ".DS_Store" {
			lines = append(lines, name)
		}
	})
	_ = pyenv.InParallel(context.Background(), len(lines), func(i int) {
		path := filepath.Join(folder, lines[i])
		content, err := os.Readlink(path)
		if info, statErr := os.Lstat(path); err != nil && statErr == nil && info.Mode().IsRegular() {
			content, _ = pyenv.HashFile(path)
		}
		lines[i] += " " + content
	})
	return digestOf(lines)
}
