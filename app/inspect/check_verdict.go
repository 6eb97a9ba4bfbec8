package inspect

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"metalready/app/home"
	"metalready/probes/base/lists"
	"metalready/probes/model/report"
	"metalready/probes/workload"
)

// summarise gives each framework a sentence.
func summarise(trials []*trial) string {
	return strings.Join(lists.Map(trials, (*trial).summary), " ")
}

func (t *trial) summary() string {
	if t.failed() {
		return fmt.Sprintf("%s failed its check on the %s.", t.Framework.Title, t.Device)
	}
	trains := fmt.Sprintf("%s trains on the %s", t.Framework.Title, t.Device)
	var faults []string
	for _, result := range t.results {
		for _, finding := range result.Findings {
			if finding.Severity == report.Warn {
				faults = append(faults, finding.Title)
			}
		}
	}
	reduced := slices.ContainsFunc(t.results, func(r workload.Result) bool {
		return slices.ContainsFunc(r.Check.Measurements, func(m report.Measurement) bool { return m.Reduced })
	})
	switch {
	case len(faults) == 1:
		return trains + ", with one exception. " + faults[0] + "."
	case len(faults) > 1:
		return fmt.Sprintf("%s, with %d exceptions.", trains, len(faults))
	case reduced:
		return trains + ", and its numbers are right, at reduced precision."
	}
	return trains + ", and its numbers are right."
}

// nameTheLibraries gives a clash that the check met what the files show of its cause, and their cure.
func nameTheLibraries(met, diagnosed []report.Finding) {
	isClash := func(f report.Finding) bool { return f.ID == report.OpenMPDuplicate }
	clash, cause := slices.IndexFunc(met, isClash), slices.IndexFunc(diagnosed, isClash)
	if clash >= 0 && cause >= 0 {
		met[clash].Cause, met[clash].Fix = "They load different OpenMP libraries: "+diagnosed[cause].Evidence+".", diagnosed[cause].Fix
	}
}

// blameFiles leads a failed check with what the environment's files show, and offers a
// repair only if that could help.
func (c checker) blameFiles(ctx context.Context, t home.Target, result *report.Report, trials []*trial) error {
	diagnosis, _, err := c.Diagnose(ctx, t, DoctorOptions{Deep: true})
	if err != nil {
		return err
	}
	nameTheLibraries(result.Findings, diagnosis.Findings)
	causes := slices.DeleteFunc(diagnosis.Findings, func(f report.Finding) bool { return f.Severity != report.Fail })
	result.Findings = report.Merge(causes, result.Findings)
	result.Summary, result.Next = result.Findings[0].Title, c.waysOutOf(c.stackBehind(t, trials), t)
	if len(trials) > 1 {
		result.Summary += ". " + summarise(trials)
	}
	if slices.ContainsFunc(trials, (*trial).failedOnGPU) {
		result.Next = slices.Insert(result.Next, 0, report.Offer(report.ActionCheckCPU, t.Path))
	}
	damaged := len(causes) > 0 && diagnosis.Next[0].ID == report.ActionRepair
	if damaged || t.Record == nil && c.OwnBase(t.Path) == "" || slices.ContainsFunc(result.Findings, func(f report.Finding) bool { return f.ID == report.BytecodeCorrupt }) {
		result.Next = append([]report.Action{RepairAction(t.Path)}, result.Next...)
	}
	return nil
}
