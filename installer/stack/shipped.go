package stack

import (
	"io/fs"
	"maps"
	"path"
	"slices"
	"sync"

	"metalready/assets"
	"metalready/probes/model/lockfile"
)

// shipped has the name and the hash of every file in the built-in locks.
var shipped = sync.OnceValue(func() (all struct{ names, hashes map[string]bool }) {
	all.names, all.hashes = map[string]bool{}, map[string]bool{}
	paths, _ := fs.Glob(assets.Files, "locks/*.json")
	for _, file := range paths {
		lock, err := LoadLock(path.Base(file))
		if err != nil {
			panic(err) // it is built in, and a test reads it
		}
		for _, file := range lock.Files() {
			all.names[file.Name], all.hashes[file.SHA256] = true, true
		}
	}
	return all
})

// Ships reports whether a built-in lock has that very file.
func Ships(file lockfile.File) bool { return shipped().hashes[file.SHA256] }

// Uses reports whether a built-in lock has a package of that name, which shows the public one to be no stranger's.
func Uses(name string) bool { return shipped().names[name] }

// Used lists those names.
func Used() []string { return slices.Sorted(maps.Keys(shipped().names)) }
