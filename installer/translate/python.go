package translate

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"metalready/installer/sources"
	"metalready/installer/stack"
	"metalready/probes/model/report"
	"metalready/probes/pep508"
	"metalready/probes/project"
	"metalready/probes/pyenv"
)

// Trial is a Python with a release of the main framework.
type Trial struct{ Python, Framework string }

// After this many releases of a framework have failed on a Python, the next Python is tried.
const trialsOfAPython = 3

// Trial gives what the translation has chosen, for Input.Failed.
func (t *Translation) Trial() Trial {
	return Trial{pyenv.MinorVersion(t.Target.Python), t.Frameworks[0].Version.Version}
}

// pythons lists those that are still to be weighed.
func (in Input) pythons() []string {
	return slices.DeleteFunc(slices.Clone(stack.Pythons()), func(python string) bool {
		failures := 0
		for _, trial := range in.Failed {
			failures += count(trial.Python == python)
		}
		return failures >= trialsOfAPython || in.Python != "" && python != in.Python
	})
}

// objection is something that speaks against a Python, with the reason that it gives to another.
type objection struct {
	weight int
	reason string
}

// objectionsToPython lists them, with what matters most first.
func (t *Translation) objectionsToPython() []objection {
	python, read := pyenv.MinorVersion(t.Target.Python), t.in.Project
	kept, distance := t.in.toKeep(), t.stepsFrom(t.usualPython())
	wanted := "the project asks for it in " + read.PythonFrom
	if !hasPython(read.Python) {
		wanted = "it is the nearest to " + pythonWords(read.Python) + ", which the project asks for in " + read.PythonFrom
	}
	otherThanWanted := count(!admitsMinor(t.wantedPython(), python))
	unless := func(strength project.Strength) int { return otherThanWanted * count(read.PythonIs == strength) }
	usual := "it is the usual one for this framework"
	if !t.Era.IsZero() {
		usual = "it is the one of the project's time"
	}
	return []objection{
		{unless(project.Required), wanted},
		{count(kept != nil && !t.in.FollowsPython && python != pyenv.MinorVersion(kept.Version("python"))), "the environment has it"},
		{t.lacking(anyOf), "the most of the project's packages are built for it"},
		{unless(project.Selected), wanted},
		t.lackedModules(),
		{t.lacking(t.aimedAt), "the most of the project's packages are built for it, in the versions of its time"},
		{unless(project.Mentioned) + unless(project.LastRun), "the authors used it, by " + read.PythonFrom},
		{t.mendableFaults(), "it can have a PyTorch with fewer faults on this GPU"},
		{distance, usual},
	}
}

// lackedModules counts the modules that the code imports and this Python has dropped.
func (t *Translation) lackedModules() objection {
	lacked := objection{reason: "the code imports modules that later ones have dropped"}
	for _, dropped := range t.in.Project.Code.Dropped {
		lacked.weight += count(pep508.Meets(pyenv.MinorVersion(t.Target.Python), ">="+dropped.Since))
	}
	return lacked
}

// wantedPython gives the project's versions. For one that cannot be had it is the nearest, unless that was only in passing.
func (t *Translation) wantedPython() string {
	read, all := t.in.Project, stack.Pythons()
	switch {
	case hasPython(read.Python):
		return read.Python
	case read.PythonIs == project.Mentioned || read.PythonIs == project.LastRun:
		return ""
	case pep508.Meets(sources.NamedIn(read.Python), ">"+all[len(all)-1]):
		return "==" + all[len(all)-1] + ".*"
	}
	return "==" + all[0] + ".*"
}

func hasPython(specifier string) bool {
	return slices.ContainsFunc(stack.Pythons(), func(python string) bool { return admitsMinor(specifier, python) })
}

func pythonWords(specifier string) string {
	if series, isSeries := strings.CutSuffix(specifier, ".*"); isSeries {
		specifier = series
	}
	return "Python " + strings.TrimPrefix(specifier, "==")
}

// admitsMinor reports whether a specifier allows any release of a Python such as 3.10.
func admitsMinor(specifier, python string) bool {
	for patch := range 30 {
		if pep508.Meets(python+"."+strconv.Itoa(patch), specifier) {
			return true
		}
	}
	return false
}

// usualPython is the stack's own, or an earlier one for an older project: 3.9 came late in 2020, and was usual by 2022.
func (t *Translation) usualPython() string {
	all, own := stack.Pythons(), pyenv.MinorVersion(t.Frameworks[0].lock.Version("python"))
	if t.Era.IsZero() {
		return own
	}
	when := t.Era
	if pinned := t.timeOfPins(); !pinned.IsZero() && pinned.Add(-eraSlack).Before(when) && !t.asOf.Chosen {
		when = pinned.Add(-eraSlack) // what those need in turn has no wheels for later Pythons
	}
	return all[min(max(when.Year()-2022, 0), slices.Index(all, own))]
}

func (t *Translation) stepsFrom(python string) int {
	steps := slices.Index(stack.Pythons(), pyenv.MinorVersion(t.Target.Python)) - slices.Index(stack.Pythons(), python)
	return max(steps, -steps)
}

func anyOf(admitted []sources.Release) []sources.Release { return admitted }

func (t *Translation) aimedAt(admitted []sources.Release) []sources.Release {
	return []sources.Release{sources.AsOf(admitted, t.Era)}
}

// lacking counts the lines for which none of the picked releases can be had with this Python.
func (t *Translation) lacking(pick func(admitted []sources.Release) []sources.Release) (lines int) {
	usable := func(release sources.Release) bool {
		return t.Target.Has(release) || release.SourceOnly() && t.Target.Allows(release)
	}
	for _, r := range t.rows {
		if r.role != asked || r.request.Manager != pyenv.Pip || r.request.Direct || slices.Contains(t.in.undated(), r.name) {
			continue
		}
		admitted := sources.Admitted(t.in.Offers(r.name), t.wants(r.name))
		lines += count(len(admitted) == 0 || !slices.ContainsFunc(pick(admitted), usable))
	}
	return lines
}

// reasonOver gives what decided for this translation and against another.
func (t *Translation) reasonOver(other *Translation) string {
	for i, own := range t.objections {
		if own.weight != other.objections[i].weight {
			return own.reason
		}
	}
	return t.objections[len(t.objections)-1].reason
}

// explainPython words the choice among translations, of which t is the best.
func (t *Translation) explainPython(all []*Translation) string {
	read, python := t.in.Project, pyenv.MinorVersion(t.Target.Python)
	if t.in.Python != "" {
		return "you chose it"
	}
	isWanted := func(other *Translation) bool {
		return admitsMinor(t.wantedPython(), pyenv.MinorVersion(other.Target.Python))
	}
	// The rival is the Python that one would expect: the project's own, or else the usual one.
	rivals := slices.Clone(all)
	slices.SortStableFunc(rivals, func(a, b *Translation) int {
		return cmp.Or(count(isWanted(b))-count(isWanted(a)), a.stepsFrom(t.usualPython())-b.stepsFrom(t.usualPython()))
	})
	rival := rivals[0]
	var reason string
	switch {
	case slices.ContainsFunc(t.in.Failed, func(trial Trial) bool { return trial.Python != python }):
		reason = "no set of versions was found for Python " + t.in.Failed[0].Python
	case rival != t:
		reason = t.reasonOver(rival)
	case !isWanted(t):
		reason = "the framework is not built for the project's own"
	case t.stepsFrom(t.usualPython()) > 0 || t.wantedPython() != "" && !admitsMinor(t.wantedPython(), "3.99"):
		return t.whyWanted()
	default:
		reason = t.objections[len(t.objections)-1].reason
	}
	if read.Python != "" && !admitsMinor(read.Python, python) {
		reason += fmt.Sprintf("; %s has %s", read.PythonFrom, pythonWords(read.Python))
	}
	return reason
}

func (t *Translation) whyWanted() string {
	read := t.in.Project
	switch {
	case t.wantedPython() == "":
		return "it is the nearest to the usual one that the framework is built for"
	case !hasPython(read.Python):
		return "it is the nearest to " + pythonWords(read.Python) + ", which " + read.PythonFrom + " asks for"
	case read.PythonIs == project.Mentioned, read.PythonIs == project.LastRun:
		return "the authors used it, by " + read.PythonFrom
	}
	return read.PythonFrom + " asks for it"
}

// Python tells the plan's Python, and why.
func (t *Translation) Python() *report.Python {
	return &report.Python{Version: pyenv.MinorVersion(t.Target.Python), Why: t.whyPython}
}
