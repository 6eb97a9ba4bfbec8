// Package lockfile is the format of a lock: the exact files of an environment, by name,
// size and SHA-256, and never by address.
package lockfile

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"metalready/probes/base/lists"
	"metalready/probes/base/stored"
	"metalready/probes/pyenv"
)

// Format is the version of a lock. It has not changed with that of the other stored files,
// so exports stay readable to everything that reads them.
const Format = 1

// Lock is everything that one stack installs on one platform.
type Lock struct {
	stored.Header
	Stack    string `json:"stack"`
	Platform string `json:"platform"`            // conda's name for it, such as osx-arm64
	MinOS    string `json:"min_os,omitempty"`    // the oldest macOS that every file supports
	MinGlibc string `json:"min_glibc,omitempty"` // likewise for Linux, where 2.28 is not enough
	Conda    []File `json:"conda"`
	Wheels   []File `json:"wheels,omitempty"`
	// UV is the wheel of the installer of the other wheels. It stays outside the environment.
	UV *File `json:"uv,omitempty"`
	// Added has the user's requests in a lock that comes with no spec. It is only read.
	Added []string `json:"added,omitempty"`
}

// File is one package's archive.
type File struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	Build   string `json:"build,omitempty"`  // conda only
	Subdir  string `json:"subdir,omitempty"` // conda only
	File    string `json:"file"`
	Size    int64  `json:"size"`
	SHA256  string `json:"sha256"`
	// Built marks a wheel that was built here from source, so that no server has it. Until
	// then it has no file name, size or hash.
	Built bool `json:"built,omitempty"`
	// Source is the SHA-256 that the source archive of a built wheel must have, if the project gives one.
	Source string `json:"source,omitempty"`
}

// Manager gives the package manager that installs the file.
func (f File) Manager() string {
	if f.Subdir != "" {
		return pyenv.Conda
	}
	return pyenv.Pip
}

// Size adds up the files' sizes.
func Size(files []File) (total int64) {
	for _, file := range files {
		total += file.Size
	}
	return total
}

// Find gives a manager's locked package, or nil. conda's graphviz and PyPI's are unrelated.
func (l *Lock) Find(manager, name string) *File {
	files := l.Wheels
	if manager == pyenv.Conda {
		files = l.Conda
	}
	return lists.Find(files, func(f File) bool { return f.Name == name })
}

// Clone gives a lock whose lists can be changed.
func (l *Lock) Clone() *Lock {
	clone := *l
	clone.Conda, clone.Wheels = slices.Clone(l.Conda), slices.Clone(l.Wheels)
	return &clone
}

// Packages lists what goes into the environment.
func (l *Lock) Packages() []File { return slices.Concat(l.Conda, l.Wheels) }

// Files lists what has to be downloaded.
func (l *Lock) Files() []File {
	if l.UV == nil {
		return l.Packages()
	}
	return append(l.Packages(), *l.UV)
}

// Version gives a package's locked version, or "" if the lock lacks it.
func (l *Lock) Version(name string) string {
	if file := cmp.Or(l.Find(pyenv.Conda, name), l.Find(pyenv.Pip, name)); file != nil {
		return file.Version
	}
	return ""
}

// Parse reads and validates a lock.
func Parse(data []byte) (*Lock, error) {
	var lock Lock
	if err := stored.Decode(data, &lock); err != nil {
		return nil, err
	}
	return &lock, lock.Validate()
}

var (
	plainName = regexp.MustCompile(`^\w[\w.+!-]*$`)
	sha256Hex = regexp.MustCompile(`^[0-9a-f]{64}$`)
)

// Validate makes sure that every field is safe to use in a path and on a command line.
func (l *Lock) Validate() error {
	if l.Version("python") == "" {
		return fmt.Errorf("the list of packages for %q has no Python", l.Stack)
	}
	if len(l.Wheels) > 0 && l.UV == nil {
		return fmt.Errorf("the list of packages for %q has wheels, but no uv to install them", l.Stack)
	}
	seen := map[[2]string]bool{}
	for i, file := range l.Files() {
		words := []string{file.Name, file.Version, file.File}
		isConda := i < len(l.Conda)
		if isConda {
			words = append(words, file.Build, file.Subdir)
		}
		malformed := slices.ContainsFunc(words, func(word string) bool { return !plainName.MatchString(word) })
		malformed = malformed || file.Source != "" && !sha256Hex.MatchString(file.Source)
		if malformed || !isConda && file.Build+file.Subdir != "" || file.Size <= 0 || !sha256Hex.MatchString(file.SHA256) {
			return fmt.Errorf("the list of packages for %q has a malformed entry for %q", l.Stack, file.Name)
		}
		key := [2]string{file.Manager(), file.Name}
		if seen[key] && i < len(l.Conda)+len(l.Wheels) {
			return fmt.Errorf("the list of packages for %q has %q twice", l.Stack, file.Name)
		}
		seen[key] = true
	}
	return nil
}
