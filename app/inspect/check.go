package inspect

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"metalready/app/job"
	"metalready/app/state"
	"metalready/installer/store"
	"metalready/probes/base/progress"
	"metalready/probes/diagnose"
	"metalready/probes/machine"
	"metalready/probes/model/report"
	"metalready/probes/pyenv"
)

// CheckOptions says what to check.
type CheckOptions struct {
	Env  string
	All  bool // the capability matrix too
	Full bool // Apple's whole sample in place of a few steps
	// Device is report.GPU or report.CPU, or "" for the one that the environment is meant for.
	Device string

	// AfterChange proves what was just installed, so the user's site-packages stay out.
	AfterChange bool
}

// checker is a check under way.
type checker struct {
	*Inspector
	*job.Job
}

// Check runs the workloads in an environment. Its report is never nil. A nil sink is the context's.
func (e *Inspector) Check(ctx context.Context, options CheckOptions, sink progress.Sink) (*report.Report, error) {
	t, err := e.Find(options.Env)
	if err == nil {
		err = e.AwaitMachine(ctx, "")
	}
	if err != nil {
		return job.Failure(err), err
	}
	return e.Do(ctx, "check of "+e.DescribeTarget(t).Name, job.SinkFor(ctx, sink), func(j *job.Job) (*report.Report, error) {
		return e.CheckIn(ctx, j, t, options)
	})
}

// CheckIn is Check as the last part of another job, which gives up its turn.
func (e *Inspector) CheckIn(ctx context.Context, j *job.Job, t Target, options CheckOptions) (_ *report.Report, err error) {
	if t.Record != nil {
		if t.Record, err = j.Use(ctx, t.Record, "check of "+t.Record.Name); err != nil {
			return nil, err
		}
	}
	return checker{e, j}.check(ctx, t, options)
}

func (c checker) check(ctx context.Context, t Target, options CheckOptions) (*report.Report, error) {
	env := pyenv.Read(t.Path)
	trials, err := c.trialsOf(ctx, t, env)
	if err != nil {
		return nil, err
	}
	if len(trials) == 0 {
		return c.withoutFramework(t), nil
	}
	archive, err := c.fetchDataset(ctx, options.Full)
	if err != nil {
		return nil, err
	}
	result := report.New("", "")
	for _, one := range trials {
		one.NoUserSite, one.Device = options.AfterChange, cmp.Or(options.Device, one.ownDevice)
		if err := c.runTrial(ctx, one, env, archive, options.All); err != nil {
			return nil, err
		}
		one.addTo(result)
	}
	result.Summary = summarise(trials)
	if err := c.runParallel(ctx, trials, env, result); err != nil {
		return nil, err
	}
	result.Findings = append(result.Findings, diagnose.Shadowing(env, c.UserHome)...)
	report.WorstFirst(result.Findings)
	result.Verdict = report.Judge(result.Checks, result.Findings)
	if result.Verdict == report.Fail {
		if err := c.blameFiles(ctx, t, result, trials); err != nil {
			return nil, err
		}
	} else if err := c.proveProject(ctx, t, result); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(trials, (*trial).elsewhere) {
		result.Env = c.DescribeTarget(t)
		return result, nil // the environment's standing is that of its own devices
	}
	trials[0].guard.offer(result)
	c.remember(t, result)
	return result, nil
}

func (c checker) fetchDataset(ctx context.Context, wanted bool) (string, error) {
	if !wanted {
		return "", nil
	}
	c.Sink(progress.Stage{ID: progress.StageDownload, Title: "Download CIFAR-100"})
	if err := c.UseStore(ctx, "whole sample"); err != nil {
		return "", err
	}
	data := c.Dataset
	item := store.Direct(c.Run, data.Name, strings.TrimRight(data.URL, "/")+"/"+data.Name, data.SHA256, data.Size)
	err := c.Store().Ensure(ctx, item, func(size int64) { c.Sink(progress.Transfer{Done: size, Total: data.Size}) })
	return c.Store().Path(data.SHA256), err
}

// remember keeps a result for the home screen. Failing to does not change the result.
func (c checker) remember(t Target, result *report.Report) {
	if t.Record != nil {
		if now, _ := c.State.Record(t.Record.Name); now != nil {
			*t.Record = *now // changes are shut out, but not `setup` making it the default
		}
		t.Record.LastCheck = &state.Result{
			Time: time.Now(), Verdict: result.Verdict, Summary: result.Summary, Checks: result.Checks, Findings: result.Findings,
			System: machine.SystemBuild(), Packages: contentOf(t.Record),
		}
		if err := c.Save(t.Record); err != nil {
			result.Notes = append(result.Notes, "The result could not be saved: "+err.Error())
		}
	}
	result.Env = c.DescribeTarget(t)
}
