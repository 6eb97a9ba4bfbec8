package state

import (
	"slices"

	"metalready/probes/model/report"
)

// The kept states form a tree around the present one: each can be restored only from the state
// that replaced it, and restoring one keeps that state in its place.

// Route lists the kept states to restore, in order, to come to a state. It is nil for the
// present state, and for one that is no longer kept.
func (r *Record) Route(stateID string) (route []Kept) {
	for stateID != r.State.ID {
		at := slices.IndexFunc(r.Kept, func(k Kept) bool { return k.State.ID == stateID })
		if at < 0 || len(route) == len(r.Kept) {
			return nil
		}
		kept := r.Kept[at]
		if kept.Path == "" && len(route) > 0 && route[0].Partial {
			return nil // the folder was absent, so there is nothing to put those files into
		}
		route, stateID = slices.Insert(route, 0, kept), kept.From
	}
	return route
}

// UndoRoute is the route that takes the last change back, or nil. An undo may have gone through several states.
func (r *Record) UndoRoute() []Kept {
	if len(r.Kept) == 0 {
		return nil
	}
	if last := len(r.History) - 1; last > 0 && r.History[last].Kind == string(Undo) {
		if route := r.Route(r.History[last-1].State); route != nil {
			return route
		}
	}
	return slices.Clone(r.Kept[len(r.Kept)-1:])
}

// Enter makes a state the present one, and so the outcome of the last change.
func (r *Record) Enter(next State) {
	r.State = next
	r.History[len(r.History)-1].State = next.ID
}

// Keep adds the state that the present one has just replaced, and forgets a kept state that the present one was restored from.
func (r *Record) Keep(replaced Kept) {
	replaced.From = r.State.ID
	r.Kept = append(slices.DeleteFunc(r.Kept, func(k Kept) bool { return k.State.ID == r.State.ID }), replaced)
}

// Events gives the history as reports show it.
func (r *Record) Events() []report.Event {
	events := slices.Clone(r.History)
	for i, event := range events {
		events[i].Number, events[i].CanReturn, events[i].State = i+1, r.Route(event.State) != nil, ""
	}
	return events
}
