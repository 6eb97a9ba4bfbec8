// Package stack reads the recipes in assets and decides which of them suit a machine.
package stack

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"metalready/assets"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/report"
	"metalready/probes/pep508"
)

// Stack is one recipe. Its id is its file's name.
type Stack struct {
	ID           string `toml:"-"`
	Framework    string
	Title        string
	Rank         int      // among those that suit a machine, the lowest is the default
	NeverDefault bool     `toml:"never_default"`
	OnRequest    bool     `toml:"on_request"` // a project gets it only by naming it, or its plug-in
	Fallbacks    []string // stacks to offer when this one fails, best first
	// Variants are tried in order, and the first that suits is used.
	Variants []Variant `toml:"variant"`

	files fs.FS // holds its locks
}

// Variant is a stack on one kind of machine. Each has one lock.
type Variant struct {
	Lock         string // the last part of its lock's name
	Platform     string
	MinOS        string `toml:"min_os"`
	MinGlibc     string `toml:"min_glibc"`  // for Linux wheels, where 2.28 is not enough
	GPUVendor    string `toml:"gpu_vendor"` // a GPU that must be present
	Device       string
	Experimental bool
	Guard        bool // install the framework's guard
	Why          string
	DiskMB       int64    `toml:"disk_mb"` // the installed size, rounded up; verify-locks checks it
	Conda        []string // top-level pins
	PyPI         []string
}

// Choice is a stack and the variant of it that fits a machine.
type Choice struct {
	*Stack
	*Variant
}

// Catalogue is every stack, by rank.
type Catalogue []*Stack

// Load reads the built-in recipes.
func Load() (Catalogue, error) { return LoadFrom(assets.Files) }

// LoadFrom reads the recipes of a folder that is laid out as assets is.
func LoadFrom(files fs.FS) (Catalogue, error) {
	paths, err := fs.Glob(files, "stacks/*.toml")
	if err != nil {
		return nil, err
	}
	var catalogue Catalogue
	for _, recipe := range paths {
		stack := &Stack{ID: strings.TrimSuffix(path.Base(recipe), ".toml"), files: files}
		if err := assets.DecodeFrom(files, recipe, stack); err != nil {
			return nil, err
		}
		catalogue = append(catalogue, stack)
	}
	slices.SortStableFunc(catalogue, func(a, b *Stack) int { return cmp.Compare(a.Rank, b.Rank) })
	return catalogue, nil
}

// Get gives the stack with that id, or nil.
func (c Catalogue) Get(id string) *Stack {
	if at := slices.IndexFunc(c, func(s *Stack) bool { return s.ID == id }); at >= 0 {
		return c[at]
	}
	return nil
}

// Choices lists every variant of every stack.
func (c Catalogue) Choices() []Choice {
	var choices []Choice
	for _, stack := range c {
		for i := range stack.Variants {
			choices = append(choices, Choice{stack, &stack.Variants[i]})
		}
	}
	return choices
}

// LockName is the name of the choice's file in assets/locks.
func (c Choice) LockName() string { return c.ID + "." + c.Lock + ".json" }

// LoadLock reads the choice's lock.
func (c Choice) LoadLock() (*lockfile.Lock, error) { return loadLock(c.files, c.LockName()) }

// LoadLock reads a built-in lock by its file's name.
func LoadLock(name string) (*lockfile.Lock, error) { return loadLock(assets.Files, name) }

func loadLock(files fs.FS, name string) (*lockfile.Lock, error) {
	data, err := fs.ReadFile(files, "locks/"+name)
	if err != nil {
		return nil, fmt.Errorf("this build lacks the lock %s: %w", name, err)
	}
	return lockfile.Parse(data)
}

// Pins gives the locked versions of the packages that the recipe names, less its tooling.
func (c Choice) Pins(lock *lockfile.Lock) []report.Package {
	var pins []report.Package
	for _, line := range slices.Concat(c.Conda, c.PyPI) {
		name, _, _ := splitPin(line)
		if version := lock.Version(pep508.Normalize(name)); version != "" && name != "pip" && name != "setuptools" {
			pins = append(pins, report.Package{Name: name, Version: version})
		}
	}
	return pins
}
