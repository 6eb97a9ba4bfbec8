package translate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"metalready/installer/sources"
	"metalready/installer/stack"
	"metalready/probes/known"
	"metalready/probes/machine"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/report"
	"metalready/probes/model/spec"
	"metalready/probes/pep508"
	"metalready/probes/pycode"
	"metalready/probes/pyenv"
	"metalready/probes/traps"
	"metalready/probes/workload"
)

// Framework is a framework in the release that a project gets.
type Framework struct {
	*workload.Framework // the one that computes, which in a Keras stack is the back end
	Choice              stack.Choice
	Release             stack.Release
	Version             sources.Release

	lock    *lockfile.Lock // the choice's own
	wanted  string         // the author's versions
	kept    bool           // Version is among them
	others  []Framework    // all that it was chosen from
	advance *advance       // nil unless the project gets the newest release, whatever its own
}

// chooseFrameworks gives what the choice costs, with what matters most first.
func (t *Translation) chooseFrameworks() (cost []int, err error) {
	cost = make([]int, 4)
	for _, needed := range t.needed() {
		if _, err := t.in.Stacks.Choose(needed.ID, t.in.Machine); err != nil {
			t.doWithout(needed.Framework, err)
			continue
		}
		chosen, own, err := t.choose(needed)
		if err != nil {
			return nil, err
		}
		t.Frameworks = append(t.Frameworks, chosen)
		for i := range cost {
			cost[i] += own[i]
		}
	}
	if len(t.Frameworks) == 0 {
		if slices.Contains(t.in.Also, usualFramework) {
			_, err := t.in.Stacks.Choose(usualFramework, t.in.Machine)
			return nil, err
		}
		t.in.Also, t.Findings = append(slices.Clone(t.in.Also), usualFramework), nil
		t.Notes = append(t.Notes, "It names no framework that this machine can have, so it gets PyTorch, with which the environment can be checked. --stack chooses another.")
		return t.chooseFrameworks()
	}
	t.judgeAge()
	return cost, nil
}

const usualFramework = "pytorch"

func (t *Translation) names(has func(name string) bool) bool {
	return slices.ContainsFunc(t.rows, func(r *row) bool {
		return r.name != "" && (r.role != settled || r.Marker == "" && !r.Optional) && r.role != limiting && has(r.name)
	})
}

func (t *Translation) imports(module string) bool {
	return slices.ContainsFunc(t.in.Project.Code.Imports, func(m pycode.Module) bool { return !m.Optional && strings.HasPrefix(m.Name+".", module+".") })
}

// need is a framework that a project needs, and the stack that it must come in, if any.
type need struct {
	*workload.Framework
	stack string
}

// needed lists the frameworks, the main one first.
func (t *Translation) needed() (needs []need) {
	frameworks, _ := workload.Standalone()
	chosen := t.chosenStack()
	for _, f := range frameworks {
		named := t.names(func(name string) bool { return frameworkNaming(name) == f || known.RestsOn(name, f.ID) })
		switch {
		case chosen.Framework != nil && chosen.ID == f.ID:
			needs = append(needs, chosen)
		case named || t.imports(f.Module) || t.in.Project.Code.KerasBackend == f.Module || slices.Contains(t.in.Also, f.ID):
			needs = append(needs, need{Framework: f})
		}
	}
	tensorFlow := slices.ContainsFunc(needs, func(n need) bool { return n.ID == "tensorflow" })
	if tensorFlow || chosen.stack != "" || !t.names(func(name string) bool { return name == "keras" }) && !t.imports("keras") {
		return needs
	}
	// Keras, and no word of TensorFlow: on the back end that the project shows, else on Keras's default.
	keras, _ := workload.LoadFramework("keras")
	for _, s := range t.in.Stacks {
		beneath, backend := keras.Beneath(s.ID), t.in.Project.Code.KerasBackend
		same := func(n need) bool { return n.ID == beneath.ID }
		variant, _ := s.Fit(t.in.Machine)
		if beneath != keras && variant != nil && t.keras() != 2 && (backend == beneath.Module || backend == "" && slices.ContainsFunc(needs, same)) {
			return append([]need{{beneath, s.ID}}, slices.DeleteFunc(needs, same)...)
		}
	}
	return append([]need{{Framework: frameworks[0]}}, needs...)
}

// chosenStack gives what the user's choice of a stack or a framework stands for.
func (t *Translation) chosenStack() need {
	choice, err := t.in.Stacks.Choose(t.in.Stack, t.in.Machine)
	if t.in.Stack == "" || err != nil {
		return need{}
	}
	framework, _ := workload.LoadFramework(choice.Framework)
	if beneath := framework.Beneath(choice.ID); beneath != framework || choice.ID == t.in.Stack {
		return need{beneath, choice.ID}
	}
	return need{Framework: framework}
}

// wants joins the versions that the lines ask of some packages, unless the user has chosen others.
func (t *Translation) wants(names ...string) string {
	if at := slices.IndexFunc(t.in.Pins, func(pin spec.Limit) bool { return slices.Contains(names, pin.Name) }); at >= 0 {
		return t.in.Pins[at].Specifier
	}
	var specifiers []string
	for _, r := range t.rows {
		if r.role != settled && r.wanted != "" && slices.Contains(names, r.name) && r.request.Manager != pyenv.Conda && !slices.Contains(specifiers, r.wanted) {
			specifiers = append(specifiers, r.wanted)
		}
	}
	return strings.Join(specifiers, ",")
}

// onlyBefore reports whether the project admits some releases of a package, and none from a version on.
func (t *Translation) onlyBefore(name, version string) bool {
	admitted := sources.Admitted(t.in.Offers(name), t.wants(name))
	if wanted := t.wants(name); len(admitted) == 0 && wanted != "" && !strings.HasPrefix(wanted, ">") { // that release is no longer offered
		return pep508.Meets(sources.NamedIn(wanted), "<"+version)
	}
	return len(admitted) > 0 && pep508.Meets(admitted[0].Version, "<"+version)
}

// keras3IsUsual is when TensorFlow first came with it.
var keras3IsUsual = time.Date(2024, time.March, 8, 0, 0, 0, 0, time.UTC)

// keras gives the major version of Keras that the project was written for, or 0.
func (t *Translation) keras() int {
	switch {
	case t.onlyBefore("tensorflow", "2.16.0a0"), t.onlyBefore("keras", "3.0.0a0"):
		return 2
	case t.wants("tensorflow") != "" && len(sources.Admitted(t.in.Offers("tensorflow"), t.wants("tensorflow")+",<2.16.0a0")) == 0,
		t.wants("keras") != "" && len(sources.Admitted(t.in.Offers("keras"), t.wants("keras")+",<3.0.0a0")) == 0:
		return 3
	case cmp.Or(t.in.Project.Code.Keras2, t.in.Project.Code.TensorFlow1) != "", t.names(known.NeedsKeras2):
		return 2
	case !t.Era.IsZero() && t.Era.Before(keras3IsUsual) && t.in.Project.Code.KerasBackend == "":
		return 2
	}
	return 0
}

// choose picks the release that keeps the project's Keras, then uses the GPU, then is the
// author's or nearest to it.
func (t *Translation) choose(needed need) (best Framework, lowest []int, err error) {
	framework := needed.Framework
	var all []Framework
	for _, s := range t.in.Stacks {
		variant, _ := s.Fit(t.in.Machine)
		if variant == nil || s.ID != needed.stack && (needed.stack != "" || s.Framework != framework.ID) {
			continue
		}
		if s.OnRequest && needed.stack == "" && !t.names(func(name string) bool { return name == framework.GPUPackage }) {
			continue
		}
		choice := stack.Choice{Stack: s, Variant: variant}
		lock, err := choice.LoadLock()
		if err != nil {
			return best, nil, err
		}
		for _, release := range choice.Releases() {
			for _, version := range t.available(release) {
				if slices.Contains(t.in.Failed, Trial{pyenv.MinorVersion(t.Target.Python), version.Version}) {
					continue
				}
				all = append(all, Framework{Framework: framework, Choice: choice, Release: release, Version: version, lock: lock})
			}
		}
	}
	keras := cmp.Or(t.keras(), 3)
	for _, candidate := range all {
		own, _ := candidate.Release.Limits()
		candidate.wanted = t.wants(append([]string{own.Name}, candidate.Distributions...)...)
		candidate.kept = pep508.Meets(candidate.Version.Version, candidate.wanted)
		cost := []int{
			count(candidate.Release.Keras > 0 && candidate.Release.Keras != keras && t.keras() != 0), count(candidate.Choice.Device != report.GPU),
			count(!candidate.kept), t.distance(candidate, keras),
		}
		if lowest == nil || slices.Compare(cost, lowest) < 0 {
			best, lowest = candidate, cost
		}
	}
	if lowest == nil && t.in.Python != "" {
		return best, nil, report.BadRequest("No release of "+framework.Title+" suits both this machine and Python "+t.in.Python, "Choose another Python, or auto.")
	}
	if lowest == nil {
		return best, nil, report.NewProblem(report.PackageNotFound, "No release of "+framework.Title+" that suits this machine was found",
			"none of pip's indexes has one", "Check the index in pip's settings.")
	}
	best.others = all
	if best.kept { // then any of the author's versions will do, and the other lines decide on Python
		lowest[3] = 0
	}
	if t.advances(best) {
		var suitsCode bool
		best, suitsCode = t.advanceFrom(best)
		lowest[2], lowest[3] = count(!suitsCode), 0
	}
	return best, lowest, nil
}

// available lists the versions of a release that have wheels for the target, with their plug-in.
func (t *Translation) available(release stack.Release) []sources.Release {
	own, others := release.Limits()
	if release.Plugin != "" && !slices.ContainsFunc(sources.Admitted(t.in.Offers(others[0].Name), others[0].Specifier), t.Target.Has) {
		return nil
	}
	target := t.Target
	if target.Platform == machine.IntelLinux {
		target.System = "2.35" // the stack says what it needs
	}
	return slices.DeleteFunc(sources.Admitted(t.in.Offers(own.Name), own.Specifier), func(r sources.Release) bool {
		return !target.Has(r) || !release.SuitsPython(target.Python) || release.Conda != nil && !slices.Contains(release.Conda, r.Version) || t.trapIn(own.Name, r.Version) != nil
	})
}

// trapIn gives the trap that a framework's release is by itself on this machine, or nil.
func (t *Translation) trapIn(distribution, version string) *traps.Sprung {
	setting := traps.Setting{Versions: map[string]string{distribution: version}, Python: t.Target.Python, Platform: t.Target.Platform}
	if t.in.Machine.OS == machine.MacOS {
		setting.MacOS = t.Target.System
	}
	if sprung := setting.Sprung(); len(sprung) > 0 {
		return &sprung[0]
	}
	return nil
}

// distance says how far a version is from the one to aim at: the author's, else the one
// that is installed, that of the project's time, or the stack's own. A framework whose early
// releases have faults goes by the project's time only if the user says so.
func (t *Translation) distance(f Framework, keras int) int {
	own, _ := f.Release.Limits()
	versionIn := func(lock *lockfile.Lock) string {
		for _, name := range append([]string{own.Name, known.CondaName(own.Name)}, f.Distributions...) {
			if lock != nil && lock.Version(name) != "" {
				return lock.Version(name)
			}
		}
		return ""
	}
	aim := cmp.Or(versionIn(t.in.toKeep()), versionIn(f.lock))
	if offers := sources.Admitted(t.in.Offers(f.Module), f.wanted); !f.kept {
		aim = sources.NamedIn(f.wanted)
	} else if len(offers) > 0 && t.datesFramework(f) {
		aim = sources.AsOf(offers, t.Era).Version
	}
	gap := ordinal(f.Version.Version) - ordinal(aim)
	return 2*max(gap, -gap) + count(gap < 0) + 1e9*count(f.Release.Keras > 0 && f.Release.Keras != keras)
}

func (t *Translation) datesFramework(f Framework) bool {
	if stack.KinOf(f.ID) != nil {
		return !t.Era.IsZero() && t.in.Policy == Own
	}
	return !t.Era.IsZero() && t.in.toKeep() == nil
}

// ordinal puts a version on a line, on which a patch is nearer than a minor release.
func ordinal(version string) int {
	var major, minor, patch int
	_, _ = fmt.Sscanf(version, "%d.%d.%d", &major, &minor, &patch) // what is absent counts as 0
	return (major*100+minor)*100 + patch
}

// doWithout leaves a framework's lines to the user, on a machine that cannot have it.
func (t *Translation) doWithout(framework *workload.Framework, why error) {
	for _, r := range t.rows {
		if r.name != "" && (r.role == ofFramework && frameworkNaming(r.name).ID == framework.ID || known.RestsOn(r.name, framework.ID)) {
			r.settle(report.Manual, "%v", why)
		}
	}
	t.cannotWork(report.MachineUnsupported, "This project needs "+framework.Title+", which this machine cannot run", why.Error(),
		"The plan has the rest of it. Its "+framework.Title+" code needs another machine.")
}

func (t *Translation) cannotWork(id, title, evidence, fix string) {
	finding := report.Risky(id, title, evidence, fix)
	finding.Kind = report.Limitation
	t.Findings = append(t.Findings, finding)
}

// whyNotKept words the reason for which a project does not get its own release.
func (t *Translation) whyNotKept(f Framework) string {
	own, _ := f.Release.Limits()
	admitted := sources.Admitted(t.in.Offers(f.Module), f.wanted)
	anyPython := func(release sources.Release) bool {
		return slices.ContainsFunc(stack.Pythons(), func(python string) bool {
			return sources.Target{Platform: t.Target.Platform, System: t.Target.System, Python: python + ".99"}.Has(release)
		})
	}
	if len(admitted) > 0 && f.Release.Conda == nil {
		if trap := t.trapIn(f.Module, admitted[0].Version); trap != nil {
			return trap.Reason() + " This is the nearest release without that fault."
		}
	}
	switch nearest := " This is the nearest release that does."; {
	case f.Release.Conda != nil:
		return "On Linux it comes from conda-forge, whose CPU builds lack that release. This is the nearest."
	case f.Release.Plugin != "":
		return "That release does not work with Apple's GPU plug-in on this Mac." + nearest
	case f.Choice.Device == report.GPU && !slices.ContainsFunc(admitted, func(r sources.Release) bool { return pep508.Meets(r.Version, own.Specifier) }) && slices.ContainsFunc(admitted, anyPython):
		return "That release does not work with this Mac's GPU." + nearest
	default:
		return "That release is not built for this machine, with any Python that MetalReady installs. This is the nearest that is."
	}
}
