package drift

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"metalready/probes/base/lists"
	"metalready/probes/model/report"
	"metalready/probes/pyenv"
)

const repair = "Repair the environment."

// Findings words the drift, root cause first.
func (d *Drift) Findings() []report.Finding {
	if d.Gone {
		return []report.Finding{report.Broken(report.EnvironmentMissing, "The environment's folder is gone", "its list of packages is still on record", repair)}
	}
	var findings []report.Finding
	add := func(id, title string, evidence []string) {
		if len(evidence) > 0 {
			findings = append(findings, report.Broken(id, title, report.Few(evidence), repair))
		}
	}
	add(report.DistributionsOverlap, "A package was installed over one of MetalReady's", lists.Map(d.Overlaid, pyenv.Package.String))
	add(report.LockDrift, "Packages are no longer at the versions that were installed", lists.Map(d.Moved, Move.String))
	add(report.MetadataCorrupt, "Package records are damaged", lists.Map(d.Corrupt, pyenv.Unreadable.String))
	if len(d.Overlaid) == 0 { // else they are its symptom
		findings = append(findings, DamageFindings(d.Damage, repair)...)
	}
	if len(d.Conflicts) > 0 {
		findings = append(findings, report.Risky(report.AdditionConflicts, "Something that you added disagrees with the installed versions", report.Few(d.Conflicts),
			"Install a version of it that suits them, or remove it with `metalready uninstall`."))
	}
	if lost := d.EditsOf(slices.Concat(d.Unsound, d.Usurpers)); len(lost) > 0 {
		return append(findings, report.Risky(report.FilesEdited, "A repair will replace certificates or settings that were edited", report.Few(lost),
			"Their package has to be installed again. Make the edit again afterwards; until `metalready clean`, the copy kept for Undo has your version."))
	}
	return append(findings, EditFindings(d.Edits, "Nothing. Repair leaves them as they are; to have an original back, delete the file first.")...)
}

// EditsOf lists the edited files that would leave along with some packages.
func (d *Drift) EditsOf(packages []pyenv.Package) (paths []string) {
	for _, edit := range d.Edits {
		if slices.ContainsFunc(packages, func(pkg pyenv.Package) bool { return pkg.Metadata == edit.Package.Metadata }) {
			paths = append(paths, edit.Path)
		}
	}
	return paths
}

// EditFindings mentions the files that were changed on purpose.
func EditFindings(edits []pyenv.Damage, fix string) []report.Finding {
	if len(edits) == 0 {
		return nil
	}
	return []report.Finding{{
		ID: report.FilesEdited, Kind: report.Harmless, Severity: report.Pass, Title: "Certificates or settings have been edited",
		Evidence: report.Few(lists.Map(edits, func(edit pyenv.Damage) string { return edit.Path })), Fix: fix,
	}}
}

// DamageFindings groups damaged files into the missing and the altered.
func DamageFindings(damage []pyenv.Damage, fix string) []report.Finding {
	var findings []report.Finding
	for _, missing := range []bool{true, false} {
		var packages, paths []string
		for _, file := range damage {
			if (file.Fault == pyenv.Missing) == missing {
				packages, paths = append(packages, file.Package.Name), append(paths, file.Path)
			}
		}
		if len(paths) == 0 {
			continue
		}
		slices.Sort(packages)
		id, fault := report.FilesAltered, "altered"
		if missing {
			id, fault = report.FilesMissing, "missing"
		}
		title := fmt.Sprintf("%s %s in %s", report.Count(len(paths), "file"), fault, report.Few(slices.Compact(packages)))
		finding := report.Broken(id, title, report.Few(paths), fix)
		if !missing && !slices.ContainsFunc(paths, pyenv.MayBeRun) {
			finding.Severity, finding.Cause = report.Warn, "None of it is code that your programs run, and it may have been edited on purpose."
		}
		findings = append(findings, finding)
	}
	return findings
}

func (m Move) String() string {
	if m.Now == nil {
		return m.Locked.String() + " was removed"
	}
	return fmt.Sprintf("%s is %s, not %s", m.Locked.Name, strings.TrimSpace(m.Now.Version+" "+m.Now.Build), strings.TrimSpace(m.Locked.Version+" "+m.Locked.Build))
}

// Lines lists the whole difference.
func (d *Drift) Lines() []string {
	return slices.Concat(d.faults(), lists.Map(d.ByHand, func(m Move) string { return "changed by hand: " + m.String() }),
		lists.Map(d.Edits, func(edit pyenv.Damage) string { return "edited: " + edit.Path }),
		lists.Map(d.Added, func(p pyenv.Package) string { return "added by " + p.Manager + ": " + p.String() }))
}

func (d *Drift) faults() []string {
	if d.Gone {
		return []string{"the folder is gone"}
	}
	return slices.Concat(
		lists.Map(d.Moved, Move.String),
		lists.Map(d.Overlaid, func(p pyenv.Package) string { return "installed over MetalReady's files: " + p.String() }),
		lists.Map(d.Corrupt, func(u pyenv.Unreadable) string { return "unreadable: " + u.Path }),
		lists.Map(d.Damage, describeDamage),
	)
}

func describeDamage(file pyenv.Damage) string { return file.Fault + ": " + file.Path }

// Digest is equal for two comparisons that found the same differences. Records store it,
// so what goes into it cannot change.
func (d *Drift) Digest() string { return d.digest }

func digestOf(lines []string) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(slices.Sorted(slices.Values(lines)), "\n"))))
}
