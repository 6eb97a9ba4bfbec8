// Package faults reads assets/silent-faults.toml: the documented ways in which a Mac's GPU gives
// wrong numbers and no error, with the releases and the Macs that have each.
package faults

import (
	"slices"
	"strings"
	"sync"

	"metalready/assets"
	"metalready/probes/machine"
	"metalready/probes/pep508"
)

// Fault is one entry. The file's header describes the fields.
type Fault struct {
	ID, Framework  string
	Title, Trigger string
	Operators      []string
	FirstBad       string `toml:"first_bad"`
	FirstFixed     string `toml:"first_fixed"`
	MacOS          string
	Chips          []string
	Finding        string
	WayRound       string `toml:"way_round"`
	Sources        []string
}

// lastRelease is the newest release of a framework that some Macs can have.
type lastRelease struct{ Framework, Platform, MacOS, Release string }

type catalogue struct {
	Titles map[string]string
	Fault  []Fault
	Last   []lastRelease
}

var builtIn = sync.OnceValue(func() (file catalogue) {
	if err := assets.DecodeTOML("silent-faults.toml", &file); err != nil {
		panic(err) // it is built in, and a test reads it
	}
	return file
})

// Of gives every fault of a framework, by the id of its folder in assets/frameworks.
func Of(framework string) []Fault {
	return slices.DeleteFunc(slices.Clone(builtIn().Fault), func(f Fault) bool { return f.Framework != framework })
}

// Setting is one release of a framework on one machine. What is unknown of either rules no fault out.
type Setting struct {
	Framework string
	Release   string
	Machine   machine.Machine
}

// Faults gives those that are documented for the setting.
func (s Setting) Faults() []Fault {
	return slices.DeleteFunc(Of(s.Framework), func(f Fault) bool { return !s.Has(f) })
}

// Lookup gives the faults of one operator that are documented for the setting. The operator may
// have its namespace and overload, as in aten::normal_.default or aten.mm.out.
func (s Setting) Lookup(operator string) []Fault {
	return slices.DeleteFunc(s.Faults(), func(f Fault) bool { return !f.Concerns(operator) })
}

// Concerns reports whether an operator is among the fault's.
func (f Fault) Concerns(operator string) bool {
	operator = strings.TrimPrefix(strings.TrimPrefix(operator, "aten::"), "aten.")
	name, _, _ := strings.Cut(operator, ".")
	return slices.Contains(f.Operators, name)
}

// Has reports whether a fault is documented for the setting.
func (s Setting) Has(f Fault) bool {
	tooEarly := f.FirstBad != "" && pep508.Meets(s.Release, "<"+f.FirstBad)
	return !tooEarly && !f.fixedIn(s.Release) && f.fitsSystem(s.Machine) && f.fitsChip(s.Machine)
}

func (f Fault) fixedIn(release string) bool {
	return f.FirstFixed != "" && pep508.Meets(release, ">="+f.FirstFixed)
}

func (f Fault) fitsSystem(m machine.Machine) bool {
	return m.OS != machine.MacOS || m.OSVersion == "" || pep508.Meets(m.OSVersion, f.MacOS)
}

func (f Fault) fitsChip(m machine.Machine) bool {
	switch {
	case f.Chips == nil || m.OS != machine.MacOS:
		return true
	case m.Platform() == machine.IntelMac:
		return false
	}
	isFaulty := func(word string) bool { return slices.Contains(f.Chips, word) }
	return m.Chip == "" || slices.ContainsFunc(strings.Fields(m.Chip), isFaulty)
}

// MendedBy gives the first release without the fault, if it is later than the setting's and its
// machine can have it. Otherwise it gives "".
func (s Setting) MendedBy(f Fault) string {
	last := s.LastRelease()
	if f.fixedIn(s.Release) || last != "" && !f.fixedIn(last) {
		return ""
	}
	return f.FirstFixed
}

// LastRelease gives the newest release that can use the machine's GPU, or "" if it has no such limit.
func (s Setting) LastRelease() string {
	if s.Machine.OS != machine.MacOS {
		return ""
	}
	for _, last := range builtIn().Last {
		platformFits := last.Platform == "" || last.Platform == s.Machine.Platform()
		if last.Framework == s.Framework && platformFits && pep508.Meets(s.Machine.OSVersion, last.MacOS) {
			return last.Release
		}
	}
	return ""
}

// Mending gives the first release that mends all that can be mended of some faults, or "".
func (s Setting) Mending(some []Fault) (release string) {
	for _, f := range some {
		if s.MendedBy(f) != "" && !f.fixedIn(release) {
			release = f.FirstFixed
		}
	}
	return release
}
