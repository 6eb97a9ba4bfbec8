// Package lockfile is the format of a lock: the exact files of an environment, by name,
// size and SHA-256, and never by address.
package lockfile

import (
	"fmt"
	"regexp"
	"slices"

	"metalready/probes/base/stored"
)

// Lock is everything that one stack installs on one platform.
type Lock struct {
	stored.Header
	Stack    string `json:"stack"`
	Platform string `json:"platform"`         // conda's name for it, such as osx-arm64
	MinOS    string `json:"min_os,omitempty"` // the oldest macOS that every file supports
	Conda    []File `json:"conda"`
	Wheels   []File `json:"wheels,omitempty"`
	// UV is the wheel of the installer of the other wheels. It stays outside the environment.
	UV *File `json:"uv,omitempty"`
	// Added holds what the user asked for with `add`, as they wrote it.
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
	for _, file := range l.Packages() {
		if file.Name == name {
			return file.Version
		}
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
		return fmt.Errorf("the lock of %q has no Python", l.Stack)
	}
	for _, file := range l.Files() {
		words := []string{file.Name, file.Version, file.File, "_" + file.Subdir}
		malformed := slices.ContainsFunc(words, func(word string) bool { return !plainName.MatchString(word) })
		if malformed || file.Size <= 0 || !sha256Hex.MatchString(file.SHA256) {
			return fmt.Errorf("the lock of %q has a malformed entry for %q", l.Stack, file.Name)
		}
	}
	return nil
}
