package engine

import (
	"errors"
	"fmt"

	"metalready/app/job"
	"metalready/app/state"
	"metalready/installer/resolve"
	"metalready/probes/base/lists"
	"metalready/probes/model/report"
)

// outcome reports on a revision whose steps have run, as far as the one that gave err.
func (e *Engine) outcome(j *job.Job, r *revision, plan *report.Plan, err error) (*report.Report, error) {
	findings, takenBack := errors.AsType[unverified](err)
	conflicts, unmet := errors.AsType[resolve.Conflicts](err)
	switch {
	case r.made:
		return e.conclusion(r, plan, err)
	case takenBack && r.Kind == state.Repair:
		return e.didNotHelp(j, r, findings)
	case takenBack:
		return e.answer(r.record, report.Fail, "The change was taken back. "+findings[0].Title+".", findings...).Report, nil
	case unmet:
		return e.refuse(r.record, findingsOf(conflicts)...).Report, nil
	}
	return nil, err
}

// conclusion is the report of a change that stands, even if its check could not finish.
func (e *Engine) conclusion(r *revision, plan *report.Plan, checkErr error) (*report.Report, error) {
	result := report.New(report.Pass, r.Done)
	if checkErr != nil {
		result = job.Failure(checkErr)
		result.Summary = r.Done + " The check that followed did not finish."
	} else if r.checked != nil {
		result = r.checked
	}
	if r.plan.Lock != nil { // a build may have added packages
		plan.Packages = packagesOf(r.plan.Lock)
	}
	if r.plan.Lock != nil && !r.plan.Fresh {
		plan.Moves = r.plan.Moves
	}
	if plan.Project != nil { // its proof may have taken the framework back
		plan.Pins = r.translated.Pins(r.plan.Lock)
		r.describeProject(plan)
	}
	result.Env, result.Before, result.Notes = e.Describe(r.saved), r.Before, append(result.Notes, r.Notes...)
	result.Findings = report.Merge(result.Findings, append(r.caveats(plan), r.conflicts...))
	if result.Verdict == report.Pass {
		result.Verdict = report.Judge(nil, result.Findings)
		if result.Verdict != report.Pass && r.checked != nil {
			result.Summary += " " + result.Findings[0].Title + "."
		}
	}
	return result, checkErr
}

func findingsOf(conflicts resolve.Conflicts) []report.Finding {
	return lists.Map(conflicts, resolve.Conflict.Finding)
}

func (e *Engine) refuse(record *state.Record, obstacles ...report.Finding) *Change {
	summary := "Nothing was changed. " + obstacles[0].Title + "."
	if len(obstacles) > 1 {
		summary = fmt.Sprintf("Nothing was changed. %d things are in the way.", len(obstacles))
	}
	return e.answer(record, report.Fail, summary, obstacles...)
}
