package faults

import (
	"fmt"
	"slices"
	"strings"

	"metalready/probes/base/lists"
	"metalready/probes/model/report"
)

// Title gives the framework's name as people write it.
func (s Setting) Title() string { return builtIn().Titles[s.Framework] }

// Shown words a fault that the machine has been seen to have.
func (s Setting) Shown(f Fault, evidence string) report.Finding {
	finding := report.Risky(f.Finding, f.Title, evidence, f.WayRound)
	finding.Cause, finding.Source = f.Trigger, f.Sources[0]
	if release := s.MendedBy(f); release != "" {
		finding.Fix = fmt.Sprintf("Move to %s %s or later, which mends it. Until then: %s", s.Title(), release, f.WayRound)
	} else {
		finding.Kind = report.Limitation
	}
	return finding
}

// Documented words the setting's faults as one finding, or as none. It is a warning only if
// another release that the machine can have would mend any.
func (s Setting) Documented() []report.Finding {
	all := s.Faults()
	if len(all) == 0 {
		return nil
	}
	finding := report.Finding{
		ID: report.KnownSilentFaults, Kind: report.Limitation, Severity: report.Pass,
		Title:   fmt.Sprintf("%s %s has %s giving wrong numbers on this GPU, with no error", s.Title(), s.Release, report.Count(len(all), "documented fault")),
		Details: lists.Map(all, func(f Fault) string { return f.Title + ". " + f.WayRound }),
		Fix:     "A check shows which this Mac has, each with its way round. No release that this Mac can have is known to mend more.",
	}
	finding.Evidence = strings.Join(lists.Map(all, func(f Fault) string { return f.Title + "." }), "\n")
	if release := s.Mending(all); release != "" {
		mended := slices.DeleteFunc(all, func(f Fault) bool { return s.MendedBy(f) == "" })
		finding.Severity = report.Warn
		finding.Fix = fmt.Sprintf("%s %s or later mends %d of them. A check shows which this Mac has, each with its way round.", s.Title(), release, len(mended))
	}
	return []report.Finding{finding}
}
