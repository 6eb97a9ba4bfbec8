package inspect

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"metalready/app/home"
	"metalready/app/job"
	"metalready/installer/store"
	"metalready/probes/base/progress"
	"metalready/probes/diagnose"
	"metalready/probes/model/report"
	"metalready/probes/proof"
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
	Proof       *proof.Proof // of its project, if the change has just made it
}

// checker is a check under way.
type checker struct {
	*Inspector
	*job.Job
}

// Checked is a check's report, with what the environment should keep of it.
type Checked struct {
	*report.Report
	IsStanding    bool // it ran on the environment's own devices
	NeedsFullCure bool // the report holds only with the guard's full cure
}

// Check runs the workloads in an environment, as a part of a job that keeps changes out of it.
func (e *Inspector) Check(ctx context.Context, j *job.Job, t home.Target, options CheckOptions) (*Checked, error) {
	c := checker{e, j}
	env := pyenv.Read(t.Path)
	trials, err := c.trialsOf(ctx, t, env)
	if err != nil {
		return nil, err
	}
	if len(trials) == 0 {
		return &Checked{Report: c.withoutFramework(t)}, nil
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
	} else if err := c.proveProject(ctx, t, options.Proof, result); err != nil {
		return nil, err
	}
	for _, one := range trials {
		result.Next = append(result.Next, offerSoundRelease(t, one.Known, one.faultsShown())...)
	}
	checked := &Checked{Report: result, IsStanding: !slices.ContainsFunc(trials, (*trial).elsewhere)}
	checked.NeedsFullCure = slices.ContainsFunc(trials, func(one *trial) bool { return one.fullCure })
	if checked.IsStanding {
		trials[0].guard.offer(result)
	}
	return checked, nil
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
