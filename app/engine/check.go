package engine

import (
	"context"
	"path/filepath"
	"time"

	"metalready/app/home"
	"metalready/app/inspect"
	"metalready/app/job"
	"metalready/app/state"
	"metalready/probes/base/progress"
	"metalready/probes/base/stored"
	"metalready/probes/machine"
	"metalready/probes/model/manifest"
	"metalready/probes/model/report"
)

// Check runs the workloads in an environment, and keeps what they show. Its report is never nil.
// A nil sink is the context's.
func (e *Engine) Check(ctx context.Context, options inspect.CheckOptions, sink progress.Sink) (*report.Report, error) {
	t, err := e.Find(options.Env)
	if err == nil {
		err = e.AwaitMachine(ctx, "")
	}
	if err != nil {
		return job.Failure(err), err
	}
	return e.Do(ctx, "check of "+e.DescribeTarget(t).Name, job.SinkFor(ctx, sink), func(j *job.Job) (*report.Report, error) {
		return e.checkIn(ctx, j, t, options)
	})
}

// checkIn is Check as the last part of another job, which gives up its turn. Changes stay shut
// out of the environment until what the check found has been written.
func (e *Engine) checkIn(ctx context.Context, j *job.Job, t home.Target, options inspect.CheckOptions) (_ *report.Report, err error) {
	if t.Record != nil {
		if t.Record, err = j.Use(ctx, t.Record, "check of "+t.Record.Name); err != nil {
			return nil, err
		}
	}
	checked, err := e.Inspect.Check(ctx, j, t, options)
	if err != nil {
		return nil, err
	}
	if checked.NeedsFullCure {
		// One empty file, which is there or is not. A transaction would need the environment alone, and fail beside a run.
		if err := stored.WriteBytes(filepath.Join(t.Path, manifest.GuardFull), nil); err != nil {
			return nil, err
		}
	}
	if checked.IsStanding && t.Record != nil {
		e.remember(j, t.Record, checked.Report)
	}
	checked.Env = e.DescribeTarget(t)
	return checked.Report, nil
}

// remember keeps a result for the home screen. Failing to does not change the result.
func (e *Engine) remember(j *job.Job, record *state.Record, result *report.Report) {
	if now, _ := e.State.Record(record.Name); now != nil {
		*record = *now // changes are shut out, but not `setup` making it the default
	}
	record.LastCheck = &state.Result{
		Time: time.Now(), Verdict: result.Verdict, Summary: result.Summary, Checks: result.Checks, Findings: result.Findings,
		System: machine.SystemBuild(), Packages: home.ContentOf(record),
	}
	if err := j.Save(record); err != nil {
		result.Notes = append(result.Notes, "The result could not be saved: "+err.Error())
	}
}
