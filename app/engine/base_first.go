package engine

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"metalready/app/inspect"
	"metalready/app/job"
	"metalready/installer/tree"
	"metalready/probes/base/progress"
	"metalready/probes/base/transient"
	"metalready/probes/model/report"
)

// planner works out a change for which it needs a Miniforge that works.
type planner func(context.Context, *basePlan, progress.Sink) (*Change, error)

// withBase plans at once if there is a Miniforge. Otherwise installing one is a change of its
// own, after which Then plans. A dry run installs one that it deletes again.
func (e *Engine) withBase(ctx context.Context, dryRun bool, sink progress.Sink, plan planner) (*Change, error) {
	if err := e.Inspect.AwaitMachine(ctx, ""); err != nil {
		return nil, err
	}
	sink = job.SinkFor(ctx, sink)
	base, err := e.planBase(ctx, e.Inspect.Machine().Platform(), "")
	switch {
	case err != nil:
		return nil, err
	case base.installer == nil:
		return plan(ctx, base, sink)
	case dryRun:
		return e.withTemporaryBase(ctx, base, sink, plan)
	}
	change := e.proposeBase(base, "Install Miniforge first", "Its tools work out which versions fit. You will see that plan next, and can still say no.")
	change.Then = func(ctx context.Context, sink progress.Sink) (*Change, error) {
		return e.withBase(ctx, false, sink, plan)
	}
	return change, nil
}

// proposeBase is the change that installs a Miniforge and nothing else.
func (e *Engine) proposeBase(base *basePlan, title, why string) *Change {
	plan := &report.Plan{
		Title: title, Why: why,
		Steps: []string{base.step}, Warnings: base.warnings, DownloadBytes: base.downloadBytes, DiskBytes: base.downloadBytes + base.diskBytes(),
	}
	change := &Change{Report: report.Propose(plan, nil), Ask: true, Stages: base.stages(), operation: "installation of Miniforge"}
	change.Report.Notes = base.leftAlone
	change.apply = func(ctx context.Context, j *job.Job) (*report.Report, error) {
		if _, err := e.ensureBase(ctx, j, base); err != nil {
			return nil, err
		}
		return report.New(report.Pass, "Miniforge is installed."), nil
	}
	return change
}

// planRepairOfBase installs a Miniforge of ours again, if it does not work.
func (e *Engine) planRepairOfBase(ctx context.Context, path string) (*Change, error) {
	base, err := e.planBase(ctx, e.Inspect.Machine().Platform(), path)
	if err != nil {
		return nil, err
	}
	if base.rebuilds {
		return e.proposeBase(base, "Repair Miniforge", "MetalReady installed it, and needs it to build and change environments."), nil
	}
	result := report.New(report.Pass, "Nothing to repair: Miniforge works.")
	result.Env = e.Inspect.DescribeTarget(inspect.Target{Path: path})
	result.Notes = []string{inspect.BaseIsNoEnvironment + ". " + inspect.UseAnEnvironment}
	return &Change{Report: result}, nil
}

func (e *Engine) withTemporaryBase(ctx context.Context, planned *basePlan, sink progress.Sink, plan planner) (*Change, error) {
	scratch, err := transient.Folder(transient.ShortTemp, "base")
	if err != nil {
		return nil, err
	}
	defer func() { _ = tree.Remove(scratch) }()
	base, prefix := &basePlan{temporary: true}, filepath.Join(scratch, "miniforge3")
	_, err = e.Inspect.Hold(sink, func(j *job.Job) error {
		j.Sink(progress.Stage{ID: progress.StageMiniforge, Title: "Unpack a Miniforge, only to work out the plan"})
		defer job.Busy(progress.With(ctx, j.Sink), "unpacking Miniforge")()
		if err := errors.Join(j.UseStore(ctx, "search for packages"), os.Mkdir(prefix, 0o755)); err != nil {
			return err
		}
		if err := e.Tools.InstallBase(ctx, j, planned.installer, prefix, scratch); err != nil {
			return err
		}
		base.Base, err = e.Tools.Base(ctx, prefix, planned.installer.Platform)
		return err
	})
	if err != nil {
		return nil, err
	}
	change, err := plan(ctx, base, sink)
	if err == nil && change.Report.Plan != nil {
		step := planned.step
		if change.elsewhere {
			step = theirBaseStep
		}
		change.Report.Plan.Steps = append([]string{step}, change.Report.Plan.Steps...)
	}
	return change, err
}

// theirBaseStep stands in the plan for a recorded machine, where nothing is known of its Miniforge.
const theirBaseStep = "Use that machine's Miniforge, or install it"
