package engine

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"metalready/app/home"
	"metalready/app/job"
	"metalready/installer/tree"
	"metalready/probes/base/progress"
	"metalready/probes/base/transient"
	"metalready/probes/model/report"
)

// planWithBase plans at once if there is a Miniforge. Otherwise installing one is a change of its
// own, after which Then plans. A dry run installs one that it deletes again.
func (e *Engine) planWithBase(ctx context.Context, goal Goal) (*Change, error) {
	if err := e.AwaitMachine(ctx, ""); err != nil {
		return nil, err
	}
	base, err := e.planBase(ctx, e.Machine().Platform(), "")
	switch {
	case err != nil:
		return nil, err
	case base.installer == nil:
		goal.Base = base
		return e.plan(ctx, goal)
	case goal.DryRun:
		return e.planWithTemporaryBase(ctx, goal, base)
	}
	change := e.proposeBase(base, "Install Miniforge first", "Its tools work out which versions fit. You will see that plan next, and can still say no.")
	change.Then = func(ctx context.Context) (*Change, error) { return e.plan(ctx, goal) }
	return change, nil
}

// proposeBase is the change that installs a Miniforge and nothing else.
func (e *Engine) proposeBase(base *basePlan, title, why string) *Change {
	plan := &report.Plan{Title: title, Why: why, Warnings: base.warnings, DownloadBytes: base.downloadBytes, DiskBytes: base.downloadBytes + base.diskBytes()}
	change := propose("installation of Miniforge", report.Propose(plan, nil), []Step{e.installBase(base)}, passing("Miniforge is installed."))
	change.Report.Notes = base.leftAlone
	return change
}

// planRepairOfBase installs a Miniforge of ours again, if it does not work.
func (e *Engine) planRepairOfBase(ctx context.Context, path string) (*Change, error) {
	base, err := e.planBase(ctx, e.Machine().Platform(), path)
	if err != nil {
		return nil, err
	}
	if base.rebuilds {
		return e.proposeBase(base, "Repair Miniforge", "MetalReady installed it, and needs it to build and change environments."), nil
	}
	result := report.New(report.Pass, "Nothing to repair: Miniforge works.")
	result.Env = e.DescribeTarget(home.Target{Path: path})
	result.Notes = []string{home.BaseIsNoEnvironment + ". " + home.UseAnEnvironment}
	return &Change{Report: result}, nil
}

func (e *Engine) planWithTemporaryBase(ctx context.Context, goal Goal, planned *basePlan) (*Change, error) {
	scratch, err := transient.Folder(transient.ShortTemp, "base")
	if err != nil {
		return nil, err
	}
	defer func() { _ = tree.Remove(scratch) }()
	base, prefix := &basePlan{temporary: true, step: planned.step}, filepath.Join(scratch, "miniforge3")
	_, err = e.Hold(progress.From(ctx), func(j *job.Job) error {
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
	goal.Base = base
	return e.plan(ctx, goal)
}
