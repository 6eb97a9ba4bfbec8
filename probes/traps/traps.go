// Package traps reads assets/version-traps.toml: sets of versions that install and then go
// wrong. Doctor reports them, and the resolver keeps out of them.
package traps

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"metalready/assets"
	"metalready/probes/known"
	"metalready/probes/machine"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/report"
	"metalready/probes/pep508"
	"metalready/probes/workload"
)

// Trap is one entry. The file's header describes the fields.
type Trap struct {
	ID                string
	Kind              report.Kind
	Severity          report.Verdict
	When, Avoid       []string
	Title, Cause, Fix string
	FixOnPython       map[string]string `toml:"fix_on_python"`
}

// All gives every trap.
var All = sync.OnceValue(func() []Trap {
	var file struct{ Trap []Trap }
	if err := assets.DecodeTOML("version-traps.toml", &file); err != nil {
		panic(err) // it is built in, and a test reads it
	}
	return file.Trap
})

// Setting is an environment, present or planned, on a machine.
type Setting struct {
	Versions  map[string]string // of its Python distributions
	FromConda []string          // those of them that are conda's builds
	Python    string
	Platform  string
	MacOS     string // "" if unknown, or for another system
	Guard     int    // the edition of a guard that is on
}

// Planned gives the setting of an environment that the app would build, with its newest guard.
func Planned(lock *lockfile.Lock, macOS string) Setting {
	s := Setting{Versions: map[string]string{}, Python: lock.Version("python"), Platform: lock.Platform, MacOS: macOS}
	for _, file := range lock.Conda {
		if name := known.DistributionName(file.Name); name != "" {
			s.Versions[name], s.FromConda = file.Version, append(s.FromConda, name)
		}
	}
	for _, file := range lock.Wheels {
		s.Versions[file.Name] = file.Version
	}
	for _, framework := range frameworks() {
		if framework.Guard != nil {
			s.Guard = max(s.Guard, framework.Guard.Edition)
		}
	}
	return s
}

var frameworks = sync.OnceValue(func() []*workload.Framework {
	all, _ := workload.Frameworks() // they are built in, and a test reads them
	return all
})

// With gives the setting with another version of one package, or for "" without it.
func (s Setting) With(name, version string) Setting {
	s.Versions = maps.Clone(s.Versions)
	s.Versions[name] = version
	return s
}

// Distribution gives the package that a trap's name stands for here: a framework's module
// stands for whichever of its distributions is present.
func (s Setting) Distribution(name string) string {
	for _, framework := range frameworks() {
		at := slices.IndexFunc(framework.Distributions, func(other string) bool { return s.Versions[other] != "" })
		if framework.Module == name && at >= 0 {
			return framework.Distributions[at]
		}
	}
	return name
}

// circumstances gives the names of conditions that are no packages, and not worth a word in evidence.
func (s Setting) circumstances() map[string]string {
	values := map[string]string{"guard": strconv.Itoa(s.Guard), "is-" + s.Platform: "1"}
	if machine.OfPlatform(s.Platform).OS == machine.MacOS {
		values["is-mac"] = "1"
	}
	for _, name := range s.FromConda {
		values["is-from-conda-"+name] = "1"
	}
	return values
}

// Sprung is a trap whose conditions all hold.
type Sprung struct {
	Trap
	Evidence string   // the versions that spring it
	Packages []string // the distributions among them
}

// Sprung lists the traps that hold, each with the fix that suits the setting's Python.
func (s Setting) Sprung() (sprung []Sprung) {
	circumstances := s.circumstances()
	for _, trap := range All() {
		if found, holds := s.try(trap, circumstances); holds {
			sprung = append(sprung, found)
		}
	}
	return sprung
}

func (s Setting) try(trap Trap, circumstances map[string]string) (found Sprung, holds bool) {
	found.Trap = trap
	var evidence []string
	for _, condition := range trap.When {
		line, negated := strings.CutPrefix(condition, "!")
		requirement, _ := pep508.Parse(line)
		name := s.Distribution(requirement.Name)
		version := cmp.Or(circumstances[name], s.Versions[name])
		if name == "macos" {
			version = s.MacOS
		}
		met := version != "" && pep508.Meets(version, requirement.Specifier)
		if met == negated {
			return Sprung{}, false
		}
		if met && circumstances[name] == "" {
			evidence = append(evidence, requirement.Name+" "+version)
		}
		if met && s.Versions[name] != "" {
			found.Packages = append(found.Packages, name)
		}
	}
	found.Evidence = strings.Join(evidence, " with ")
	for pythons, fix := range trap.FixOnPython {
		if pep508.Meets(s.Python, pythons) {
			found.Fix = fix
		}
	}
	return found, true
}

// Same reports whether both are one fault, in whatever versions.
func (s Sprung) Same(other Sprung) bool { return s.Title == other.Title }

// Finding words it for doctor.
func (s Sprung) Finding() report.Finding {
	return report.Finding{
		ID: s.ID, Kind: cmp.Or(s.Kind, report.Environment), Severity: s.Severity,
		Title: s.Title, Cause: s.Cause, Evidence: s.Evidence, Fix: s.Fix,
	}
}

// Reason words it for a plan, as a sentence.
func (s Sprung) Reason() string { return s.Title + " (" + s.Evidence + ")." }
