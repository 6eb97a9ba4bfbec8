// Package belongings tells the user's files from those that the app wrote. A file is the
// user's unless something proves otherwise, and everything that deletes asks here.
package belongings

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"metalready/probes/base/plainfile"
	"metalready/probes/drift"
	"metalready/probes/model/manifest"
	"metalready/probes/model/spec"
	"metalready/probes/pyenv"
)

// Found is what the user has in a folder.
type Found struct {
	Folder string
	Files  []string // relative; a folder that cannot be read counts as one file

	sealed *manifest.Manifest
	edited map[string]bool // the app wrote these, and they have changed
	mixed  map[string]bool // the folders that hold something of the app's too
}

// Except gives the files of a folder for which ours is false.
func Except(folder string, ours func(name string) bool) *Found {
	found := &Found{Folder: folder, sealed: &manifest.Manifest{}, mixed: map[string]bool{}}
	drift.Walk(folder, func(name string, entry fs.DirEntry) {
		switch {
		case drift.Disposable(name), entry.IsDir() && readable(filepath.Join(folder, name)):
		case entry.IsDir() || !ours(name):
			found.Files = append(found.Files, name)
		default:
			for name = path.Dir(name); name != "." && !found.mixed[name]; name = path.Dir(name) {
				found.mixed[name] = true
			}
		}
	})
	return found
}

func readable(folder string) bool {
	_, err := os.ReadDir(folder)
	return err == nil
}

// InState compares an environment, or a state kept from one, with its manifest. Without one
// it reads the folder's own copy, and without that everything is the user's.
func InState(ctx context.Context, folder string, sealed *manifest.Manifest) (*Found, error) {
	if sealed == nil {
		sealed = manifestIn(folder)
	}
	return against(ctx, folder, sealed, func(string) bool { return false })
}

func manifestIn(folder string) *manifest.Manifest {
	if sealed, err := manifest.Read(filepath.Join(folder, manifest.OwnCopy)); err == nil {
		return sealed
	}
	return &manifest.Manifest{}
}

func against(ctx context.Context, folder string, sealed *manifest.Manifest, alsoOurs func(string) bool) (*Found, error) {
	damage, err := pyenv.VerifyTouched(ctx, folder, sealed.Packages)
	if err != nil {
		return nil, err
	}
	edited, listed := map[string]bool{}, pathsOf(sealed.Packages)
	for _, file := range damage {
		edited[file.Path] = file.Fault != pyenv.Missing
	}
	found := Except(folder, func(name string) bool {
		if ours, known := ownFile(folder, name, sealed); known {
			edited[name] = !ours
			return ours
		}
		return listed[name] && !edited[name] || alsoOurs(name)
	})
	found.edited, found.sealed = edited, sealed
	return found, nil
}

func pathsOf(packages []pyenv.Package) map[string]bool {
	paths := map[string]bool{}
	for _, pkg := range packages {
		for _, name := range pkg.Paths() {
			paths[name] = true
		}
	}
	return paths
}

// ownFile judges the files that the app writes outside any package, or shares with the user.
func ownFile(folder, name string, sealed *manifest.Manifest) (ours, known bool) {
	if slices.Contains([]string{manifest.Marker, manifest.OwnCopy, manifest.GuardOff, manifest.GuardFull, manifest.PatchFile}, name) {
		return true, true
	}
	if isOurs := ownLines(name, sealed); isOurs != nil {
		return allLines(filepath.Join(folder, name), isOurs), true
	}
	return false, false
}

// ownLines gives the test for the app's lines of a shared file, or nil for any other file.
func ownLines(name string, sealed *manifest.Manifest) func(line string) bool {
	switch name {
	case manifest.PipSettings:
		return func(line string) bool { return line == "[install]" || strings.HasSuffix(line, manifest.Constraints) }
	case manifest.CondaPins:
		return func(line string) bool {
			_, protected := cmp.Or(sealed.Spec, &spec.Spec{}).Limit(line[:strings.IndexAny(line+" ", " <>=!~")])
			return protected
		}
	case drift.History:
		return historyLineIsOurs
	}
	return nil
}

// historyLineIsOurs is false for a command that the user ran, and for anything that they wrote.
func historyLineIsOurs(line string) bool {
	if command, ok := strings.CutPrefix(line, "# cmd: "); ok {
		words := strings.Fields(command)
		return len(words) == 4 && words[1] == "install" && words[2] == "--prefix"
	}
	return slices.ContainsFunc([]string{"==> ", "+", "-", "# update specs: "}, func(start string) bool { return strings.HasPrefix(line, start) })
}

func allLines(file string, holds func(line string) bool) bool {
	text, ok := readSmall(file)
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		ok = ok && (line == "" || holds(line))
	}
	return ok
}

func readSmall(file string) (string, bool) {
	data, err := plainfile.Read(file, 64<<20)
	return string(data), err == nil
}

// NotIn leaves out what another folder, which will stay, holds too.
func (f *Found) NotIn(other string) *Found {
	rest := *f
	rest.Files = slices.DeleteFunc(slices.Clone(f.Files), func(name string) bool {
		here, there := filepath.Join(f.Folder, name), filepath.Join(other, name)
		if isOurs := ownLines(name, f.sealed); isOurs != nil {
			theirs, _ := readSmall(there)
			return allLines(here, func(line string) bool { return isOurs(line) || strings.Contains(theirs, line) })
		}
		return sameFile(here, there)
	})
	return &rest
}

func sameFile(a, b string) bool {
	first, firstErr := os.Lstat(a)
	second, secondErr := os.Lstat(b)
	if firstErr != nil || secondErr != nil || first.Size() != second.Size() || first.Mode().Type() != second.Mode().Type() || os.SameFile(first, second) {
		return false
	}
	read := os.Readlink
	if first.Mode().IsRegular() {
		read = pyenv.HashFile
	}
	one, firstErr := read(a)
	two, secondErr := read(b)
	return firstErr == nil && secondErr == nil && one == two
}
