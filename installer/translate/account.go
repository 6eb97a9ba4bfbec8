package translate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"metalready/installer/resolve"
	"metalready/installer/sources"
	"metalready/installer/stack"
	"metalready/probes/known"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/report"
	"metalready/probes/model/spec"
	"metalready/probes/pep508"
	"metalready/probes/project"
	"metalready/probes/pyenv"
)

// NotNeeded is the reason of a limit on a package that is not installed.
const NotNeeded = "Nothing needs that package."

// Account says what became of every line. It goes by the lock, so that it cannot differ from it.
func (t *Translation) Account(lock *lockfile.Lock, met spec.Spec, fitted resolve.Fitted) (lines []report.Requirement) {
	for _, r := range t.rows {
		line := report.Requirement{Line: r.Text, Where: r.Where, Name: r.name, Outcome: r.fate, Guess: r.guessed}
		reasons := slices.Clone(r.reasons)
		switch r.role {
		case settled:
			if version := versionIn(lock, r); version != "" && r.fate == report.Dropped && r.Marker == "" {
				line.Version, line.Outcome, reasons = version, report.Kept, []string{"It comes with Python, or with another package."}
			}
		default:
			more := t.accountFor(r, &line, lock, fitted)
			if line.Outcome == report.Manual || r.fate == report.Replaced && line.Outcome == report.Kept {
				reasons = nil // what was meant to happen did not
			}
			reasons = append(reasons, more...)
		}
		if line.Outcome == report.Kept && line.Version != "" && !r.request.Direct && !pep508.Meets(line.Version, localPart.ReplaceAllString(r.wanted, "")) {
			line.Outcome = report.Moved
		} else if line.Outcome == report.Kept && r.Build != "" {
			line.Outcome, reasons = report.Replaced, append(reasons, "That build is conda's for another machine.")
		}
		if caveat := known.All()[r.name].Caveat; caveat != "" && line.Version != "" {
			reasons = append(reasons, caveat)
		}
		if ports := known.PortsOf(r.name); ports != "" && line.Version == "" {
			reasons = append(reasons, ports)
		}
		reasons = append(reasons, unheld(r, line.Version, lock, met)...)
		line.Reason = cmp.Or(strings.Join(reasons, " "), report.AsAsked)
		lines = append(lines, line)
	}
	if t.in.Project.Packaged {
		lines = append(lines, t.accountForItself())
	}
	if met.Project != nil {
		lines = accountForMends(lines, met.Project.Mends, lock)
	}
	return lines
}

func (t *Translation) accountForItself() report.Requirement {
	line := report.Requirement{Line: "the project itself", Name: t.in.Project.Name, Outcome: report.Manual}
	command := "run `metalready add -e " + shellescape.Quote(t.in.Project.Folder) + "`."
	if len(t.Frameworks) == 0 {
		line.Reason = "Building it would run its code and write into its folder. If it has to be installed, " + command
		return line
	}
	line.Outcome, line.Reason = report.Kept, "It is imported from its folder, with no build. For its commands or compiled parts, "+command
	return line
}

func versionIn(lock *lockfile.Lock, r *row) string {
	if file := lock.Find(pyenv.Conda, r.name); file != nil && (r.Kind == project.Conda && r.role == settled || r.request.Manager == pyenv.Conda) {
		return file.Version
	}
	if r.request.Manager == pyenv.Conda {
		return ""
	}
	if file := lock.Find(pyenv.Pip, r.name); file != nil {
		return file.Version
	}
	if at := slices.IndexFunc(lock.Conda, func(f lockfile.File) bool { return known.DistributionName(f.Name) == r.name }); at >= 0 && r.name != "" {
		return lock.Conda[at].Version
	}
	return ""
}

// accountFor fills in a line that asks for something, and gives the reasons.
func (t *Translation) accountFor(r *row, line *report.Requirement, lock *lockfile.Lock, fitted resolve.Fitted) []string {
	if at := slices.IndexFunc(fitted.Left, func(c resolve.Conflict) bool {
		return c.Name == r.name && c.Name != "" && c.Conda == (r.request.Manager == pyenv.Conda || t.comesFromConda(r)) || r.request.Direct && c.Request == r.request.String()
	}); at >= 0 {
		line.Outcome = report.Manual
		return []string{leftBecause(fitted.Left[at]) + t.whyNowhereElse(fitted.Left[at])}
	}
	line.Version = versionIn(lock, r)
	admitted := line.Version != "" && pep508.Meets(line.Version, r.wanted)
	switch {
	case r.request.Direct:
		return nil
	case r.role == ofFramework:
		return t.accountForFramework(r, line, lock)
	case r.role == limiting && line.Version == "":
		return []string{NotNeeded}
	case line.Version == "":
		line.Outcome = report.Manual
		return []string{"It could not be installed."}
	case r.request.Manager == pyenv.Conda && !admitted:
		return []string{"conda-forge has no build of that version that fits this machine and Python."}
	case t.yields(r.name) && admitted:
		return nil
	case t.yields(r.name):
		return []string{"This is the release of it that is built for this " + t.advancing().Title + "."}
	case admitted && (fitted.Why[r.name] == "" || r.request.Manager == pyenv.Conda):
		return t.ageOf(r, line.Version)
	case r.name == "python":
		return []string{t.whyThisPython(r)}
	case r.role == ofPython:
		return []string{"The environment's own installer is kept."}
	}
	return []string{cmp.Or(fitted.Why[r.name], "It has to match the other packages.")}
}

// whyNowhereElse adds to the reason of a line that a project's source cannot meet.
func (t *Translation) whyNowhereElse(conflict resolve.Conflict) string {
	host := t.confinedTo(conflict.Name)
	if host == "" || conflict.Conda {
		return ""
	}
	return " Only the project's index at " + host + " is asked for it and for what it needs, since a namesake elsewhere may be a stranger's."
}

func leftBecause(conflict resolve.Conflict) string {
	if name, ok := strings.CutSuffix(conflict.Culprit, "<0"); ok {
		return "It needs the distribution " + name + ", which would overwrite the one that uses this GPU."
	}
	finding := conflict.Finding()
	switch conflict.Kind {
	case resolve.Unknown:
		if conflict.Conda {
			return "conda-forge has no such package for this machine. Other channels are not used."
		}
	case resolve.Incompatible:
		if conflict.Conda {
			return "It has to come from conda-forge, which has no build of it that fits the rest."
		}
	case resolve.Protected:
		finding.Title = "No version of it fits this machine's framework and Python"
	case resolve.NeedsCompiler:
		return "It needs a compiler to build " + conflict.Culprit + ", and conda-forge has no build that fits."
	case resolve.NoVersion:
		finding.Title = "The index has neither that version nor a later one"
	}
	if finding.Evidence == "" {
		return finding.Title + "."
	}
	return finding.Title + ": " + strings.TrimSuffix(finding.Evidence, ".") + "."
}

// ageOf explains an older version than a line that leaves it open would get today.
func (t *Translation) ageOf(r *row, version string) []string {
	admitted := sources.Admitted(t.in.Offers(r.name), t.wants(r.name))
	if t.Era.IsZero() || r.request.Manager != pyenv.Pip || r.role != asked || len(admitted) == 0 || pyenv.MinorVersion(version) == pyenv.MinorVersion(admitted[0].Version) {
		return nil
	}
	if then := sources.Admitted(admitted, "=="+version); len(then) == 0 || then[0].Uploaded.IsZero() || slices.Contains(t.in.undated(), r.name) {
		return nil
	} else if then[0].Uploaded.After(t.Era) {
		return []string{"This is the nearest to the project's own time that is built for this machine and fits the rest."}
	}
	return []string{"This version is of the project's own time; later ones may not work with the rest."}
}

func (t *Translation) whyThisPython(r *row) string {
	switch {
	case admitsMinor(r.wanted, pyenv.MinorVersion(t.Target.Python)):
		return "This is the release of that Python which MetalReady installs here."
	case len(t.Frameworks) == 0:
		return "The environment keeps its own Python."
	case t.in.Python != "":
		return "You chose this Python."
	case hasPython(r.wanted):
		return "The framework has no release that suits both that Python and this machine."
	}
	return fmt.Sprintf("MetalReady installs Python %s to %s, and this one suits the most lines.", stack.Pythons()[0], stack.Pythons()[len(stack.Pythons())-1])
}

func (t *Translation) accountForFramework(r *row, line *report.Requirement, lock *lockfile.Lock) []string {
	framework := frameworkNaming(r.name)
	if r.name == framework.GPUPackage {
		if line.Version == "" {
			line.Outcome = report.Dropped
			return []string{"It cannot be used on this machine, or with this release."}
		}
		return []string{"This is the release of it that loads beside the framework."}
	}
	var reasons []string
	for _, name := range framework.Distributions {
		if line.Version == "" && lock.Version(name) != "" {
			line.Name, line.Version, line.Outcome = name, lock.Version(name), report.Replaced
			reasons = []string{"Apple names this build " + name + "."}
		}
	}
	if line.Name == r.Name && line.Outcome == report.Replaced && len(r.Extras) == 0 && !localPart.MatchString(r.Specifier) && r.Kind != project.Direct {
		line.Outcome, reasons = report.Kept, nil // it was that very build
	}
	if pep508.Meets(line.Version, r.wanted) {
		return reasons
	}
	if slices.ContainsFunc(t.in.Pins, func(pin spec.Limit) bool { return frameworkNaming(pin.Name) == framework }) {
		return append(reasons, "You chose this version.")
	}
	for _, f := range t.Frameworks {
		if own, _ := f.Release.Limits(); slices.Contains(framework.Distributions, own.Name) && f.advance != nil {
			return append([]string{t.whyAdvanced(f)}, reasons...)
		} else if slices.Contains(framework.Distributions, own.Name) {
			return append([]string{t.whyNotKept(f)}, reasons...)
		}
	}
	return append(reasons, "The environment keeps its own release, on which its check rests. `metalready setup --project` builds one around the project's.")
}

// Pins gives the versions of Python and the frameworks.
func (t *Translation) Pins(lock *lockfile.Lock) []report.Package {
	var pins []report.Package
	for _, f := range t.Frameworks {
		own, _ := f.Release.Limits()
		for _, name := range []string{"python", own.Name, f.GPUPackage, "keras"} {
			pin := report.Package{Name: name, Version: cmp.Or(lock.Version(name), lock.Version(known.CondaName(name)))}
			if pin.Version != "" && !slices.Contains(pins, pin) {
				pins = append(pins, pin)
			}
		}
	}
	return pins
}
