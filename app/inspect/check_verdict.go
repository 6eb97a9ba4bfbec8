package inspect

import (
	"context"
	"fmt"
	"slices"

	"metalready/probes/model/report"
	"metalready/probes/workload"
)

// summarise words a check that did not fail.
func summarise(subject workload.Subject, results []workload.Result) string {
	trains := fmt.Sprintf("%s trains on the %s", subject.Framework.Title, subject.Device)
	var faults []string
	for _, result := range results {
		for _, finding := range result.Findings {
			if finding.Severity == report.Warn {
				faults = append(faults, finding.Title)
			}
		}
	}
	reduced := slices.ContainsFunc(results, func(r workload.Result) bool {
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

func noteOnDevice(subject workload.Subject, verdict report.Verdict) []string {
	if subject.Device != report.CPU || verdict == report.Fail {
		return nil
	}
	return []string{"To train on the CPU, begin your code with: " + subject.Framework.OnCPU}
}

// blameFiles leads a failed check with what the environment's files show, and offers a
// repair only if that could help.
func (c checker) blameFiles(ctx context.Context, t Target, result *report.Report, device string) error {
	diagnosis, _, err := c.Diagnose(ctx, t, DoctorOptions{Deep: true})
	if err != nil {
		return err
	}
	causes := slices.DeleteFunc(diagnosis.Findings, func(f report.Finding) bool { return f.Severity != report.Fail })
	result.Findings = report.Merge(causes, result.Findings)
	result.Summary, result.Next = result.Findings[0].Title, c.WaysOut(t)
	imports := !slices.ContainsFunc(result.Checks, func(check report.Check) bool { return check.Status == report.Skipped })
	if device == report.GPU && imports {
		result.Next = slices.Insert(result.Next, 0, checkOnCPUAction(t.Path))
	}
	damaged := len(causes) > 0 && diagnosis.Next[0].ID == report.ActionRepair
	if damaged || t.Record == nil || slices.ContainsFunc(result.Findings, func(f report.Finding) bool { return f.ID == report.BytecodeCorrupt }) {
		result.Next = append([]report.Action{RepairAction(t.Path)}, result.Next...)
	}
	return nil
}
