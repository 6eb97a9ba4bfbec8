package engine

import (
	"context"
	"errors"
	"slices"
	"sync"

	"metalready/app/job"
	"metalready/app/state"
	"metalready/installer/miniforge"
	"metalready/installer/reconcile"
	"metalready/installer/resolve"
	"metalready/installer/sources"
	"metalready/probes/base/plainfile"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/report"
	"metalready/probes/model/spec"
	"metalready/probes/network"
	"metalready/probes/proof"
)

// revision is a goal on its way to being a state of an environment.
type revision struct {
	Goal
	record *state.Record // as it was when the plan was made
	plan   reconcile.Plan

	sources []spec.Source // a project's own, with their logins
	// input gave the lock. It is resolved again once sources have been built, since only
	// that shows all that they need.
	input      *resolve.Input
	translated *translated // set where the lock comes from a project's lines
	heldBack   []report.Finding
	resolver   jobResolver
	builder    Builder // nil for the real one

	// amends says that it only completes the change that was just committed, and so keeps nothing for Undo.
	amends bool
	trial  func() error // if set, may take the change back before it is committed

	// These are filled in as it is applied.
	saved     *state.Record
	made      bool             // only the check is left
	conflicts []report.Finding // that remain
	proof     *proof.Proof     // of its project, if that has been made
	checked   *report.Report
}

// plan is the one planner: it works out a goal's lock, and the steps that lead there.
func (e *Engine) plan(ctx context.Context, goal Goal) (*Change, error) {
	switch {
	case goal.Base != nil:
	case goal.Seen != nil:
		goal.Base = &basePlan{Base: miniforge.At(goal.Seen.Record.Base)}
	default:
		return e.planWithBase(ctx, goal)
	}
	r := e.revise(ctx, goal)
	if r.Seen == nil && !r.Elsewhere {
		if err := e.requireFreeName(r.Name, r.record.Path); err != nil {
			return nil, err
		}
	}
	if r.Lock != nil {
		r.aim(r.Lock)
		return e.proposal(ctx, r)
	}
	if r.Seen != nil && !plainfile.Present(r.Base.Python()) {
		return nil, &report.Problem{Finding: brokenBase(r.record)}
	}
	unagreed, err := r.settleSources()
	if err != nil {
		return nil, err
	} else if len(unagreed) > 0 {
		return e.askToContact(goal, unagreed), nil
	}
	return e.resolveAndPropose(ctx, r)
}

func (e *Engine) revise(ctx context.Context, goal Goal) *revision {
	r := &revision{Goal: goal}
	if r.Pip == nil {
		r.Pip = sync.OnceValues(func() (network.PipSettings, error) { return e.Tools.Pip(ctx, r.Base.Base) })
	}
	if r.Seen != nil {
		r.record, r.sources = r.Seen.Record, withLogins(r.Seen.Sealed.Spec)
	} else {
		r.record = e.newRecord(r.Name, r.Base)
	}
	if r.Export != nil {
		r.sources = r.Export.Spec.Sources
	}
	return r
}

func (e *Engine) resolveAndPropose(ctx context.Context, r *revision) (*Change, error) {
	err := e.resolving(ctx, func(j *job.Job) error {
		if r.Project != nil {
			return r.Project.resolve(ctx, e, j, r)
		}
		return e.resolveEdit(ctx, j, r)
	})
	r.resolver = jobResolver{} // its pages are large, and the plan may wait for long
	conflicts, unmet := errors.AsType[resolve.Conflicts](err)
	switch {
	case unmet && r.Project != nil:
		return nil, &report.Problem{Finding: conflicts[0].Finding()}
	case unmet:
		return e.refuse(r.record, slices.Concat(r.Edit.Obstacles, findingsOf(conflicts))...), nil
	case err != nil:
		return nil, err
	}
	if r.Edit != nil {
		if obstacles := slices.Concat(r.Edit.Obstacles, r.judgeLeaving()); len(obstacles) > 0 {
			return e.refuse(r.record, obstacles...), nil
		}
	}
	if r.changesNothing() {
		return e.nothingToDo(r), nil
	}
	return e.proposal(ctx, r)
}

// aim plans the way to a lock.
func (r *revision) aim(lock *lockfile.Lock) {
	if r.Seen == nil {
		r.plan, r.record.Stack = reconcile.Fresh(lock), lock.Stack
		return
	}
	r.plan = reconcile.Compare(lock, r.Seen.Sealed, r.Seen.Drift, r.Unwanted...)
	r.plan.DropBytecode = r.DropBytecode
}

func (r *revision) supply() Supply {
	project := sources.Project{Sources: spec.InUse(r.sources), Public: r.mayBePublic}
	return Supply{Base: r.Base.Base, Pip: r.Pip, Project: project, Elsewhere: r.Elsewhere}
}

func (w *Words) note(notes ...string) {
	for _, note := range notes {
		if !slices.Contains(w.Notes, note) {
			w.Notes = append(w.Notes, note)
		}
	}
}
