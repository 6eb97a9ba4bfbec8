package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"metalready/app/state"
	"metalready/probes/model/report"
	"metalready/probes/model/spec"
	"metalready/probes/pyenv"
)

// UninstallOptions says what to take out.
type UninstallOptions struct {
	PackageOptions
	Names []string
	Conda bool // only conda's packages of those names
}

// PlanUninstall plans to take packages out, with whatever only they needed.
func (e *Engine) PlanUninstall(ctx context.Context, options UninstallOptions) (*Change, error) {
	goal, err := e.goalOfEdit(ctx, state.Uninstall, options.PackageOptions)
	if err != nil {
		return nil, err
	}
	if !goal.Seen.Drift.Healthy() {
		return e.repairFirst(goal.Seen), nil
	}
	for _, name := range options.Names {
		requests := goal.named(name, options.Conda)
		if requests == nil {
			goal.Edit.Obstacles = append(goal.Edit.Obstacles, notInstalled(name))
		}
		for _, request := range requests {
			owner := goal.Seen.Env.Find(request.Manager, request.Name)
			if owner != nil {
				owner = goal.Seen.Env.Owner(owner)
			}
			switch {
			case slices.ContainsFunc(goal.Edit.Spec.Asked, request.Same):
				goal.Edit.Unasked = append(goal.Edit.Unasked, request)
			case goal.Seen.Sealed.Lock.Find(owner.Manager, owner.Name) == nil && slices.ContainsFunc(goal.Seen.Drift.Added, func(p pyenv.Package) bool { return p.Metadata == owner.Metadata }):
				goal.Unwanted = append(goal.Unwanted, *owner)
			default:
				goal.Edit.MustGo = append(goal.Edit.MustGo, request) // it goes only if the rest take it along
			}
		}
	}
	names := strings.Join(options.Names, ", ")
	goal.Edit.Spec = goal.Edit.Spec.Without(goal.Edit.Unasked...)
	goal.History, goal.Title, goal.Done = "Uninstalled "+names, "Uninstall "+names+" from "+goal.Name, "Uninstalled "+names+"."
	return e.plan(ctx, *goal)
}

// judgeLeaving gives an obstacle for each package that has to go and does not, and notes those that may stay.
func (r *revision) judgeLeaving() (obstacles []report.Finding) {
	for _, request := range r.Edit.MustGo {
		if reason := r.whyItStays(request); reason != "" {
			obstacles = append(obstacles, report.Broken(report.PackageProtected, request.Name+" cannot be uninstalled", reason,
				"Uninstall what needs it first. What Python and the framework need goes only with `metalready remove`."))
		}
	}
	for _, request := range r.Edit.Unasked {
		if reason := r.whyItStays(request); reason != "" {
			r.note(fmt.Sprintf("%s is no longer asked for, but stays: %s.", request.Name, reason))
			r.Done = "The environment no longer asks for " + request.Name + "."
		}
	}
	return obstacles
}

// whyItStays gives "" for a package that the plan removes.
func (r *revision) whyItStays(request spec.Request) string {
	pkg := r.Seen.Env.Find(request.Manager, request.Name)
	leaves := func(p *pyenv.Package) bool {
		return r.plan.Lock.Find(p.Manager, p.Name) == nil && slices.ContainsFunc(r.plan.Remove, func(gone pyenv.Package) bool { return gone.Metadata == p.Metadata })
	}
	if pkg == nil || leaves(r.Seen.Env.Owner(pkg)) {
		return ""
	}
	var needers []string
	for _, needer := range r.Seen.Graph().NeededBy[r.Seen.Env.Owner(pkg)] {
		if !leaves(needer) {
			needers = append(needers, needer.Name)
		}
	}
	switch slices.Sort(needers); {
	case slices.ContainsFunc(r.Edit.Spec.Stack, func(r spec.Request) bool { return r.Name == request.Name }):
		return "it was set up with the framework"
	case needers == nil:
		return "another package uses it"
	}
	return "it is needed by " + report.Few(needers)
}
