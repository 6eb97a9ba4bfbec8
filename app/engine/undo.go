package engine

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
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

// undoing is a planned way back. Each kept state on it is restored in a transaction of its own,
// so one that is interrupted leaves a whole state, from which the rest of the way can be gone.
type undoing struct {
	now       *home.Examined
	route     []state.Kept
	manifests []*manifest.Manifest // of the route's states
	plan      *report.Plan

	history, done string // its entry in the history, and its summary
	again         string // the command that goes the rest of the way, if there is one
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
	u := &undoing{route: record.UndoRoute()}
	if u.route == nil {
		return nil, report.NewProblem(report.NothingToUndo, "There is nothing to undo in "+record.Name, "no earlier copy of it is kept",
			"Undo takes back a repair, a change of packages or an undo. To take back the setup, remove the environment.")
	}
	kept, last := u.route[0], record.History[len(record.History)-1]
	u.plan = &report.Plan{
		Title: fmt.Sprintf("Undo the last %s in %s", kept.Before.Noun(), record.Name),
		Why:   fmt.Sprintf("It takes back the change of %s: %s.", kept.Time.Local().Format(time.DateTime), last.Summary),
	}
	if kept.Partial { // they start from what was really there, which may not be what was locked
		u.plan.Moves = lists.Map(last.Moves, report.Move.Reversed)
	}
	u.history, u.done = "Took back the "+kept.Before.Noun(), fmt.Sprintf("%s is as it was before the %s.", record.Name, kept.Before.Noun())
	u.again = fmt.Sprintf("`metalready undo --to %d`", len(record.History)-1)
	return e.proposeUndo(ctx, record, u)
}

func isWholeFolder(kept state.Kept) bool { return !kept.Partial }

func (e *Engine) proposeUndo(ctx context.Context, record *state.Record, u *undoing) (_ *Change, err error) {
	swapsFolder := slices.ContainsFunc(u.route, isWholeFolder)
	if u.now, err = e.Examine(ctx, record, swapsFolder); err != nil {
		return nil, err
	}
	if err := e.checkRoute(ctx, u); err != nil {
		return nil, err
	}
	u.plan.Stack, u.plan.InUseBy = record.Stack, procs.Using(ctx, record.Path)
	u.plan.Packages = packagesOf(u.manifests[len(u.route)-1].Lock)
	if u.plan.Moves == nil {
		u.plan.Moves = u.movesTo(len(u.route) - 1)
	}
	step := Step{Words: []string{"Keep what is replaced, so that this can be undone too"}, Stages: []string{progress.StageRestore}}
	if swapsFolder {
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

// movesTo compares the state in which the plan was made with one of the route's.
func (u *undoing) movesTo(at int) []report.Move {
	return reconcile.Compare(u.manifests[at].Lock, u.now.Sealed, &drift.Drift{}).Moves
}

func keptStateDamaged(evidence string) error {
	return report.NewProblem(report.KeptStateDamaged, "The copy kept for Undo has changed since it was set aside", evidence,
		"Nothing was changed. Take any files of yours from that folder, then free it with `metalready clean`.")
}

// checkRoute makes sure of every kept state on the way, and warns of what is the user's.
func (e *Engine) checkRoute(ctx context.Context, u *undoing) error {
	var byHand []string
	var damage string
	for folder, i := u.now, 0; i < len(u.route); i++ {
		kept := u.route[i]
		if kept.Partial {
			sealed, yours, err := e.checkPatch(ctx, folder, u.now.Record.As(kept), kept)
			if err != nil {
				return err
			}
			u.manifests, byHand, damage = append(u.manifests, sealed), lists.AppendNew(byHand, yours...), kept.Damage
			continue
		}
		then, err := e.checkFolder(ctx, u.now.Record.As(kept), kept)
		if err != nil {
			return err
		}
		if added := folder.AdditionsBeyond(then); added != "" {
			u.warn("Added or changed since then: " + added + ". That is kept, and a second Undo brings it back.")
		}
		folder, u.manifests, damage = then, append(u.manifests, then.Sealed), ""
		if !then.Drift.Healthy() {
			damage = then.Drift.Findings()[0].Title
		}
	}
	if byHand != nil {
		u.warn("Installed by hand, and set aside with it: " + report.Few(byHand) + ". A second Undo brings that back.")
	}
	if damage != "" {
		u.warn("It was not healthy then: " + damage + ".")
	}
	return nil
}

func (u *undoing) warn(warning string) { u.plan.Warnings = append(u.plan.Warnings, warning) }

// checkPatch is for a kept state that holds only the files which its change replaced. It gives
// that state's manifest, and the packages of the user's in the folder that restoring it sets aside.
func (e *Engine) checkPatch(ctx context.Context, folder *home.Examined, then *state.Record, kept state.Kept) (*manifest.Manifest, []string, error) {
	if folder.Drift.Gone {
		return nil, nil, &report.Problem{Finding: folder.Drift.Findings()[0]}
	}
	contents, err := job.Await(ctx, "checking the files kept for Undo", func() string { return drift.Contents(kept.Path) })
	if err != nil {
		return nil, nil, err
	}
	if contents != kept.Faults {
		return nil, nil, keptStateDamaged(kept.Path)
	}
	_, byHand, err := reconcile.Reverse(kept.Path, folder.Env, folder.Sealed)
	if err != nil {
		return nil, nil, err
	}
	sealed, err := e.State.Manifest(then)
	return sealed, lists.Map(byHand, pyenv.Package.String), err
}

// checkFolder is for a kept state that is a whole folder, or the absence of one.
func (e *Engine) checkFolder(ctx context.Context, then *state.Record, kept state.Kept) (*home.Examined, error) {
	seen, err := e.Compare(ctx, then, true)
	if err == nil && seen.Drift.Digest() != kept.Faults {
		return nil, keptStateDamaged(kept.Path + ": " + report.Few(seen.Drift.Lines()))
	}
	return seen, err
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
	j.Sink(progress.Stage{ID: progress.StageRestore, Title: "Put it back as it was"})
	if err := e.restore(ctx, j, u, 0, u.now); err != nil {
		return nil, err
	}
	for at := 1; at < len(u.route); at++ {
		if err := e.restoreNext(ctx, j, u, at); err != nil {
			result := job.Failure(err)
			result.Summary = record.Name + " went only part of the way back, and is whole, as it was after an earlier change. " + u.again + " goes the rest."
			return result, err
		}
	}
	reached := u.route[len(u.route)-1]
	// Only hashes show some damage, and they are worth their time only if there may be some.
	after, err := e.Examine(context.WithoutCancel(ctx), record, reached.Damage != "" || !reached.Partial)
	if err == nil {
		record = after.Record
	}
	result := e.answer(record, report.Pass, u.done).Report
	result.Notes = append(report.DescribeMoves(u.plan.Moves), restart...)
	if err == nil && !after.Drift.Healthy() {
		result.Verdict, result.Findings, result.Next = report.Warn, after.Drift.Findings(), []report.Action{inspect.RepairAction(record.Name)}
	}
	return result, nil
}

func (e *Engine) restoreNext(ctx context.Context, j *job.Job, u *undoing, at int) error {
	seen, err := e.Examine(ctx, u.now.Record, !u.route[at].Partial)
	if err != nil {
		return err
	}
	return e.restore(ctx, j, u, at, seen)
}

// restore swaps the examined state with the route's next one. The whole route is one entry of the history.
func (e *Engine) restore(ctx context.Context, j *job.Job, u *undoing, at int, seen *home.Examined) error {
	kept := u.route[at]
	intent := txn.Intent{Operation: "undo of " + seen.Record.Name, Target: seen.Record.Path, InPlace: kept.Partial}
	if !kept.Partial {
		intent.Restore, intent.Vacate = kept.Path, kept.Path == ""
	}
	record, err := e.current(j, seen.Record)
	if err != nil {
		return err
	}
	if at > 0 {
		record.History = record.History[:len(record.History)-1]
	}
	if at == len(u.route)-1 {
		record.Note(state.Undo, u.history, u.plan.Moves)
	} else {
		record.Note(state.Undo, u.history+", but was stopped on the way", u.movesTo(at))
	}
	return j.Transact(ctx, intent, func(t *txn.Txn) (txn.Effects, error) {
		if kept.Partial {
			patch, _, err := reconcile.Reverse(kept.Path, seen.Env, seen.Sealed)
			if err == nil {
				err = t.Swap(patch)
			}
			if err != nil {
				return txn.Effects{}, err
			}
		}
		record.Enter(kept.State)
		record.Keep(keep(seen, t, state.Undo))
		record.Follow(u.manifests[at])
		effects, err := e.saving(record)
		if kept.Partial {
			effects.Prune, effects.Delete = []string{kept.Path}, []string{filepath.Join(kept.Path, manifest.PatchFile)}
		}
		return effects, err
	})
}
