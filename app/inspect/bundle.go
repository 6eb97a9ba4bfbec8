package inspect

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"metalready/app/bundle"
	"metalready/app/home"
	"metalready/app/job"
	"metalready/probes/model/report"
)

// Bundle collects the diagnostic bundle of an environment, or of none if there is none.
// shown is the result that the user is looking at, if any.
func (e *Inspector) Bundle(ctx context.Context, env string, shown *report.Report) (*bundle.Bundle, error) {
	if err := e.AwaitMachine(ctx, ""); err != nil {
		return nil, err
	}
	sources := bundle.Sources{Identity: bundle.CurrentIdentity(e.UserHome), UserHome: e.UserHome, State: e.State, Recording: e.Recording()}
	t, err := e.Find(env)
	if problem, ok := errors.AsType[*report.Problem](err); ok && problem.Usage && shown == nil {
		return nil, err
	}
	if err == nil {
		sources.Env, err = home.Read(ctx, t.Path)
	}
	if err == nil {
		sources.Report, err = e.standing(ctx, t, &sources)
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if err != nil { // what cannot be read is itself what the bundle has to tell
		sources.Report = job.Failure(err)
	}
	if shown != nil && shown.Verdict == report.Fail {
		result := *shown
		result.Env, result.Plan = sources.Report.Env, nil
		sources.Report, sources.OnProgram = &result, isOnProgram(shown)
	}
	m := e.Machine()
	sources.Report.Machine = &m
	type collected struct {
		bundle *bundle.Bundle
		err    error
	}
	got, err := job.Await(ctx, "collecting logs and settings, and hiding what is private", func() (got collected) {
		got.bundle, got.err = bundle.Collect(sources)
		return got
	})
	return got.bundle, cmp.Or(err, got.err)
}

// isOnProgram is true of a run's report, and of the explanation of a log that the user gave.
func isOnProgram(r *report.Report) bool {
	isOfOwnJob := r.Log != "" || r.Error != "" || len(r.Checks) > 0
	wasReadFromLog := slices.ContainsFunc(r.Findings, func(f report.Finding) bool { return f.Certainty != "" })
	return r.Run != nil || r.Exception != nil || wasReadFromLog && !isOfOwnJob
}

// standing joins a deep inspection with the last check.
func (e *Inspector) standing(ctx context.Context, t home.Target, sources *bundle.Sources) (*report.Report, error) {
	result, seen, err := e.Diagnose(ctx, t, DoctorOptions{Deep: true})
	if err != nil || seen == nil {
		return result, err
	}
	sources.Base, sources.Lock, sources.Difference = t.Record.Base, seen.Sealed.Lock, seen.Drift.Lines()
	sources.Spec = seen.Sealed.Spec
	if last := t.Record.LastCheck; last != nil {
		result.Checks, result.Findings = last.Checks, report.Merge(result.Findings, last.Findings)
		if result.Verdict != report.Fail {
			result.Verdict, result.Summary = report.Judge(result.Checks, result.Findings), "Last check: "+last.Summary
		}
	}
	return result, nil
}
