package engine

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	"metalready/app/home"
	"metalready/app/inspect"
	"metalready/app/job"
	"metalready/app/state"
	"metalready/installer/reconcile"
	"metalready/installer/txn"
	"metalready/probes/base/lists"
	"metalready/probes/base/progress"
	"metalready/probes/drift"
	"metalready/probes/model/manifest"
	"metalready/probes/model/report"
	"metalready/probes/procs"
	"metalready/probes/pyenv"
)

// undoing is a planned Undo.
type undoing struct {
	now  *home.Examined
	kept state.Kept
	plan *report.Plan
	then *manifest.Manifest // of the earlier state
}

// PlanUndo plans to swap an environment with the state before its last change.
func (e *Engine) PlanUndo(ctx context.Context, env string) (*Change, error) {
	if base := e.baseToUndo(env); base != nil {
		return e.planUndoOfBase(ctx, *base)
	}
	record, err := e.FindOurs(env)
	if err != nil {
		return nil, err
	}
	if len(record.Kept) == 0 {
		return nil, report.NewProblem(report.NothingToUndo, "There is nothing to undo in "+record.Name, "no earlier state of it is kept",
			"Undo takes back a repair, a change of packages or an undo. To take back the setup, remove the environment.")
	}
	u := &undoing{kept: record.Kept[len(record.Kept)-1]}
	if u.now, err = e.Examine(ctx, record, !u.kept.Partial); err != nil {
		return nil, err
	}
	last := record.History[len(record.History)-1]
	u.plan = &report.Plan{
		Title: fmt.Sprintf("Undo the last %s in %s", u.kept.Before, record.Name), Stack: record.Stack, InUseBy: procs.Using(ctx, record.Path),
		Why: fmt.Sprintf("It takes back the change of %s: %s.", u.kept.Time.Local().Format(time.DateTime), last.Summary),
	}
	if u.kept.Partial {
		err = e.planPatchBack(ctx, u, last)
	} else {
		err = e.planFolderBack(ctx, u)
	}
	if err != nil {
		return nil, err
	}
	step := Step{Words: []string{"Keep what is replaced, so that this can be undone too"}, Stages: []string{progress.StageRestore}}
	if !u.kept.Partial {
		step.Words = append(step.Words, "Put the whole folder back exactly as it was")
	}
	step.Words = append(step.Words, report.DescribeMoves(u.plan.Moves)...)
	var result *report.Report
	step.work = func(ctx context.Context, j *job.Job) (err error) {
		result, err = e.undo(ctx, j, u)
		return err
	}
	return propose("undo of "+record.Name, report.Propose(u.plan, e.Describe(record)), []Step{step},
		func(_ *job.Job, err error) (*report.Report, error) { return result, err }), nil
}

func keptStateDamaged(evidence string) error {
	return report.NewProblem(report.KeptStateDamaged, "The state kept for Undo has changed since it was set aside", evidence,
		"Nothing was changed. Take any files of yours from that folder, then free it with `metalready clean`.")
}

// planPatchBack is for a kept state that holds only the files which its change replaced.
func (e *Engine) planPatchBack(ctx context.Context, u *undoing, last report.Event) error {
	if u.now.Drift.Gone {
		return &report.Problem{Finding: u.now.Drift.Findings()[0]}
	}
	contents, err := job.Await(ctx, "checking the files kept for Undo", func() string { return drift.Contents(u.kept.Path) })
	if err != nil {
		return err
	}
	if contents != u.kept.Faults {
		return keptStateDamaged(u.kept.Path)
	}
	_, byHand, err := reconcile.Reverse(u.kept.Path, u.now.Env, u.now.Sealed)
	if err != nil {
		return err
	}
	sealed, err := e.State.Manifest(u.now.Record.As(u.kept))
	if err != nil {
		return err
	}
	u.then, u.plan.Packages = sealed, packagesOf(sealed.Lock)
	u.plan.Moves = lists.Map(last.Moves, report.Move.Reversed)
	yours := lists.Map(byHand, pyenv.Package.String)
	if yours != nil {
		u.plan.Warnings = append(u.plan.Warnings, "Installed by hand, and set aside with it: "+report.Few(yours)+". A second Undo brings that back.")
	}
	if u.kept.Damage != "" {
		u.plan.Warnings = append(u.plan.Warnings, "That state was not healthy: "+u.kept.Damage+".")
	}
	return nil
}

// planFolderBack is for a kept state that is a whole folder, or the absence of one.
func (e *Engine) planFolderBack(ctx context.Context, u *undoing) error {
	then, err := e.Compare(ctx, u.now.Record.As(u.kept), true)
	if err != nil {
		return err
	}
	if then.Drift.Digest() != u.kept.Faults {
		return keptStateDamaged(u.kept.Path + ": " + report.Few(then.Drift.Lines()))
	}
	u.then, u.plan.Packages = then.Sealed, packagesOf(then.Sealed.Lock)
	u.plan.Moves = reconcile.Compare(then.Sealed.Lock, u.now.Sealed, &drift.Drift{}).Moves
	if added := u.now.AdditionsBeyond(then); added != "" {
		u.plan.Warnings = append(u.plan.Warnings, "Added or changed since then: "+added+". That is kept, and a second Undo brings it back.")
	}
	if !then.Drift.Healthy() {
		u.plan.Warnings = append(u.plan.Warnings, "That state was not healthy: "+then.Drift.Findings()[0].Title+".")
	}
	return nil
}

func (e *Engine) undo(ctx context.Context, j *job.Job, u *undoing) (*report.Report, error) {
	record, err := e.current(j, u.now.Record)
	if err != nil {
		return nil, err
	}
	if pyenv.Fingerprint(record.Path) != u.now.Fingerprint {
		return nil, errPlanStale
	}
	restart := restartAdvice(ctx, record.Path)
	j.Sink(progress.Stage{ID: progress.StageRestore, Title: "Put the earlier state back"})
	intent := txn.Intent{Operation: "undo of " + record.Name, Target: record.Path, InPlace: u.kept.Partial}
	if !u.kept.Partial {
		intent.Restore, intent.Vacate = u.kept.Path, u.kept.Path == ""
	}
	err = j.Transact(ctx, intent, func(t *txn.Txn) (txn.Effects, error) {
		var emptied []string
		if u.kept.Partial {
			patch, _, err := reconcile.Reverse(u.kept.Path, u.now.Env, u.now.Sealed)
			if err == nil {
				emptied, err = []string{u.kept.Path}, t.Swap(patch)
			}
			if err != nil {
				return txn.Effects{}, err
			}
		}
		record.Note(state.Undo, "Took back the "+string(u.kept.Before), u.plan.Moves)
		record.Kept[len(record.Kept)-1] = keep(u.now, t, state.Undo)
		record.State = u.kept.State
		record.Follow(u.then)
		effects, err := e.saving(record)
		if effects.Prune = emptied; emptied != nil {
			effects.Delete = []string{filepath.Join(u.kept.Path, manifest.PatchFile)}
		}
		return effects, err
	})
	if err != nil {
		return nil, err
	}
	result := e.answer(record, report.Pass, fmt.Sprintf("%s is as it was before the %s.", record.Name, u.kept.Before)).Report
	result.Notes = append(report.DescribeMoves(u.plan.Moves), restart...)
	// Only hashes show some damage, and they are worth their time only if there may be some.
	after, err := e.Examine(context.WithoutCancel(ctx), record, u.kept.Damage != "" || !u.kept.Partial)
	if err == nil && !after.Drift.Healthy() {
		result.Verdict, result.Findings, result.Next = report.Warn, after.Drift.Findings(), []report.Action{inspect.RepairAction(record.Name)}
	}
	return result, nil
}
