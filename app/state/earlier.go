package state

import (
	"strings"

	"metalready/installer/stack"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/manifest"
	"metalready/probes/model/report"
	"metalready/probes/model/spec"
	"metalready/probes/workload"
)

// What earlier releases stored is brought up to date here, as it is read, so that no other code
// meets it. Two readers cannot wait until then, and are in files of this name beside their types:
// that of a journal in installer/txn, and that of a spec's indexes in probes/model/spec.

func upgradeRecord(r *Record) {
	if len(r.History) == 0 {
		inventHistory(r)
	}
	if r.History[len(r.History)-1].State == "" {
		r.TraceStates()
	}
}

const ofEarlierRelease = "An earlier MetalReady's "

// TraceStates works out which state each change left, and which state replaced each kept one, in
// a record that does not say. It goes back through the history: every change added a kept state,
// and every undo swapped the last one with the present state.
func (r *Record) TraceStates() {
	type standing struct {
		state string
		kept  int // its index, or -1 for one that an undo has since restored
	}
	var stack []standing
	for i, kept := range r.Kept {
		stack = append(stack, standing{kept.State.ID, i})
	}
	present := r.State.ID
	for event := len(r.History) - 1; ; event-- {
		isSwap := false
		if event >= 0 {
			r.History[event].State = present
			isSwap = r.History[event].Kind == string(Undo) && !strings.HasPrefix(r.History[event].Summary, ofEarlierRelease)
		}
		if len(stack) == 0 {
			return
		}
		top := stack[len(stack)-1]
		if top.kept >= 0 {
			r.Kept[top.kept].From = present
		}
		stack = stack[:len(stack)-1]
		if isSwap {
			stack = append(stack, standing{present, -1})
		}
		present = top.state
	}
}

// inventHistory gives a record of format 1 the history that its kept states show.
func inventHistory(r *Record) {
	r.History = []report.Event{{Time: r.SetUp, Kind: string(Setup), Summary: "Set up " + r.Stack}}
	for _, kept := range r.Kept {
		r.History = append(r.History, report.Event{Time: kept.Time, Kind: string(kept.Before), Summary: ofEarlierRelease + string(kept.Before)})
	}
}

// upgradeManifest numbers the first guard, and gives a manifest of format 1 its spec.
func upgradeManifest(m *manifest.Manifest) error {
	if m.Guard && m.GuardEdition == 0 {
		m.GuardEdition = 1
	}
	if m.Spec != nil {
		return nil
	}
	stacks, err := stack.Load()
	if err != nil {
		return err
	}
	framework, err := workload.LoadFramework(m.Framework)
	if err != nil {
		return err
	}
	m.Spec = SpecOfBareLock(m.Lock, stacks, framework)
	return nil
}

// SpecOfBareLock gives the spec of a lock that was stored or exported without one.
func SpecOfBareLock(lock *lockfile.Lock, stacks stack.Catalogue, framework *workload.Framework) *spec.Spec {
	wanted := stacks.SpecOf(lock, framework)
	for _, line := range lock.Added {
		if request, _, err := spec.ParsePip(line, "", false); err == nil {
			wanted = wanted.With(request)
		}
	}
	return &wanted
}
