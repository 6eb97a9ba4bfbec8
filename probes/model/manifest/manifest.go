// Package manifest records what the app installed, file by file. An environment is judged
// against its manifest, never against metadata that may have been damaged along with it.
package manifest

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goccy/go-json"

	"metalready/probes/base/stored"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/spec"
	"metalready/probes/pyenv"
)

// The app's folder inside an environment, and the files in it.
const (
	Folder      = ".metalready"
	Marker      = Folder + "/id" // the transaction that made the folder
	LockCopy    = Folder + "/lock.json"
	GuardOff    = Folder + "/guard-off"       // present while the guard is switched off
	GuardFull   = Folder + "/guard-full"      // present once a check has found the narrow cure too weak
	Constraints = Folder + "/constraints.txt" // what pip may not move
	OwnCopy     = Folder + "/manifest.json"
	// SpareLibraries holds the wheels' own OpenMP libraries, while links to one of them have their places.
	SpareLibraries = Folder + "/openmp"
)

// The app shares these with the user, who may add lines.
const (
	PipSettings = "pip.conf"
	CondaPins   = "conda-meta/pinned"
)

// PatchFile is in a kept state that holds only the files that its change replaced.
const PatchFile = ".metalready-patch.json"

// App is the manager of the files that the app itself writes into an environment.
const App = "metalready"

// Manifest is one state of an environment.
type Manifest struct {
	stored.Header
	Framework    string          `json:"framework"`
	Device       string          `json:"device"`
	Also         []Companion     `json:"also,omitempty"`          // its further frameworks
	Variables    []string        `json:"variables,omitempty"`     // NAME=VALUE, which its Python sets unless the user has
	Guard        bool            `json:"guard,omitempty"`         // the framework's guard is installed
	GuardEdition int             `json:"guard_edition,omitempty"` // 0 without one
	Spec         *spec.Spec      `json:"spec,omitempty"`
	Lock         *lockfile.Lock  `json:"lock"`
	Packages     []pyenv.Package `json:"packages"`
}

// Companion is a framework that shares an environment, and the device that it is meant for.
type Companion struct {
	Framework string `json:"framework"`
	Device    string `json:"device"`
}

// Frameworks gives all that the environment is for, the main one first.
func (m *Manifest) Frameworks() []Companion {
	return append([]Companion{{m.Framework, m.Device}}, m.Also...)
}

// Read reads a manifest and makes sure that its paths stay inside an environment.
func Read(file string) (*Manifest, error) {
	var m Manifest
	if err := stored.Read(file, &m); err != nil {
		return nil, err
	}
	if m.Lock == nil {
		return nil, fmt.Errorf("%s holds no lock", file)
	}
	for _, pkg := range m.Packages {
		if slices.ContainsFunc(pkg.Files, func(f pyenv.File) bool { return !filepath.IsLocal(f.Path) }) {
			return nil, fmt.Errorf("%s names a file outside the environment", file)
		}
	}
	return &m, m.Lock.Validate()
}

// Find gives a sealed package, or nil.
func (m *Manifest) Find(manager, name string) *pyenv.Package {
	return (&pyenv.Env{Packages: m.Packages}).Find(manager, name)
}

// SharesALibrary reports whether a sealed wheel has a link in the place of a library of its own.
func SharesALibrary(pkg pyenv.Package) bool {
	return slices.ContainsFunc(pkg.Files, func(f pyenv.File) bool { return strings.HasPrefix(f.Path, SpareLibraries+"/") })
}

// Seal describes packages that were just unpacked from verified archives. A hash in their
// metadata is kept; files that changed on installation are hashed as they stand.
func Seal(ctx context.Context, prefix string, packages []pyenv.Package) ([]pyenv.Package, error) {
	sealed := slices.Clone(packages)
	errs := make([]error, len(sealed))
	err := pyenv.InParallel(ctx, len(sealed), func(i int) {
		pkg := &sealed[i]
		files := make([]pyenv.File, 0, len(pkg.Files))
		for _, file := range pkg.Files {
			// Packages may list files that they never ship.
			if err := sealFile(prefix, &file); err == nil {
				files = append(files, file)
			} else if !errors.Is(err, fs.ErrNotExist) {
				errs[i] = err
			}
		}
		pkg.Files = files
	})
	return sealed, errors.Join(append(errs, err)...)
}

func sealFile(prefix string, file *pyenv.File) error {
	full := filepath.Join(prefix, file.Path)
	info, err := os.Lstat(full)
	switch {
	case err != nil:
		return err
	case info.Mode()&fs.ModeSymlink != 0:
		*file = pyenv.File{Path: file.Path, Size: pyenv.UnknownSize}
		file.Link, err = os.Readlink(full)
	case info.IsDir():
		*file = pyenv.File{Path: file.Path, Size: pyenv.UnknownSize}
	default:
		file.Exec = info.Mode()&0o100 != 0 && path.Dir(file.Path) == "bin"
		if file.Size != info.Size() || file.SHA256 == "" {
			file.Size = info.Size()
			file.SHA256, err = pyenv.HashFile(full)
		}
	}
	return err
}

// Encode gives a manifest's stored form. It has tens of thousands of files, so it is not indented.
func Encode(m *Manifest) ([]byte, error) { return json.Marshal(m) }
