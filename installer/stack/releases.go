package stack

import (
	"slices"
	"sync"

	"metalready/assets"
	"metalready/probes/known"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/spec"
	"metalready/probes/pep508"
	"metalready/probes/pyenv"
	"metalready/probes/workload"
)

// Release is a range of a framework's releases that a project may keep in place of a stack's
// own pins. The header of assets/releases.toml describes the fields.
type Release struct {
	Stacks, Locks []string
	Pin, Plugin   string
	Python        string
	With          []string
	Keras         int
	Conda         []string
}

// Kin is the packages that move with a framework whose newest release a project gets.
type Kin struct{ Companions, Needs []string }

// KinOf gives nil for a framework of which a project keeps its own release.
func KinOf(framework string) *Kin { return forProjects().Newest[framework] }

// Companions lists those of every framework.
func Companions() (names []string) {
	for _, kin := range forProjects().Newest {
		names = append(names, kin.Companions...)
	}
	return names
}

// Limits gives the framework's own limit, and the others that go with it.
func (r Release) Limits() (framework spec.Limit, others []spec.Limit) {
	limit := func(line string) spec.Limit {
		name, _, specifier := splitPin(line)
		return spec.Limit{Name: name, Specifier: specifier}
	}
	for _, line := range append([]string{r.Plugin}, r.With...) {
		if line != "" {
			others = append(others, limit(line))
		}
	}
	return limit(r.Pin), others
}

// SuitsPython reports whether the release has its compiled part for a Python.
func (r Release) SuitsPython(version string) bool { return pep508.Meets(version, r.Python) }

var forProjects = sync.OnceValue(func() (data struct {
	Pythons  []string
	Tools    []string
	Newest   map[string]*Kin
	Releases []Release `toml:"release"`
}) {
	if err := assets.DecodeTOML("releases.toml", &data); err != nil {
		panic(err) // it is built in, and a test reads it
	}
	return data
})

// Releases lists those that a project may keep with this choice.
func (c Choice) Releases() []Release {
	return slices.DeleteFunc(slices.Clone(forProjects().Releases), func(r Release) bool {
		return !slices.Contains(r.Stacks, c.ID) || !slices.Contains(r.Locks, c.Lock)
	})
}

// Pythons lists the versions that a project can have, the oldest first.
func Pythons() []string { return forProjects().Pythons }

// PythonPins gives the top-level pins of a bare Python's lock.
func PythonPins(python string) []string {
	return append([]string{"python=" + python}, forProjects().Tools...)
}

// PythonLockName is the name of a bare Python's file in assets/locks.
func PythonLockName(python, platform string) string {
	return "python-" + python + "." + platform + ".json"
}

// BareLock gives the choice's lock with another Python, and nothing else in it.
func (c Choice) BareLock(python string) (*lockfile.Lock, error) {
	lock, err := c.LoadLock()
	if err != nil {
		return nil, err
	}
	bare, err := LoadLock(PythonLockName(python, c.Platform))
	if err != nil {
		return nil, err
	}
	lock.Conda, lock.Wheels = bare.Conda, nil
	return lock, nil
}

// SpecWith gives the recipe's packages and limits, with a release in place of its own.
func (c Choice) SpecWith(release Release, framework *workload.Framework) (s spec.Spec) {
	own, others := release.Limits()
	s.Protected = others
	for _, manager := range []string{pyenv.Conda, pyenv.Pip} {
		for _, line := range map[string][]string{pyenv.Conda: c.Conda, pyenv.Pip: c.PyPI}[manager] {
			name, extras, specifier := splitPin(line)
			limit := spec.Limit{Name: name, Specifier: specifier}
			counterpart := known.CounterpartOf(name, manager == pyenv.Conda)
			switch {
			case slices.Contains(framework.Distributions, name) || counterpart != nil && counterpart.Instead == own.Name:
				if name, limit.Specifier = own.Name, ""; manager == pyenv.Conda {
					name = known.CondaName(name)
				}
			case name == "python":
				limit.Specifier = ""
			case name == "keras" && limit.Exact(): // a project may have its own
				limit.Specifier = ">=3"
			case limit.Exact() && release.Keras > 0:
				continue // it suits the recipe's own TensorFlow, and its lock is still preferred
			}
			s.Stack = append(s.Stack, spec.Request{Manager: manager, Name: name, Line: name + extras})
			if _, has := s.Limit(name); !has && limit.Specifier != "" {
				s.Protected = append(s.Protected, limit)
			}
		}
	}
	if release.Plugin != "" {
		s.Stack = append(s.Stack, spec.Named(pyenv.Pip, others[0].Name))
	}
	return s
}

// UVFor gives the uv that runs on a platform, or nil.
func (c Catalogue) UVFor(platform string) *lockfile.File {
	for _, choice := range c.Choices() {
		if choice.Platform != platform {
			continue
		}
		if lock, err := choice.LoadLock(); err == nil {
			return lock.UV
		}
	}
	return nil
}
