package engine

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"metalready/app/home"
	"metalready/app/job"
	"metalready/app/state"
	"metalready/installer/txn"
	"metalready/probes/base/lists"
	"metalready/probes/base/plainfile"
	"metalready/probes/base/progress"
	"metalready/probes/base/stored"
	"metalready/probes/belongings"
	"metalready/probes/model/report"
	"metalready/probes/procs"
)

// takeStock words what becomes of the user's things when a Miniforge is installed again.
func (p *basePlan) takeStock(ctx context.Context) error {
	found, carried, err := yoursInBase(ctx, p.Prefix)
	if err != nil {
		return err
	}
	if len(carried) > 0 {
		p.warnings = append(p.warnings, "Yours in Miniforge, and moved into the new one: "+strings.Join(carried, ", ")+".")
	}
	if things := found.Things(); len(things) > 0 {
		p.warnings = append(p.warnings, fmt.Sprintf("Yours in Miniforge, and left in the old one, since they may be what broke it: %s. "+
			"The old one is kept, and `metalready undo --env %s` brings it back.", report.NameAll(things), p.Prefix))
	}
	return nil
}

// yoursInBase gives the user's settings, files and folders at the top of a Miniforge, which can
// move to another, and apart from those what they have among its packages.
func yoursInBase(ctx context.Context, base string) (rest *belongings.Found, carried []string, err error) {
	if rest, err = belongings.InBase(ctx, base, filepath.Join(base, "envs")); err != nil {
		return nil, nil, err
	}
	rest.Files = slices.DeleteFunc(rest.Files, func(name string) bool {
		top, _, _ := strings.Cut(name, "/")
		movable := !belongings.IsPackageFolder(top)
		if movable {
			carried = lists.AppendNew(carried, top)
		}
		return movable
	})
	return rest, carried, nil
}

// installBase is the step that installs the planned Miniforge, if it has to be.
func (e *Engine) installBase(plan *basePlan) Step {
	step := Step{Words: []string{plan.step}}
	if plan.installer != nil {
		step.Stages = []string{progress.StageMiniforge}
		step.work = func(ctx context.Context, j *job.Job) error { return e.makeBase(ctx, j, plan) }
	}
	return step
}

func (e *Engine) makeBase(ctx context.Context, j *job.Job, plan *basePlan) error {
	j.Sink(progress.Stage{ID: progress.StageMiniforge, Title: "Install Miniforge"})
	bases, err := e.State.Bases()
	if err != nil {
		return err
	}
	if plan.rebuilds != plainfile.Present(plan.Prefix) || plan.rebuilds && bases.Ours(plan.Prefix) == nil {
		return errPlanStale
	}
	if filepath.Dir(plan.Prefix) == e.sharedFolder() {
		if err := claimSharedFolder(e.sharedFolder()); err != nil {
			return err
		}
	}
	made, intent := state.Base{Path: plan.Prefix}, txn.Intent{Operation: "installation of Miniforge", Target: plan.Prefix, Carry: "envs"}
	if plan.rebuilds {
		if _, intent.CarryToo, err = yoursInBase(ctx, plan.Prefix); err != nil {
			return err
		}
		made = *bases.Ours(plan.Prefix)
	}
	return j.Transact(ctx, intent, func(t *txn.Txn) (effects txn.Effects, err error) {
		if err := e.Tools.InstallBase(ctx, j, plan.installer, plan.Prefix, t.Scratch()); err != nil {
			return effects, err
		}
		base, err := e.Tools.Base(ctx, plan.Prefix, plan.installer.Platform)
		if err != nil {
			return effects, fmt.Errorf("the new Miniforge cannot be used: %w", err)
		}
		plan.Base = base
		return e.savingBase(bases, made, t)
	})
}

// savingBase gives the effect that records the Miniforge which a transaction has put in place.
func (e *Engine) savingBase(bases *state.Bases, base state.Base, t *txn.Txn) (txn.Effects, error) {
	if base.ID = txn.MadeBy(base.Path); plainfile.Present(t.Aside()) {
		base.Kept, base.Changed = append(slices.Clone(base.Kept), t.Aside()), time.Now()
	}
	bases.Put(base)
	record, err := stored.Encode(bases)
	return txn.Effects{Write: map[string][]byte{e.State.BasesPath(): record}}, err
}

// baseToUndo gives the Miniforge that env names, or the one of that environment if replacing
// it was the last change there.
func (e *Engine) baseToUndo(env string) *state.Base {
	bases, err := e.State.Bases()
	target, findErr := e.Find(env)
	if err != nil || findErr != nil {
		return nil
	}
	for _, base := range bases.Made {
		record := target.Record
		named := record == nil && home.SameFolder(target.Path, base.Path)
		last := record != nil && record.Base == base.Path && base.Changed.After(record.History[len(record.History)-1].Time)
		if (named || last) && len(base.Kept) > 0 && bases.Ours(base.Path) != nil {
			return &base
		}
	}
	return nil
}

func (e *Engine) planUndoOfBase(ctx context.Context, base state.Base) (*Change, error) {
	kept := base.Kept[len(base.Kept)-1]
	if txn.MadeBy(kept) == "" {
		return nil, keptStateDamaged(kept)
	}
	plan := &report.Plan{
		Title: "Undo the last change of the Miniforge in " + base.Path, InUseBy: procs.Using(ctx, base.Path),
		Warnings: []string{"If it was replaced because it was broken, it still is."},
	}
	step := Step{
		Words:  []string{"Keep the present one, so that this can be undone too", "Put the earlier one back, with the environments, settings and files of yours"},
		Stages: []string{progress.StageRestore},
		work:   func(ctx context.Context, j *job.Job) error { return e.undoBase(ctx, j, base) },
	}
	return propose(undoOfBase, report.Propose(plan, nil), []Step{step}, passing("The Miniforge is as it was before.")), nil
}

const undoOfBase = "undo of Miniforge"

func (e *Engine) undoBase(ctx context.Context, j *job.Job, base state.Base) error {
	bases, err := e.State.Bases()
	if err != nil {
		return err
	}
	if now := bases.Ours(base.Path); now == nil || !slices.Equal(now.Kept, base.Kept) {
		return errPlanStale
	}
	_, carried, err := yoursInBase(ctx, base.Path)
	if err != nil {
		return err
	}
	j.Sink(progress.Stage{ID: progress.StageRestore, Title: "Put it back as it was"})
	last := len(base.Kept) - 1
	intent := txn.Intent{Operation: undoOfBase, Target: base.Path, Restore: base.Kept[last], Carry: "envs", CarryToo: carried}
	base.Kept = base.Kept[:last]
	return j.Transact(ctx, intent, func(t *txn.Txn) (txn.Effects, error) { return e.savingBase(bases, base, t) })
}
