package engine

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"metalready/app/job"
	"metalready/app/state"
	"metalready/installer/handoff"
	"metalready/installer/pack"
	"metalready/installer/txn"
	"metalready/probes/drift"
	"metalready/probes/model/manifest"
	"metalready/probes/model/report"
)

// planSetupAgain handles a name that is already ours. The environment keeps its own lock,
// so newer built-in pins change nothing.
func (e *Engine) planSetupAgain(ctx context.Context, record *state.Record, noCheck bool, from *pack.Pack) (*Change, error) {
	seen, err := e.Examine(ctx, record, false)
	if err != nil {
		return nil, err
	}
	if !seen.Drift.Healthy() {
		return e.planRepairOf(ctx, record, noCheck, from)
	}
	r := &revision{Goal: Goal{Seen: seen}, record: record}
	r.Done, r.Check = record.Name+" is already set up.", unlessSkipped(noCheck, "Run the check")
	makeDefault := Step{Words: []string{"Keep it as it is, and download nothing"}, work: func(_ context.Context, j *job.Job) (err error) {
		// Any change since the plan is welcome, and must not be written over.
		now, _ := e.OwnRecord(record.Name)
		if r.saved, err = e.current(j, cmp.Or(now, record)); err != nil {
			return err
		}
		r.saved.SetUp = time.Now()
		return j.Save(r.saved)
	}}
	plan := &report.Plan{Title: record.Name + " is already set up", Stack: record.Stack, Device: seen.Sealed.Device, Packages: packagesOf(seen.Sealed.Lock)}
	return e.checkOnly(r, report.Propose(plan, e.Describe(record)), makeDefault), nil
}

// checkOnly is a change that leaves an environment's files alone, and so asks nothing.
func (e *Engine) checkOnly(r *revision, result *report.Report, first Step) *Change {
	change := propose("check of "+r.record.Name, result, []Step{first, e.register(r), e.check(r)}, func(j *job.Job, err error) (*report.Report, error) {
		return e.outcome(j, r, result.Plan, err)
	})
	change.Ask = false
	return change
}

// adoptable gives a record for an environment that the app made and has lost track of. Its
// marker and one copy of its manifest are enough, whatever state the rest is in.
func (e *Engine) adoptable(path, base string) *state.Record {
	name, id := filepath.Base(path), txn.MadeBy(path)
	if state.CheckName(id) != nil {
		return nil
	}
	record := &state.Record{
		Name: name, Path: path, Base: base, Adopted: true, SetUp: time.Now(),
		Kernel: handoff.KernelFolder(e.System, e.UserHome, name), State: state.State{ID: id, History: state.HistoryHead(path)},
	}
	sealed, err := e.State.Manifest(record)
	if err != nil {
		return nil
	}
	record.Follow(sealed)
	record.History = []report.Event{{Time: record.SetUp, Kind: string(state.Setup), Summary: "Taken back, after its record was lost"}}
	record.Kept = keptBefore(path, id)
	record.TraceStates()
	return record
}

// keptBefore finds the states that led to the present one. Each is named after the change that
// replaced it, and holds the marker of the change before.
func keptBefore(path, id string) (chain []state.Kept) {
	for all := txn.KeptFrom(path); len(chain) < len(all); {
		at := slices.IndexFunc(all, func(kept string) bool { return strings.HasSuffix(kept, "-"+id) })
		if at < 0 {
			break
		}
		patch, err := os.Stat(filepath.Join(all[at], manifest.PatchFile))
		if id = txn.MadeBy(all[at]); err != nil || state.CheckName(id) != nil {
			break
		}
		kept := state.Kept{State: state.State{ID: id, History: state.HistoryHead(path)}, Path: all[at], Before: state.Unknown, Time: patch.ModTime(), Partial: true, Faults: drift.Contents(all[at])}
		chain = slices.Insert(chain, 0, kept)
	}
	return chain
}
