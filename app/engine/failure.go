package engine

import (
	"context"
	"errors"
	"strings"
	"syscall"

	"metalready/probes/model/report"
)

// Cancelled is the Error of a report whose job was cancelled.
const Cancelled = "cancelled"

// Failure is the report of a job that could not run. It always leads with a cause.
func Failure(err error) *report.Report {
	if errors.Is(err, context.Canceled) {
		result := report.New(report.Fail, "Cancelled. Nothing is left half-made, and finished downloads are kept.")
		result.Error = Cancelled
		return result
	}
	findings := causesOf(err)
	result := report.New(report.Fail, findings[0].Title)
	result.Error, result.Findings = err.Error(), findings
	return result
}

func causesOf(err error) []report.Finding {
	text := err.Error()
	problem, known := errors.AsType[*report.Problem](err)
	switch {
	case errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) || strings.Contains(strings.ToLower(text), "no space left on device"):
		return []report.Finding{diskFull(lastLines(text, 2)).Finding}
	case known:
		return []report.Finding{problem.Finding}
	}
	if causes := causesIn(text); len(causes) > 0 {
		return causes
	}
	return []report.Finding{report.Broken(report.CouldNotRun, "MetalReady could not finish", lastLines(text, 6),
		"Try again. If it repeats, export a diagnostic bundle and ask for help.")}
}

func diskFull(evidence string) *report.Problem {
	return report.NewProblem(report.DiskFull, "There is not enough room on the disk", evidence,
		"Free some space and try again. Nothing is left half-made, and finished downloads are kept.")
}

func lastLines(text string, n int) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	return strings.Join(lines[max(0, len(lines)-n):], "\n")
}
