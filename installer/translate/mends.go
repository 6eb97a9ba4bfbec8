package translate

import (
	"slices"
	"strings"

	"metalready/probes/known"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/report"
	"metalready/probes/model/spec"
	"metalready/probes/pycode"
	"metalready/probes/pyenv"
)

// LineFor gives what the project's own lines ask of a Python package, or "".
func (t *Translation) LineFor(name string) string {
	if IsFramework(name) {
		return name + t.wants(name)
	}
	for _, r := range t.rows {
		if r.role == asked && r.name == name && r.request.Manager == pyenv.Pip {
			return r.request.Line
		}
	}
	return ""
}

// RequestFor asks for a mend, from conda-forge where it has to match a framework from there.
func (t *Translation) RequestFor(mend spec.Mend) spec.Request {
	if t.comesFromConda(&row{name: mend.Name}) {
		return spec.Named(pyenv.Conda, mend.Name)
	}
	return mend.Request()
}

// IsFramework reports whether a package is one that only the choice of a stack may change.
func IsFramework(name string) bool { return frameworkNaming(name) != nil }

// VersionOf gives the version of a Python package in a lock, whichever manager installs it.
func VersionOf(name string, lock *lockfile.Lock) string { return versionIn(lock, &row{name: name}) }

// accountForMends gives their reasons to the lines that were mended, and a line to each other mend.
func accountForMends(lines []report.Requirement, mends []spec.Mend, lock *lockfile.Lock) []report.Requirement {
	for _, mend := range mends {
		mended := report.Requirement{Line: mend.Name, Name: mend.Name, Outcome: report.Added, Version: VersionOf(mend.Name, lock), Reason: mend.Why}
		at := slices.IndexFunc(lines, func(line report.Requirement) bool { return line.Name == mend.Name && line.Version != "" })
		if IsFramework(mend.Name) {
			continue // the plan's own words on the framework tell of it
		}
		if mended.Version == "" {
			mended.Outcome, mended.Reason = report.Manual, mend.Why+" It could not be installed."
		}
		if at < 0 {
			lines = append(lines, mended)
		} else if mend.Version != "" {
			lines[at].Outcome, lines[at].Reason = report.Moved, mend.Why
		}
	}
	return lines
}

// Forgotten gives the packages that the project's programs import, and that neither its lines nor
// their packages bring. It names only what is certain; the proof finds any other.
func (t *Translation) Forgotten(needs pycode.Needs, lock *lockfile.Lock) (mends []spec.Mend) {
	if slices.ContainsFunc(t.rows, func(r *row) bool { return r.request.Direct }) {
		return nil // what it holds and needs is not known until it is built
	}
	for _, name := range needs.ForPrograms() {
		provider, sure := known.Provider(name.Whole)
		isAccounted := slices.ContainsFunc(t.rows, func(r *row) bool { return r.name == provider }) ||
			slices.ContainsFunc(mends, func(mend spec.Mend) bool { return mend.Name == provider })
		if !sure || isAccounted || pycode.IsStandard(name.Module) || !isPlainPackage(provider) || hasKinOf(provider, lock) {
			continue
		}
		mends = append(mends, spec.Mend{Name: provider, Why: name.Where + " imports " + name.Module + ", and nothing asks for it."})
	}
	return mends
}

func isPlainPackage(name string) bool {
	return !IsFramework(name) && known.ForeignAs(name, false) == nil && known.CounterpartOf(name, false) == nil
}

// hasKinOf reports whether a lock has a package, or one that may be another edition of it, as opencv-python-headless is.
func hasKinOf(name string, lock *lockfile.Lock) bool {
	family := strings.TrimSuffix(strings.TrimSuffix(name, "-python"), "-cpu")
	return slices.ContainsFunc(lock.Packages(), func(file lockfile.File) bool {
		return strings.HasPrefix(file.Name+"-", family+"-") || known.DistributionName(file.Name) == name
	})
}
