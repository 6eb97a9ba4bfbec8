package engine

import (
	"context"
	"slices"

	"metalready/app/home"
	"metalready/app/state"
	"metalready/installer/resolve"
	"metalready/installer/sources"
	"metalready/installer/stack"
	"metalready/installer/translate"
	"metalready/probes/model/spec"
	"metalready/probes/pep508"
	"metalready/probes/project"
	"metalready/probes/pyenv"
)

// frameworkMove is an `add` that asks for another version of an environment's framework. Its plug-in,
// its Python and its stack may have to move too, so it is planned as a project is.
type frameworkMove struct {
	pins   []spec.Limit
	beside []spec.Request // what else was typed
	words  string
}

// moveIn gives nil if the frameworks that are installed meet the requests.
func moveIn(requests []spec.Request, seen *home.Examined) *frameworkMove {
	move := &frameworkMove{words: wordRequests(requests)}
	for _, request := range requests {
		requirement, _ := pep508.Parse(request.Requirement())
		installed := frameworkVersion(seen.Sealed.Spec, translate.FrameworkOf(request.Name))
		if request.Manager == pyenv.Pip && !request.Direct && installed != "" && !pep508.Meets(installed, requirement.Specifier) {
			move.pins = append(move.pins, spec.Limit{Name: request.Name, Specifier: requirement.Specifier})
		} else {
			move.beside = append(move.beside, request)
		}
	}
	if move.pins == nil {
		return nil
	}
	return move
}

// frameworkVersion gives the version at which a spec protects a framework, or "".
func frameworkVersion(s *spec.Spec, id string) string {
	for _, limit := range s.Protected {
		if id != "" && limit.Exact() && translate.FrameworkOf(limit.Name) == id {
			return sources.NamedIn(limit.Specifier)
		}
	}
	return ""
}

func (e *Engine) planMove(ctx context.Context, edit Goal, move *frameworkMove, options PackageOptions) (*Change, error) {
	chosen := ProjectOptions{SetupOptions: SetupOptions{Name: edit.Name, NoCheck: options.NoCheck, IndexChoices: options.IndexChoices}, move: move}
	if from := edit.Seen.Record.Project; from != nil {
		chosen.Paths, chosen.syncs = from.Paths, true
		return e.PlanProject(ctx, chosen)
	}
	goal, err := e.newGoal(ctx, chosen.SetupOptions)
	if err != nil {
		return nil, err
	}
	if _, err := e.Stacks.Choose(edit.Seen.Record.Stack, goal.Machine); err != nil { // it is no longer offered
		chosen.Stack = edit.Seen.Sealed.Framework
	}
	nothing := &project.Project{Variables: edit.Seen.Sealed.Spec.Variables}
	return e.planFor(ctx, &projectSetup{ProjectOptions: chosen, read: nothing, seen: edit.Seen}, goal)
}

// isBare reports whether there is no project, but only an environment whose framework moves.
func (p *projectSetup) isBare() bool { return p.move != nil && len(p.Paths) == 0 }

func (m *frameworkMove) word(goal *Goal, p *projectSetup) {
	goal.Kind, goal.Why, goal.Details = state.Addition, "", nil
	goal.Title, goal.History = "Move "+goal.Name+" to "+m.words, "Moved to "+m.words
	goal.Done = goal.Name + " has " + m.words + ". It has not been checked since."
	if p.isBare() {
		goal.Check = unlessSkipped(p.NoCheck, "Run the check")
	}
}

// pins gives the versions that the user has chosen, now or earlier.
func (p *projectSetup) pins() []spec.Limit {
	earlier := p.stored().Pins
	if p.KeepFramework != nil { // the later choice counts
		earlier = slices.DeleteFunc(slices.Clone(earlier), func(pin spec.Limit) bool { return stack.KinOf(translate.FrameworkOf(pin.Name)) != nil })
	}
	if p.move == nil {
		return earlier
	}
	return slices.Concat(p.move.pins, slices.DeleteFunc(slices.Clone(earlier), func(old spec.Limit) bool { return p.move.moves(old.Name) }))
}

func (m *frameworkMove) moves(name string) bool {
	return slices.ContainsFunc(m.pins, func(pin spec.Limit) bool { return translate.FrameworkOf(pin.Name) == translate.FrameworkOf(name) })
}

// addBesideMove asks for the rest of what was typed, and no longer for the version that is left behind.
func (p *projectSetup) addBesideMove(input *resolve.Input) {
	if p.move == nil {
		return
	}
	input.Spec = input.Spec.With(p.move.beside...)
	input.Spec.Asked = slices.DeleteFunc(input.Spec.Asked, func(r spec.Request) bool { return p.move.moves(r.Name) })
	input.Changed = slices.DeleteFunc(input.Changed, func(r spec.Request) bool { return slices.ContainsFunc(p.move.beside, r.Same) })
}
