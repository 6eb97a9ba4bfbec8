// Package known reads assets/packages.toml: what is known about packages beyond their metadata.
package known

import (
	"cmp"
	"slices"
	"sync"

	"metalready/assets"
	"metalready/probes/pep508"
)

// Package is one entry. The file's header describes the fields.
type Package struct {
	Aliases         []string
	Conda           string
	Program, OpenMP bool
	Runs, For       string
	Import          string
	Needs           []Need `toml:"need"`
}

// Need is a requirement that a package's metadata lacks.
type Need struct{ Line, When, Why string }

// All gives every entry by name. The file is built in, and a test reads it.
var All = sync.OnceValue(func() (packages map[string]Package) {
	if err := assets.DecodeTOML("packages.toml", &packages); err != nil {
		panic(err)
	}
	return packages
})

// RealName gives the package that people mean by a normalised name.
func RealName(typed string) string {
	for name, pkg := range All() {
		if slices.Contains(pkg.Aliases, typed) {
			return name
		}
	}
	return typed
}

// CondaName gives conda-forge's name for a Python distribution.
func CondaName(distribution string) string { return cmp.Or(All()[distribution].Conda, distribution) }

// DistributionName is the reverse of CondaName. It gives "" for a namesake that is something
// else, such as the program graphviz.
func DistributionName(conda string) string {
	for name, pkg := range All() {
		if pkg.Conda == conda {
			return name
		}
	}
	if name := pep508.Normalize(conda); All()[name].Conda == "" {
		return name
	}
	return ""
}
