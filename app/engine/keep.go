package engine

import (
	"context"
	"fmt"
	"slices"

	"metalready/app/state"
	"metalready/installer/resolve"
	"metalready/probes/drift"
	"metalready/probes/model/spec"
	"metalready/probes/pep508"
	"metalready/probes/pyenv"
)

// PlanKeep plans to take what was installed, moved or removed by hand into the spec and the lock.
func (e *Engine) PlanKeep(ctx context.Context, options PackageOptions) (*Change, error) {
	goal, err := e.goalOfEdit(ctx, state.Adoption, options)
	if err != nil {
		return nil, err
	}
	d := goal.Seen.Drift
	if d.Gone || len(d.Damage)+len(d.Corrupt)+len(d.Overlaid) > 0 || slices.ContainsFunc(d.Moved, goal.movesAPin) {
		return e.repairFirst(goal.Seen), nil
	}
	goal.Edit.Lenient, goal.Edit.AdoptConda = true, true
	for _, move := range slices.Concat(d.Moved, d.ByHand) {
		goal.adoptMove(move)
	}
	// What the others need comes along, without being asked for.
	graph := goal.Seen.Graph()
	for _, pkg := range d.Added {
		installed := goal.Seen.Env.Find(pkg.Manager, pkg.Name)
		needs := graph.Closure(installed)
		if !slices.ContainsFunc(graph.NeededBy[installed], func(needer *pyenv.Package) bool { return !needs[needer] }) {
			goal.adopt(pkg)
		}
	}
	goal.History, goal.Title = "Kept what was installed by hand", "Keep what was installed by hand in "+goal.Name
	goal.Done, goal.Unchanged = "MetalReady has noted its exact versions, so Repair and export cover it.", "There is nothing new to keep."
	return e.plan(ctx, *goal)
}

func (goal *Goal) movesAPin(move drift.Move) bool {
	limit, protected := goal.Edit.Spec.Limit(move.Locked.Name)
	return protected && (move.Now == nil || !pep508.Meets(move.Now.Version, limit.Specifier))
}

// adoptMove drops or loosens a request that the user's hand has overruled.
func (goal *Goal) adoptMove(move drift.Move) {
	request := spec.Named(move.Locked.Manager, move.Locked.Name)
	at := slices.IndexFunc(goal.Edit.Spec.Asked, request.Same)
	switch {
	case move.Now == nil:
		goal.Edit.Spec = goal.Edit.Spec.Without(request)
	case move.Now.Manager != move.Locked.Manager:
		if move.Now.Manager == pyenv.Pip {
			goal.Notes = append(goal.Notes, move.Now.String()+" stands in for conda's, so it stays, but Repair and export do not cover it.")
		}
	case move.Now.Direct || at >= 0 && !goal.Edit.Spec.Asked[at].Admits(move.Now):
		goal.adopt(*move.Now)
	}
}

func (goal *Goal) adopt(pkg pyenv.Package) {
	request := spec.Named(pkg.Manager, pkg.Name)
	switch {
	case pkg.Manager == pyenv.Conda && !resolve.Lockable(&pkg):
		goal.Notes = append(goal.Notes, pkg.String()+" is not from conda-forge, so it stays, but Repair and export do not cover it.")
		return
	case pkg.Direct:
		place, editable := pyenv.Origin(goal.Seen.Record.Path, pkg)
		direct, _, err := spec.ParsePip(place, "", editable)
		if err != nil {
			goal.Notes = append(goal.Notes, fmt.Sprintf("%s stays, but Repair and export do not cover it: %v.", pkg, err))
			return
		}
		request = direct
		request.Name = pkg.Name
		goal.Builds = append(goal.Builds, request)
	}
	goal.Edit.Spec, goal.Edit.Changed = goal.Edit.Spec.With(request), append(goal.Edit.Changed, request)
}
