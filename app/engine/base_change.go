package engine

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"metalready/app/inspect"
	"metalready/app/job"
	"metalready/app/state"
	"metalready/installer/miniforge"
	"metalready/installer/txn"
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
		if movable && !slices.Contains(carried, top) {
			carried = append(carried, top)
		}
		return movable
	})
	return rest, carried, nil
}

// ensureBase installs the planned Miniforge if it has to be.
func (e *Engine) ensureBase(ctx context.Context, j *job.Job, plan *basePlan) (miniforge.Base, error) {
	if plan.installer == nil {
		return plan.Base, nil
	}
	j.Sink(progress.Stage{ID: progress.StageMiniforge, Title: "Install Miniforge"})
	bases, err := e.Inspect.State.Bases()
	if err != nil {
		return plan.Base, err
	}
	if plan.rebuilds != present(plan.Prefix) || plan.rebuilds && bases.Ours(plan.Prefix) == nil {
		return plan.Base, errPlanStale
	}
	if filepath.Dir(plan.Prefix) == e.sharedFolder() {
		if err := claimSharedFolder(e.sharedFolder()); err != nil {
			return plan.Base, err
		}
	}
	made, intent := state.Base{Path: plan.Prefix}, txn.Intent{Operation: "installation of Miniforge", Target: plan.Prefix, Carry: "envs"}
	if plan.rebuilds {
		if _, intent.CarryToo, err = yoursInBase(ctx, plan.Prefix); err != nil {
			return plan.Base, err
		}
		made = *bases.Ours(plan.Prefix)
	}
	var base miniforge.Base
	err = j.Transact(ctx, intent, func(t *txn.Txn) (effects txn.Effects, err error) {
		if err := e.Tools.InstallBase(ctx, j, plan.installer, plan.Prefix, t.Scratch()); err != nil {
			return effects, err
		}
		if base, err = e.Tools.Base(ctx, plan.Prefix, plan.installer.Platform); err != nil {
			return effects, fmt.Errorf("the new Miniforge cannot be used: %w", err)
		}
		return e.savingBase(bases, made, t)
	})
	return base, err
}

// savingBase gives the effect that records the Miniforge which a transaction has put in place.
func (e *Engine) savingBase(bases *state.Bases, base state.Base, t *txn.Txn) (txn.Effects, error) {
	if base.ID = txn.MadeBy(base.Path); present(t.Aside()) {
		base.Kept, base.Changed = append(slices.Clone(base.Kept), t.Aside()), time.Now()
	}
	bases.Put(base)
	record, err := stored.Encode(bases)
	return txn.Effects{Write: map[string][]byte{e.Inspect.State.BasesPath(): record}}, err
}

// baseToUndo gives the Miniforge that env names, or the one of that environment if replacing
// it was the last change there.
func (e *Engine) baseToUndo(env string) *state.Base {
	bases, err := e.Inspect.State.Bases()
	target, findErr := e.Inspect.Find(env)
	if err != nil || findErr != nil {
		return nil
	}
	for _, base := range bases.Made {
		record := target.Record
		named := record == nil && inspect.SameFolder(target.Path, base.Path)
		last := record != nil && record.Base == base.Path && base.Changed.After(record.Events()[len(record.Events())-1].Time)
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
		Steps:    []string{"Keep the present one, so that this can be undone too", "Put the earlier one back, with the environments, settings and files of yours"},
		Warnings: []string{"If it was replaced because it was broken, it still is."},
	}
	change := &Change{Report: report.Propose(plan, nil), Ask: true, Stages: []string{progress.StageRestore}, operation: "undo of Miniforge"}
	change.apply = func(ctx context.Context, j *job.Job) (*report.Report, error) {
		bases, err := e.Inspect.State.Bases()
		if err != nil {
			return nil, err
		}
		if now := bases.Ours(base.Path); now == nil || !slices.Equal(now.Kept, base.Kept) {
			return nil, errPlanStale
		}
		_, carried, err := yoursInBase(ctx, base.Path)
		if err != nil {
			return nil, err
		}
		j.Sink(progress.Stage{ID: progress.StageRestore, Title: "Put the earlier state back"})
		intent := txn.Intent{Operation: change.operation, Target: base.Path, Restore: kept, Carry: "envs", CarryToo: carried}
		base.Kept = base.Kept[:len(base.Kept)-1]
		if err := j.Transact(ctx, intent, func(t *txn.Txn) (txn.Effects, error) { return e.savingBase(bases, base, t) }); err != nil {
			return nil, err
		}
		return report.New(report.Pass, "The Miniforge is as it was before."), nil
	}
	return change, nil
}
