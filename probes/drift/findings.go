package drift

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"metalready/probes/model/report"
	"metalready/probes/pyenv"
)

const repair = "Repair the environment."

// Findings words the drift, root cause first.
func (d *Drift) Findings() []report.Finding {
	if d.Gone {
		return []report.Finding{report.Broken(report.EnvironmentMissing, "The environment's folder is gone", "its lock is still on record", repair)}
	}
	var findings []report.Finding
	add := func(id, title string, evidence []string) {
		if len(evidence) > 0 {
			findings = append(findings, report.Broken(id, title, report.Few(evidence), repair))
		}
	}
	add(report.DistributionsOverlap, "A package was installed over a pinned one", words(d.Overlaid, pyenv.Package.String))
	add(report.LockDrift, "Packages have moved off their pins", words(d.Moved, Move.String))
	add(report.MetadataCorrupt, "Package records are damaged", words(d.Corrupt, pyenv.Unreadable.String))
	if len(d.Overlaid) == 0 { // else they are its symptom
		findings = append(findings, DamageFindings(d.Damage, repair)...)
	}
	if len(d.Conflicts) > 0 {
		findings = append(findings, report.Risky(report.AdditionConflicts, "Something that you added disagrees with the pins", report.Few(d.Conflicts),
			"Install a version of it that suits the pins, or remove it with `metalready uninstall`."))
	}
	return findings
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
		findings = append(findings, report.Broken(id, title, report.Few(paths), fix))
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
	return slices.Concat(d.faults(), words(d.ByHand, func(m Move) string { return "changed by hand: " + m.String() }),
		words(d.Added, func(p pyenv.Package) string { return "added by " + p.Manager + ": " + p.String() }))
}

func (d *Drift) faults() []string {
	if d.Gone {
		return []string{"the folder is gone"}
	}
	return slices.Concat(
		words(d.Moved, Move.String),
		words(d.Overlaid, func(p pyenv.Package) string { return "installed over pinned files: " + p.String() }),
		words(d.Corrupt, func(u pyenv.Unreadable) string { return "unreadable: " + u.Path }),
		words(d.Damage, func(f pyenv.Damage) string { return f.Fault + ": " + f.Path }),
	)
}

// Digest is equal for two comparisons that found the same differences. Records store it,
// so what goes into it cannot change.
func (d *Drift) Digest() string { return d.digest }

func digestOf(lines []string) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(slices.Sorted(slices.Values(lines)), "\n"))))
}

func words[T any](items []T, word func(T) string) []string {
	list := make([]string, len(items))
	for i, item := range items {
		list[i] = word(item)
	}
	return list
}
