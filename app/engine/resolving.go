package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"metalready/app/job"
	"metalready/app/state"
	"metalready/installer/resolve"
	"metalready/probes/base/lists"
	"metalready/probes/base/progress"
	"metalready/probes/model/report"
	"metalready/probes/model/spec"
)

// resolving runs work that plans with the resolver. It changes no environment, so it takes no turn.
func (e *Engine) resolving(ctx context.Context, work func(*job.Job) error) error {
	_, err := e.Hold(progress.From(ctx), func(j *job.Job) error {
		if err := j.UseStore(ctx, "search for packages"); err != nil {
			return err
		}
		j.Sink(progress.Stage{ID: progress.StageResolve, Title: "Work out the change"})
		return work(j)
	})
	return err
}

// jobResolver is the resolver that one job uses for a revision.
type jobResolver struct {
	Resolver
	job *job.Job
}

// resolverOf gives the same one throughout a job, so that no page is fetched twice.
func (e *Engine) resolverOf(ctx context.Context, j *job.Job, r *revision) Resolver {
	if r.resolver.job != j {
		r.resolver = jobResolver{e.Tools.Resolver(ctx, j, r.supply()), j}
	}
	return r.resolver.Resolver
}

// resolveEdit aims at the lock that meets an edited spec.
func (e *Engine) resolveEdit(ctx context.Context, j *job.Job, r *revision) error {
	input := r.Edit.Input
	if r.Edit.List != nil {
		if err := e.translateInto(ctx, j, r, &input); err != nil {
			return err
		}
	}
	if !r.Edit.Lenient {
		return e.resolveSpec(ctx, j, r, input)
	}
	left, err := e.resolveMost(ctx, j, r, input)
	if r.Kind == state.Addition && err == nil {
		return r.addsTheRest(input.Changed, left)
	}
	for _, conflict := range left {
		r.note(conflict.Name + " stays as you installed it, but Repair and export do not cover it. " + conflict.Finding().Title + ".")
	}
	return err
}

// addsTheRest words an addition without the requests that are left out. It is refused if those are all.
func (r *revision) addsTheRest(requests []spec.Request, left resolve.Conflicts) error {
	if len(left) == 0 {
		return nil
	}
	for _, conflict := range left {
		finding := conflict.Finding()
		finding.Severity = report.Warn
		r.Caveats = append(r.Caveats, finding)
		requests = slices.DeleteFunc(slices.Clone(requests), func(request spec.Request) bool { return request.Name == conflict.Name })
	}
	if len(requests) == 0 {
		return left
	}
	r.describeAddition(wordRequests(requests))
	return nil
}

// resolveSpec aims at the lock that meets input's spec. Its error may be resolve.Conflicts.
func (e *Engine) resolveSpec(ctx context.Context, j *job.Job, r *revision, input resolve.Input) error {
	defer job.Busy(progress.With(ctx, j.Sink), describeSearch(input))()
	input.Spec.Sources = r.sources
	result, err := e.resolverOf(ctx, j, r).Resolve(ctx, input)
	if err = cmp.Or(context.Cause(ctx), err); err != nil {
		return err
	}
	wanted := result.Spec
	input.Spec = result.Spec
	if r.translated != nil {
		wanted, input = r.settle(input, result)
	}
	r.input, r.Manifest.Spec, r.heldBack = &input, &wanted, result.HeldBack
	r.sources = wanted.Sources
	r.note(result.Notes...)
	r.aim(result.Lock)
	return nil
}

// resolveMost is resolveSpec without the changed requests that cannot be met. It gives their conflicts.
func (e *Engine) resolveMost(ctx context.Context, j *job.Job, r *revision, input resolve.Input) (left resolve.Conflicts, err error) {
	for {
		err := e.resolveSpec(ctx, j, r, input)
		conflicts, _ := errors.AsType[resolve.Conflicts](err)
		blamed := func(request spec.Request) bool {
			return slices.ContainsFunc(conflicts, func(c resolve.Conflict) bool { return c.Name != "" && c.Name == request.Name })
		}
		if !slices.ContainsFunc(input.Changed, blamed) {
			return left, err
		}
		left = append(left, conflicts...)
		input.Changed = slices.DeleteFunc(slices.Clone(input.Changed), blamed)
		input.Spec.Asked = slices.DeleteFunc(slices.Clone(input.Spec.Asked), blamed)
	}
}

func describeSearch(input resolve.Input) string {
	if wanted := slices.Concat(input.Changed, input.Upgrade); len(wanted) > 0 {
		return "asking the index about " + wordRequests(wanted)
	}
	return "finding versions that fit"
}

func wordRequests(requests []spec.Request) string {
	return report.Few(lists.Map(requests, spec.Request.String))
}
