package translate

import (
	"slices"

	"metalready/probes/model/lockfile"
	"metalready/probes/model/report"
	"metalready/probes/model/spec"
	"metalready/probes/pyenv"
)

// LineFor gives what the project's own lines ask of a Python package, or "".
func (t *Translation) LineFor(name string) string {
	for _, r := range t.rows {
		if r.role == asked && r.name == name && r.request.Manager == pyenv.Pip {
			return r.request.Line
		}
	}
	return ""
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
		if at < 0 {
			lines = append(lines, mended)
		} else if mend.Version != "" {
			lines[at].Outcome, lines[at].Reason = report.Moved, mend.Why
		}
	}
	return lines
}
