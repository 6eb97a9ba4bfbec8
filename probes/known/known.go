// Package known reads assets/packages.toml: what is known about packages beyond their metadata.
package known

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"metalready/probes/base/lazy"
	"metalready/probes/base/lists"
	"metalready/probes/pep508"
)

// Package is one entry. The file's comments describe the fields of all these types.
type Package struct {
	Conda           string
	Program, OpenMP bool
	Runs, For       string
	Import          string
	Caveat, Ports   string
	NotExtras       Names  `toml:"not_extras"`
	Needs           []Need `toml:"need"`
}

// Need is a requirement that a package's metadata lacks.
type Need struct{ Line, When, Why string }

// Foreign is a group of packages that are only for other machines.
type Foreign struct {
	Names      Names
	Conda      bool
	For, Loses string
}

// Counterpart is a package that takes the place of others.
type Counterpart struct {
	Names        Names
	Conda        bool
	Instead, Why string
	SameVersions bool `toml:"same_versions"`
}

// Names is a list of names and patterns.
type Names []string

// Has reports whether a name is among them.
func (n Names) Has(name string) bool {
	return slices.ContainsFunc(n, func(pattern string) bool {
		if pattern != "" && name != "" && pattern[0] != name[0] && !strings.Contains(`*?[\`, pattern[:1]) { // the usual case, and quick to see
			return false
		}
		matches, _ := path.Match(pattern, name)
		return matches
	})
}

type contents struct {
	RestsOn      map[string]Names `toml:"rests_on"`
	Keras2       struct{ Names Names }
	Foreign      []Foreign
	Counterparts []Counterpart `toml:"counterpart"`
	Conda        struct {
		Programs, Plumbing, Same Names
		Names                    map[string]string
	}
	Apt struct {
		Needless Names
		Names    map[string]string
	}
	AppleSiliconOnly   Names             `toml:"apple_silicon_only"`
	LastIntel          map[string]string `toml:"last_intel"`
	FirstAppleSilicon  map[string]string `toml:"first_apple_silicon"`
	Programs, Commands map[string]string
	Packages           map[string]Package `toml:"package"`
}

var table = lazy.Table[contents]("packages.toml")

// All gives every package's entry by name.
func All() map[string]Package { return table().Packages }

// ForeignAs gives the group of a package that is only for other machines, or nil.
func ForeignAs(name string, conda bool) *Foreign {
	return lists.Find(table().Foreign, func(f Foreign) bool { return (conda || !f.Conda) && f.Names.Has(name) })
}

// CounterpartOf gives what takes a package's place, or nil.
func CounterpartOf(name string, conda bool) *Counterpart {
	return lists.Find(table().Counterparts, func(c Counterpart) bool { return (conda || !c.Conda) && c.Names.Has(name) })
}

// RestsOn reports whether a package cannot be used without that framework.
func RestsOn(name, framework string) bool { return table().RestsOn[framework].Has(name) }

// NeedsKeras2 reports whether a package works only with Keras 2.
func NeedsKeras2(name string) bool { return table().Keras2.Names.Has(name) }

// CondaName gives conda-forge's name for a Python distribution.
func CondaName(distribution string) string { return cmp.Or(All()[distribution].Conda, distribution) }

// DistributionName is the reverse of CondaName. It gives "" for a namesake that is something
// else, such as the program graphviz.
func DistributionName(conda string) string {
	name := pep508.Normalize(conda)
	if listed := listedDistribution(name); listed != "" {
		return listed
	}
	if All()[name].Conda == "" {
		return name
	}
	return ""
}

func listedDistribution(conda string) string {
	for name, pkg := range All() {
		if pkg.Conda == conda {
			return name
		}
	}
	if table().Conda.Same.Has(conda) {
		return conda
	}
	return table().Conda.Names[conda]
}

// CondaKind is what a package of conda's is.
type CondaKind int

// Kinds.
const (
	Unlisted CondaKind = iota
	Python             // DistributionName gives its name for pip
	Program
	Plumbing
)

// KindOf tells what a package of conda's is.
func KindOf(conda string) CondaKind {
	switch name := pep508.Normalize(conda); {
	case table().Conda.Programs.Has(name):
		return Program
	case listedDistribution(name) != "":
		return Python
	case table().Conda.Plumbing.Has(name) || strings.HasPrefix(conda, "_"):
		return Plumbing
	}
	return Unlisted
}
