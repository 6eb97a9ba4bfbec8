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
	"golang.org/x/sys/unix"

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
		return nil, fmt.Errorf("%s holds no list of packages", file)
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
		files, statter := make([]pyenv.File, 0, len(pkg.Files)), pyenv.Statter{Prefix: prefix}
		defer statter.Close()
		var stat unix.Stat_t
		for _, file := range pkg.Files {
			err := statter.Lstat(file.Path, &stat)
			if err == nil {
				err = sealFile(prefix, &file, &stat)
			}
			if err == nil {
				files = append(files, file)
				pkg.Written.Include(&stat)
			} else if !errors.Is(err, fs.ErrNotExist) { // packages may list files that they never ship
				errs[i] = &fs.PathError{Op: "seal", Path: file.Path, Err: err}
			}
		}
		pkg.Files = files
	})
	return sealed, errors.Join(append(errs, err)...)
}

func sealFile(prefix string, file *pyenv.File, stat *unix.Stat_t) (err error) {
	switch stat.Mode & unix.S_IFMT {
	case unix.S_IFLNK:
		*file = pyenv.File{Path: file.Path, Size: pyenv.UnknownSize}
		file.Link, err = os.Readlink(filepath.Join(prefix, file.Path))
	case unix.S_IFDIR:
		*file = pyenv.File{Path: file.Path, Size: pyenv.UnknownSize}
	default:
		file.Exec = stat.Mode&0o100 != 0 && path.Dir(file.Path) == "bin"
		if file.Size != stat.Size || file.SHA256 == "" {
			file.Size = stat.Size
			file.SHA256, err = pyenv.HashFile(filepath.Join(prefix, file.Path))
		}
	}
	return err
}

// Encode gives a manifest's stored form. It has tens of thousands of files, so it is not indented.
func Encode(m *Manifest) ([]byte, error) { return json.Marshal(m) }
