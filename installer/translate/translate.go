// Package translate turns what a project asks for, on whatever machine it was written, into a
// spec for this one, and accounts for each of its lines. It is pure: it is told what the
// index offers, and the resolver then finds the versions that fit together.
package translate

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"metalready/installer/sources"
	"metalready/installer/stack"
	"metalready/probes/machine"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/report"
	"metalready/probes/model/spec"
	"metalready/probes/project"
	"metalready/probes/pycode"
	"metalready/probes/pyenv"
)

// Input is a project, and where it has to run.
type Input struct {
	Project *project.Project
	Machine machine.Machine
	Stacks  stack.Catalogue
	Stack   string // the user's choice, or ""
	Python  string // the user's choice, such as 3.11, or ""
	// FollowsPython says that the project's choice of Python is new, and outranks the environment's.
	FollowsPython bool
	Pins          []spec.Limit   // the versions of its frameworks that the user has chosen over the project's
	Policy        Policy         // for the release of a framework whose old ones compute wrongly
	Mends         []spec.Mend    // that the environment has; one may hold its framework back
	Uses          []pycode.Taken // the names that its code takes from other packages
	Failed        []Trial        // what the resolver has found no versions for
	Also          []string       // frameworks that its packages turned out to need
	// Offers gives a package's releases, the newest first. Names lists what it will be asked.
	Offers  func(name string) []sources.Release
	Current *lockfile.Lock // of the environment that is being brought up to date, or nil
	Afresh  bool           // the user has given it another date, so its Python and framework are chosen anew
	Now     time.Time
	AsOf    spec.AsOf     // the project's own date, or the user's
	Sources []spec.Source // its own indexes, with what the user has decided of them
	Guesses []string      // the packages that the user has chosen among those guessed from imports
}

// toKeep gives the lock whose Python and framework should stay, or nil.
func (in Input) toKeep() *lockfile.Lock {
	if in.Afresh {
		return nil
	}
	return in.Current
}

// Translation is a project as it can be had.
type Translation struct {
	Frameworks []Framework // the main one first; none where the environment has its own
	Target     sources.Target
	// Era is when the project was written, or zero for today. Packages that it leaves open
	// get their versions of that time, since newer ones may not work with it.
	Era      time.Time
	Findings []report.Finding // why it cannot work as a whole, if so
	Notes    []string

	in   Input
	rows []*row
	asOf spec.AsOf // what Era comes from

	objections []objection // to its Python
	whyPython  string
}

// Names lists the packages whose releases a translation asks for.
func Names(in Input) (names []string) {
	in.Offers = func(name string) []sources.Release {
		names = append(names, name)
		return nil
	}
	for _, python := range stack.Pythons() {
		for _, r := range readRows(in, sources.Target{Platform: in.Machine.Platform(), Python: python + ".0"}) {
			if r.request.Manager == pyenv.Pip && !r.request.Direct || r.role == limiting {
				names = append(names, r.name)
			}
		}
	}
	for _, choice := range in.Stacks.Choices() {
		for _, release := range choice.Releases() {
			if own, others := release.Limits(); choice.Platform == in.Machine.Platform() {
				if names = append(names, own.Name); release.Plugin != "" {
					names = append(names, others[0].Name)
				}
			}
		}
	}
	if in.Policy == Newest {
		names = append(names, stack.Companions()...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Into translates a list of packages for an environment that keeps its Python and framework.
func Into(in Input) *Translation {
	t := &Translation{in: in, Target: targetOn(in.Machine, in.Current)}
	t.rows = readRows(in, t.Target)
	for _, r := range t.rows {
		if r.role == ofFramework && in.Current.Version(r.name) == "" && !t.hasFrameworkOf(r) {
			r.role = asked // a second framework is a package like any other here
		}
	}
	return t
}

// Project translates a whole project, and chooses its frameworks and Python.
func Project(in Input) (*Translation, error) {
	var all []*Translation
	err := errNoneLeft
	for _, python := range in.pythons() {
		t, failure := withPython(in, python)
		if failure != nil {
			err = failure
		} else {
			all = append(all, t)
		}
	}
	if len(all) == 0 {
		return nil, err
	}
	best := slices.MinFunc(all, func(a, b *Translation) int {
		return slices.CompareFunc(a.objections, b.objections, func(a, b objection) int { return a.weight - b.weight })
	})
	best.whyPython = best.explainPython(all)
	return best, nil
}

var errNoneLeft = errors.New("every Python has been tried")

func withPython(in Input, python string) (*Translation, error) {
	bare, err := stack.LoadLock(stack.PythonLockName(python, in.Machine.Platform()))
	if err != nil {
		_, err = in.Stacks.Choose("", in.Machine) // it says why this machine has none
		return nil, err
	}
	t := &Translation{in: in, Target: targetOn(in.Machine, bare)}
	t.rows = readRows(in, t.Target)
	t.dropOptionalFrameworks()
	t.settleEra()
	cost, err := t.chooseFrameworks()
	if err != nil {
		return nil, err
	}
	for _, weight := range cost {
		t.objections = append(t.objections, objection{weight, "the framework's release is built for it"})
	}
	t.objections = append(t.objections, t.objectionsToPython()...)
	return t, nil
}

func count(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// assumedMacOS stands in for a version that a recording lacks.
const assumedMacOS = "15.0"

func targetOn(m machine.Machine, lock *lockfile.Lock) sources.Target {
	target := sources.TargetOf(lock)
	if m.OS == machine.MacOS {
		target.System = pyenv.MinorVersion(cmp.Or(m.OSVersion, assumedMacOS))
	}
	return target
}
