package translate

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"metalready/installer/sources"
	"metalready/installer/stack"
	"metalready/probes/base/lists"
	"metalready/probes/faults"
	"metalready/probes/known"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/report"
	"metalready/probes/model/spec"
	"metalready/probes/pep508"
	"metalready/probes/pycode"
	"metalready/probes/pyenv"
)

// Policy says which release a project gets of a framework whose old ones compute wrongly on a Mac's GPU.
type Policy int

// Policies.
const (
	AsListed Policy = iota // what its lines say, as for an export
	Newest                 // on a Mac's GPU the newest, whatever they say
	Own                    // what they say, and where they leave it open, that of its time
)

// advance is how a framework's release comes to be the newest that works. The resolver first finds
// how far the project's packages let it go, between floor and the framework's Version. Then it is settled.
type advance struct {
	floor   string // the oldest to go back to: the project's own, or the nearest to that
	settled bool
	held    string // why it is not the newest that the Mac and its Python allow, as a sentence; or ""
}

func (f Framework) distribution() string {
	own, _ := f.Release.Limits()
	return own.Name
}

func (f Framework) hasCompanion(name string) bool {
	kin := stack.KinOf(f.ID)
	return kin != nil && slices.Contains(kin.Companions, name)
}

func (f Framework) hasFaultyPast() bool {
	return stack.KinOf(f.ID) != nil && f.Choice.Device == report.GPU
}

func (t *Translation) isPinned(f Framework) bool {
	return slices.ContainsFunc(t.in.Pins, func(pin spec.Limit) bool { return FrameworkOf(pin.Name) == f.ID })
}

func (t *Translation) advances(f Framework) bool {
	return t.in.Policy == Newest && f.hasFaultyPast() && (f.kept || !t.isPinned(f))
}

// advancing gives the framework that goes to its newest release, or nil.
func (t *Translation) advancing() *Framework {
	return lists.Find(t.Frameworks, func(f Framework) bool { return f.advance != nil })
}

// releasesFrom lists those that can be had from a version on, the newest first.
func (f Framework) releasesFrom(floor string) (releases []sources.Release) {
	for _, other := range f.others {
		isFinal := !other.Version.Pre || other.Version.Version == floor
		if other.Choice.ID == f.Choice.ID && isFinal && pep508.Meets(other.Version.Version, ">="+floor) {
			releases = append(releases, other.Version)
		}
	}
	return releases
}

// advanceFrom takes a framework from the release nearest to the project's own to the newest. suitsCode
// is false if only another Python has a release with the names that the code is known to need.
func (t *Translation) advanceFrom(f Framework) (newest Framework, suitsCode bool) {
	f.advance = &advance{floor: f.Version.Version}
	if t.isPinned(f) { // the user's range, unlike the project's, is not left
		f.others = slices.DeleteFunc(slices.Clone(f.others), func(other Framework) bool { return !pep508.Meets(other.Version.Version, f.wanted) })
	}
	for _, other := range f.others {
		if pep508.Meets(other.Version.Version, f.wanted+",<"+f.advance.floor) {
			f.advance.floor = other.Version.Version
		}
	}
	releases, suitsCode := t.withNamesUsed(f, f.releasesFrom(f.advance.floor))
	f.Version = releases[0]
	if staying, why := t.staysAt(f); staying != "" {
		if at := slices.IndexFunc(releases, func(r sources.Release) bool { return r.Version == staying }); at > 0 {
			f.Version, f.advance.held = releases[at], why
		}
		f.advance.settled = f.Version.Version == staying
	}
	f.kept = pep508.Meets(f.Version.Version, f.wanted)
	return f, suitsCode
}

// staysAt gives the release that an environment keeps, and why: the one that its proof went back to,
// or one in which the newest would mend nothing. Without a reason to, a sync moves no framework.
func (t *Translation) staysAt(newest Framework) (version, why string) {
	current, name := t.in.toKeep(), newest.distribution()
	if current == nil || current.Version(name) == "" {
		return "", ""
	}
	if mend := t.HoldingMend(name); mend != nil {
		return mend.Version, mend.Why
	}
	mended := slices.DeleteFunc(t.setting(newest, current.Version(name)).Faults(), t.setting(newest, newest.Version.Version).Has)
	if len(mended) > 0 {
		return "", ""
	}
	return current.Version(name), "The environment has it, and no later one is known to mend a fault."
}

// HoldingMend gives the environment's mend of a framework, if the project's line for that is as it was.
func (t *Translation) HoldingMend(name string) *spec.Mend {
	return lists.Find(t.in.Mends, func(m spec.Mend) bool { return m.Name == name && m.Instead == t.LineFor(name) })
}

func (t *Translation) setting(f Framework, version string) faults.Setting {
	return faults.Setting{Framework: f.ID, Release: version, Machine: t.in.Machine}
}

// mendableFaults counts the faults that a release for another Python might be without.
func (t *Translation) mendableFaults() int {
	f := t.advancing()
	if f == nil {
		return 0
	}
	setting := t.setting(*f, f.Version.Version)
	return len(slices.DeleteFunc(setting.Faults(), func(fault faults.Fault) bool { return setting.MendedBy(fault) == "" }))
}

// companionsFollowWithin is how long after the last companion with some name its framework may have come out.
const companionsFollowWithin = 7 * 24 * time.Hour

// withNamesUsed leaves out the releases that are known to have lost a name of the code's, as long
// as one is left. The proof finds any other, but only once they are installed.
func (t *Translation) withNamesUsed(f Framework, releases []sources.Release) (left []sources.Release, all bool) {
	all = true
	for _, use := range t.in.Uses {
		needs, isKnown := neededFor(use)
		if !isKnown || needs.Name != f.distribution() && !f.hasCompanion(needs.Name) || pep508.Meets("9999", needs.Specifier) {
			continue
		}
		having := sources.Admitted(t.in.Offers(needs.Name), needs.Specifier)
		lacks := func(r sources.Release) bool {
			if needs.Name == f.distribution() {
				return !pep508.Meets(r.Version, needs.Specifier)
			}
			return len(having) == 0 || r.Uploaded.IsZero() || r.Uploaded.After(having[0].Uploaded.Add(companionsFollowWithin))
		}
		switch suited := slices.DeleteFunc(slices.Clone(releases), lacks); {
		case len(suited) == 0:
			all = false
		case len(suited) < len(releases):
			releases, f.advance.held = suited, fmt.Sprintf("%s uses %s, which needs %s.", use.Where, use.Whole, needs)
		}
	}
	return releases, all
}

// neededFor gives the versions that have a name, or the module that it is in.
func neededFor(use pycode.Taken) (needs pep508.Requirement, isKnown bool) {
	moved := cmp.Or(known.MovedName(use.Whole), known.MovedName(use.Module))
	if moved == nil || use.Need == pycode.Optional {
		return needs, false
	}
	needs, err := pep508.Parse(moved.Needs)
	return needs, err == nil
}

// yields reports whether the project's version of a package is passed over for the newest framework.
func (t *Translation) yields(name string) bool {
	f := t.advancing()
	return f != nil && (name == f.distribution() || f.hasCompanion(name))
}

// putsOff reports whether a line waits until the framework's release is settled, since it would only hold that back.
func (t *Translation) putsOff(r *row) bool {
	f := t.advancing()
	return f != nil && !f.advance.settled && !r.request.Direct && slices.Contains(stack.KinOf(f.ID).Needs, r.name)
}

// Unsettled lists the packages whose versions follow from a release that is still to be found, if one is.
func (t *Translation) Unsettled() []string {
	f := t.advancing()
	if f == nil || f.advance.settled {
		return nil
	}
	kin := stack.KinOf(f.ID)
	return slices.Concat([]string{f.distribution()}, kin.Companions, kin.Needs)
}

// Settle holds the framework to the release that the resolver has found. It gives the requests that have waited for that.
func (t *Translation) Settle(lock *lockfile.Lock) (putOff []spec.Request) {
	f := t.advancing()
	if version := lock.Version(f.distribution()); version != f.Version.Version {
		f.advance.held = "The project's other packages, in the versions of their time, allow no later one."
		f.Version = sources.Release{Version: version, Uploaded: f.Version.Uploaded}
	}
	f.advance.settled = true
	return slices.DeleteFunc(t.requests(), func(r spec.Request) bool { return r.Direct || !slices.Contains(stack.KinOf(f.ID).Needs, r.Name) })
}

// WayBack is the releases that a framework can go back to, where the project's proof fails with the newest.
type WayBack struct {
	Distribution string
	Companions   []string
	Releases     []sources.Release
}

// WayBack gives nil if the release is not the app's to choose.
func (t *Translation) WayBack() *WayBack {
	f := t.advancing()
	if f == nil {
		return nil
	}
	return &WayBack{f.distribution(), stack.KinOf(f.ID).Companions, f.releasesFrom(f.advance.floor)}
}

// whyAdvanced words the reason of a framework's line that has not been kept.
func (t *Translation) whyAdvanced(f Framework) string {
	if pep508.Meets(f.Version.Version, "<"+sources.NamedIn(f.wanted)) {
		return t.whyNotKept(f)
	}
	return "Old releases give wrong numbers on a Mac's GPU, with no error. --keep-framework keeps the project's own, or the nearest to it."
}

// Release tells which release the project gets of a framework with a faulty past, and why. It is nil without one.
func (t *Translation) Release(lock *lockfile.Lock, mends []spec.Mend) *report.Release {
	f := lists.Find(t.Frameworks, Framework.hasFaultyPast)
	if f == nil {
		return nil
	}
	release := &report.Release{Framework: f.Title, Version: lock.Version(f.distribution()), Kept: t.in.Policy == Own}
	mend := lists.Find(mends, func(m spec.Mend) bool { return m.Name == f.distribution() })
	switch {
	case t.isPinned(*f):
		release.Why = "You asked for " + t.LineFor(f.distribution()) + "."
	case f.advance == nil:
		release.Why = "You chose the project's own, or the nearest to it."
	case mend != nil:
		release.Why = "It is the newest with which the code has its names. " + mend.Why
	case f.advance.held != "":
		release.Why = f.advance.held
	default:
		release.Why = "It is the newest that this Mac and Python " + pyenv.MinorVersion(t.Target.Python) + " allow."
		if t.mendableFaults() > 0 {
			release.Why += " A later Python, chosen with --python, may have one with fewer faults."
		}
	}
	return release
}
