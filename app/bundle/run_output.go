package bundle

import (
	"fmt"
	"slices"

	"metalready/probes/model/report"
)

// leftOut stands where the user's program would be quoted. What it prints may be anything, such
// as a patient's record, so no redaction can make it safe.
const leftOut = "What the program printed is left out."

// withoutQuotes gives of a report on the user's program only what was not read from its output.
// It names what stays, so that a new field stays out.
func withoutQuotes(r *report.Report) *report.Report {
	safe := report.New(r.Verdict, leftOut)
	safe.Machine, safe.Env, safe.Run = r.Machine, r.Env, r.Run
	if r.Run != nil {
		safe.Summary = fmt.Sprintf("It ended with status %d. %s", r.Run.ExitStatus, leftOut)
	}
	for _, f := range r.Findings {
		// Even a title may hold words of the output.
		safe.Findings = append(safe.Findings, report.Finding{ID: f.ID, Kind: f.Kind, Severity: f.Severity, Certainty: f.Certainty, Title: f.ID})
	}
	return safe
}

// withoutPastFailures takes out why the environment's earlier runs failed, which their output told.
func withoutPastFailures(r *report.Report) *report.Report {
	if r.Env == nil {
		return r
	}
	safe, env := *r, *r.Env
	safe.Env, env.Runs = &env, slices.Clone(env.Runs)
	for i, past := range env.Runs {
		if past.Verdict == report.Fail {
			env.Runs[i].Summary = "It failed. " + leftOut
		}
	}
	return &safe
}
