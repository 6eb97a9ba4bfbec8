package engine

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"metalready/app/job"
	"metalready/installer/tree"
	"metalready/probes/base/progress"
	"metalready/probes/model/report"
)

// planner works out a change for which it needs a Miniforge that works.
type planner func(context.Context, *basePlan, progress.Sink) (*Change, error)

// withBase plans at once if there is a Miniforge. Otherwise installing one is a change of its
// own, after which Then plans. A dry run installs one that it deletes again.
func (e *Engine) withBase(ctx context.Context, dryRun bool, sink progress.Sink, plan planner) (*Change, error) {
	platform := e.Inspect.Machine().Platform()
	base, err := e.planBase(ctx, platform, "")
	switch {
	case err != nil:
		return nil, err
	case base.installer == nil:
		return plan(ctx, base, sink)
	case dryRun:
		return e.withTemporaryBase(ctx, base, sink, plan)
	}
	first := &report.Plan{
		Title: "Install Miniforge first", Why: "Its tools work out which versions fit. You will see that plan next, and can still say no.",
		Steps: []string{base.step}, Warnings: base.warnings, DownloadBytes: base.downloadBytes, DiskBytes: base.downloadBytes + base.diskBytes(),
	}
	change := &Change{Report: report.Propose(first, nil), Ask: true, Stages: base.stages(), operation: "installation of Miniforge"}
	change.Report.Notes = base.leftAlone
	change.apply = func(ctx context.Context, j *job.Job) (*report.Report, error) {
		if _, err := e.ensureBase(ctx, j, base); err != nil {
			return nil, err
		}
		return report.New(report.Pass, "Miniforge is installed."), nil
	}
	change.Then = func(ctx context.Context, sink progress.Sink) (*Change, error) {
		return e.withBase(ctx, false, sink, plan)
	}
	return change, nil
}

func (e *Engine) withTemporaryBase(ctx context.Context, planned *basePlan, sink progress.Sink, plan planner) (*Change, error) {
	scratch, err := os.MkdirTemp("/tmp", "metalready") // a Mac's own folder for this has a long path
	if err != nil {
		return nil, err
	}
	defer func() { _ = tree.Remove(scratch) }()
	base, prefix := &basePlan{temporary: true}, filepath.Join(scratch, "miniforge3")
	_, err = e.Inspect.Hold(sink, func(j *job.Job) error {
		j.Sink(progress.Stage{ID: progress.StageMiniforge, Title: "Unpack a Miniforge, only to work out the plan"})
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
		change.Report.Plan.Steps = append([]string{planned.step}, change.Report.Plan.Steps...)
	}
	return change, err
}
