package inspect

import (
	"cmp"
	"context"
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
	"metalready/probes/workload"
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

// Check runs the workloads in an environment. Its report is never nil.
func (e *Inspector) Check(ctx context.Context, options CheckOptions, sink progress.Sink) (*report.Report, error) {
	t, err := e.Find(options.Env)
	if err != nil {
		return job.Failure(err), err
	}
	return e.Do(ctx, "check of "+e.DescribeTarget(t).Name, sink, func(j *job.Job) (*report.Report, error) {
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
	subject, guard, err := c.subject(ctx, t)
	if err != nil {
		return nil, err
	}
	if subject.Framework == nil {
		return c.withoutFramework(t), nil
	}
	ownDevice := subject.Device
	subject.NoUserSite, subject.Device = options.AfterChange, cmp.Or(options.Device, ownDevice)
	archive, err := c.fetchDataset(ctx, options.Full)
	if err != nil {
		return nil, err
	}
	env := pyenv.Read(t.Path)
	q, err := c.runQuick(ctx, subject, archive)
	if err != nil {
		return nil, err
	}
	result := report.New("", "")
	if subject.Device == ownDevice && guard.canStrengthen() {
		if q, result.Notes, err = c.tryFullCure(ctx, subject, archive, q); err != nil {
			return nil, err
		}
	}
	results := []workload.Result{q.training, q.numerics}
	if options.All {
		rows, err := c.runTasks(ctx, matrixOf(subject, env, guard.on && subject.Device == ownDevice, q.numerics), q.training.Imported)
		if err != nil {
			return nil, err
		}
		results = append(results, rows...)
	}
	for _, one := range results {
		result.Checks, result.Findings = append(result.Checks, one.Check), append(result.Findings, Explained(one)...)
	}
	if subject.Device == report.GPU || t.Record != nil && subject.Device == ownDevice {
		guard.advise(result.Findings)
	}
	result.Findings = append(result.Findings, diagnose.Shadowing(env, c.UserHome)...)
	report.WorstFirst(result.Findings)
	result.Verdict, result.Summary = report.Judge(result.Checks, result.Findings), summarise(subject, results)
	if result.Verdict == report.Fail {
		if err := c.blameFiles(ctx, t, result, subject.Device); err != nil {
			return nil, err
		}
	}
	if subject.Device != ownDevice {
		result.Env, result.Notes = c.DescribeTarget(t), append(result.Notes, noteOnDevice(subject, result.Verdict)...)
		return result, nil // the environment's standing is that of its own device
	}
	guard.offer(result)
	c.remember(t, result)
	return result, nil
}

// subject says what to run in an environment, and on which device it has to run. Its
// Framework is nil if there is none.
func (c checker) subject(ctx context.Context, t Target) (subject workload.Subject, guard GuardState, err error) {
	subject = workload.Subject{Run: c.Run, Prefix: t.Path, Sink: c.Sink, ReadOnly: t.Record == nil, Device: report.CPU}
	if t.Record != nil {
		sealed, err := c.State.Manifest(t.Record)
		if err != nil {
			return subject, guard, err
		}
		subject.Device = sealed.Device
		subject.Framework, err = workload.LoadFramework(sealed.Framework)
		return subject, c.GuardOf(t.Record, sealed), err
	}
	env := pyenv.Read(t.Path)
	if subject.Framework, err = subject.FindFramework(ctx, env); subject.Framework == nil || err != nil {
		return subject, guard, err
	}
	m, framework := c.Machine(), subject.Framework
	hasGPU := m.Platform() == machine.AppleSiliconMac || m.OS == machine.MacOS && m.GPU(machine.AMD) != nil
	if hasGPU && (framework.Plugin == nil || env.Version(framework.GPUPackage) != "") {
		subject.Device = report.GPU
	}
	return subject, GuardState{Guard: framework.Guard}, nil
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
