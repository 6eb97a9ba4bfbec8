package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"metalready/app/state"
	"metalready/installer/txn"
	"metalready/probes/base/progress"
	"metalready/probes/model/report"
	"metalready/probes/procs"
)

func notOurs(t target) error {
	return report.NewProblem(report.NotOurs, "MetalReady did not make this environment, and never changes it", t.path,
		"Repair builds a working environment beside it.")
}

// resolveOurs is resolve for commands that change the environment.
func (e *Engine) resolveOurs(env string) (*state.Record, error) {
	t, err := e.resolve(env)
	if err == nil && t.record == nil {
		err = notOurs(t)
	}
	return t.record, err
}

// examineKept compares a state that was set aside with its own manifest.
func (e *Engine) examineKept(ctx context.Context, record *state.Record, kept state.Kept, deep bool) (*examined, error) {
	then := *record
	then.State, then.Path = kept.State, cmp.Or(kept.Path, "/dev/null/absent")
	return e.examine(ctx, &then, deep)
}

// PlanUndo plans to swap an environment with the state before its last change.
func (e *Engine) PlanUndo(ctx context.Context, env string) (*Change, error) {
	record, err := e.resolveOurs(env)
	if err != nil {
		return nil, err
	}
	if len(record.Kept) == 0 {
		return nil, report.NewProblem(report.NothingToUndo, "There is nothing to undo in "+record.Name, "no earlier state of it is kept",
			"Undo takes back a repair, an addition or an undo. To take back the setup, remove the environment.")
	}
	kept := record.Kept[len(record.Kept)-1]
	then, err := e.examineKept(ctx, record, kept, true)
	if err != nil {
		return nil, err
	}
	if then.drift.Digest() != kept.Faults {
		return nil, report.NewProblem(report.KeptStateDamaged, "The state kept for Undo has changed since it was set aside",
			kept.Path+": "+report.Few(then.drift.Lines()), "Nothing was changed. Take any files of yours from that folder, then free it with `metalready clean`.")
	}
	now, err := e.examine(ctx, record, true)
	if err != nil {
		return nil, err
	}
	plan := &report.Plan{
		Title: "Undo the last " + kept.Before + " of " + record.Name, Stack: record.Stack, InUseBy: procs.Using(ctx, record.Path),
		Steps: []string{
			"Keep the environment as it is now, so that this can be undone too",
			"Put it back exactly as it was on " + kept.Time.Local().Format(time.DateTime),
		},
	}
	if added := now.additionsBeyond(then); added != "" {
		plan.Warnings = append(plan.Warnings, "Added or changed since then: "+added+". That is kept, and a second Undo brings it back.")
	}
	if !then.drift.Healthy() {
		plan.Warnings = append(plan.Warnings, "That state was not healthy: "+then.drift.Findings()[0].Title+".")
	}
	change := &Change{Report: report.New(report.Pass, ""), Ask: true, Stages: []string{progress.StageRestore}, operation: "undo of " + record.Name}
	change.Report.Env, change.Report.Plan = e.describe(record), plan
	change.apply = func(ctx context.Context, j *job) (*report.Report, error) { return j.undo(ctx, now, then) }
	return change, nil
}

func (j *job) undo(ctx context.Context, now, then *examined) (*report.Report, error) {
	record, err := j.current(now.record)
	if err != nil {
		return nil, err
	}
	j.sink(progress.Stage{ID: progress.StageRestore, Title: "Put the earlier state back"})
	last := len(record.Kept) - 1
	kept := record.Kept[last]
	intent := txn.Intent{Operation: "undo of " + record.Name, Target: record.Path, Restore: kept.Path, Vacate: kept.Path == ""}
	err = j.transact(ctx, intent, func(t *txn.Txn) (txn.Effects, error) {
		record.Kept = slices.Delete(record.Kept, last, last+1)
		now.setAside(record, t, "undo")
		record.State, record.Guard = kept.State, then.sealed.Guard
		return j.recordEffects(record)
	})
	if err != nil {
		return nil, err
	}
	result := report.New(report.Pass, fmt.Sprintf("%s is as it was before the %s.", record.Name, kept.Before))
	result.Env = j.describe(record)
	if !then.drift.Healthy() {
		result.Verdict, result.Findings = report.Warn, then.drift.Findings()
		result.Next = []report.Action{repairAction(record.Name)}
	}
	return result, nil
}
