package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"syscall"
	"time"

	"github.com/dustin/go-humanize"

	"metalready/app/job"
	"metalready/app/state"
	"metalready/installer/tree"
	"metalready/installer/txn"
	"metalready/probes/base/progress"
	"metalready/probes/base/stored"
	"metalready/probes/model/report"
	"metalready/probes/procs"
)

// CleanOptions says what to free. With neither, both are freed.
type CleanOptions struct{ States, Downloads bool }

// deletion collects what a plan will delete, all of it made and recorded by the app.
type deletion struct {
	plan  report.Plan
	paths []string
	bytes int64
}

func (d *deletion) add(what, path string) {
	if !present(path) {
		return
	}
	size := tree.Size(path)
	d.paths, d.bytes = append(d.paths, path), d.bytes+size
	d.plan.Steps = append(d.plan.Steps, fmt.Sprintf("Delete %s (%s): %s", what, humanize.Bytes(uint64(size)), path))
}

// addKept adds an environment's old states, and warns of the user's things that only they hold.
func (d *deletion) addKept(ctx context.Context, e *Engine, record *state.Record) {
	now, _ := e.Inspect.Examine(ctx, record, false)
	for _, kept := range record.Kept {
		if kept.State.ID != record.State.ID {
			d.paths = append(d.paths, e.Inspect.State.ManifestPath(kept.State.ID))
		}
		if kept.Path == "" {
			continue
		}
		what := fmt.Sprintf("%s as it was before the %s of %s", record.Name, kept.Before, kept.Time.Local().Format(time.DateTime))
		d.add(what, kept.Path)
		if kept.Partial {
			if len(kept.Yours) > 0 {
				d.plan.Warnings = append(d.plan.Warnings, "Yours, and only in "+what+": "+report.Few(kept.Yours)+".")
			}
		} else if then, err := e.examineKept(ctx, record, kept, false); err == nil && now != nil {
			if only := then.AdditionsBeyond(now); only != "" {
				d.plan.Warnings = append(d.plan.Warnings, "Yours, and only in "+what+": "+only+".")
			}
		}
	}
}

// change asks for the deletion. With the turn, effects gives what must be written with it.
func (d *deletion) change(ctx context.Context, e *Engine, operation string, effects func(*job.Job) (txn.Effects, error)) *Change {
	d.plan.InUseBy, d.plan.FreesBytes = procs.Using(ctx, d.paths...), d.bytes
	change := &Change{Report: report.Propose(&d.plan, nil), Ask: true, Stages: []string{progress.StageDelete}, operation: operation}
	change.apply = func(_ context.Context, j *job.Job) (*report.Report, error) {
		all, err := effects(j)
		if err != nil {
			return nil, err
		}
		j.Sink(progress.Stage{ID: progress.StageDelete, Title: "Delete the files"})
		all.Delete = d.paths
		err = j.Effect(operation, all)
		if errors.Is(err, syscall.ENOSPC) && !e.Inspect.Interrupted() {
			// No room even for the journal, which is when this is needed most.
			for _, path := range d.paths {
				_ = tree.Remove(path)
			}
			err = j.Effect(operation, all)
		}
		if err != nil {
			return nil, err
		}
		return report.New(report.Pass, "Deleted "+humanize.Bytes(uint64(d.bytes))+"."), nil
	}
	return change
}

// PlanClean shows what old states and downloads cost in disk, and plans to free it.
func (e *Engine) PlanClean(ctx context.Context, options CleanOptions) (*Change, error) {
	d := &deletion{plan: report.Plan{Title: "Free disk space"}}
	var records []*state.Record
	bases, err := e.Inspect.State.Bases()
	if err != nil {
		return nil, err
	}
	states := options.States || !options.Downloads
	if states {
		records, _ = e.Inspect.State.Records() // one that cannot be read keeps its states
		for _, record := range records {
			d.addKept(ctx, e, record)
		}
		d.addKeptBases(bases)
		if d.bytes > 0 {
			d.plan.Warnings = append(d.plan.Warnings, "Without the old states, nothing can be undone.")
		}
	}
	if (options.Downloads || !options.States) && tree.Size(e.Inspect.State.Store()) > 0 {
		d.add("the downloads", e.Inspect.State.Store())
		d.plan.Warnings = append(d.plan.Warnings, "Without the downloads, a repair needs the network.")
	}
	if len(d.plan.Steps) == 0 {
		return &Change{Report: report.New(report.Pass, "There is nothing to free.")}, nil
	}
	return d.change(ctx, e, "clean-up", func(j *job.Job) (txn.Effects, error) { return e.forgetKept(j, records, states) }), nil
}

func (d *deletion) addKeptBases(bases *state.Bases) {
	for _, base := range bases.Made {
		for _, path := range base.Kept {
			d.add("a broken Miniforge that a repair replaced", path)
		}
	}
}

func (e *Engine) forgetKept(_ *job.Job, planned []*state.Record, ofBases bool) (txn.Effects, error) {
	all := txn.Effects{Write: map[string][]byte{}}
	for _, earlier := range planned {
		record, err := e.Inspect.State.Record(earlier.Name)
		if err != nil || record == nil || record.State != earlier.State || len(record.Kept) != len(earlier.Kept) {
			return all, cmp.Or(err, error(errPlanStale))
		}
		record.History, record.Kept = record.Events(), nil
		if all.Write[e.Inspect.State.RecordPath(record.Name)], err = record.Encode(); err != nil {
			return all, err
		}
	}
	bases, err := e.Inspect.State.Bases()
	if err == nil && ofBases {
		for i := range bases.Made {
			bases.Made[i].Kept = nil
		}
		all.Write[e.Inspect.State.BasesPath()], err = stored.Encode(bases)
	}
	return all, err
}
