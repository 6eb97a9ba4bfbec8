package engine

import (
	"context"
	"path/filepath"
	"time"

	"metalready/app/home"
	"metalready/app/job"
	"metalready/app/state"
	"metalready/installer/reconcile"
	"metalready/installer/tree"
	"metalready/installer/txn"
	"metalready/probes/base/plainfile"
	"metalready/probes/drift"
	"metalready/probes/model/manifest"
	"metalready/probes/model/report"
	"metalready/probes/procs"
)

// commit applies and verifies a revision in one transaction.
func (e *Engine) commit(ctx context.Context, j *job.Job, r *revision) error {
	record := r.saved
	if err := r.plan.Lock.Validate(); err != nil {
		return err
	}
	supply := r.supply()
	supply.Reuses = r.Kind != state.Repair // a decayed block may be shared with every copy
	linker := e.Tools.Linker(ctx, j, supply)
	defer func() { r.note(linker.Notes()...) }()
	site := reconcile.Site{Linker: linker, Sink: j.Sink, Base: r.Base.Prefix}
	if r.Seen != nil {
		site.Before = r.Seen.Sealed
	}
	intent := txn.Intent{Operation: string(r.Kind) + " of " + record.Name, Target: record.Path, InPlace: !r.plan.Fresh}
	return j.Transact(ctx, intent, func(t *txn.Txn) (txn.Effects, error) {
		site.Txn = t
		if err := site.Apply(ctx, r.plan, &r.Manifest); err != nil {
			return txn.Effects{}, err
		}
		if r.trial != nil {
			if err := r.trial(); err != nil {
				return txn.Effects{}, err
			}
		}
		if err := e.verify(ctx, j, r, r.untouchedBy(t.Patch)); err != nil {
			return txn.Effects{}, err
		}
		return e.newState(r, t, record)
	})
}

// newState makes what a transaction built the record's present state.
func (e *Engine) newState(r *revision, t *txn.Txn, record *state.Record) (txn.Effects, error) {
	var superseded []string
	switch {
	case r.amends:
		superseded = []string{t.Aside(), e.State.ManifestPath(record.State.ID)}
	case r.Seen == nil:
		record.Note(r.Kind, r.History, nil)
	default:
		record.Note(r.Kind, r.History, r.plan.Moves)
	}
	record.Enter(state.State{ID: t.ID, History: state.HistoryHead(record.Path)})
	if r.Seen != nil && !r.amends {
		record.Keep(keep(r.Seen, t, r.Kind))
	}
	record.Follow(&r.Manifest)
	record.Base = r.Base.Prefix
	draft := filepath.Join(t.Scratch(), "manifest.json")
	if err := tree.CopyFile(filepath.Join(record.Path, manifest.OwnCopy), draft); err != nil { // the commit flushes it
		return txn.Effects{}, err
	}
	effects, err := e.saving(record)
	effects.Move, effects.Delete = map[string]string{draft: e.State.ManifestPath(t.ID)}, superseded
	return effects, err
}

// saving gives the effect that writes a record.
func (e *Engine) saving(record *state.Record) (txn.Effects, error) {
	data, err := record.Encode()
	return txn.Effects{Write: map[string][]byte{e.State.RecordPath(record.Name): data}}, err
}

// keep describes the state that a transaction has set aside, for Undo.
func keep(seen *home.Examined, t *txn.Txn, kind state.Kind) state.Kept {
	kept := state.Kept{State: seen.Record.State, Before: kind, Time: time.Now(), Faults: seen.Drift.Digest()}
	if plainfile.Present(t.Aside()) {
		kept.Path = t.Aside()
	}
	if t.InPlace {
		kept.Partial, kept.Faults = true, drift.Contents(t.Aside())
		if !seen.Drift.Healthy() {
			kept.Damage = seen.Drift.Findings()[0].Title
		}
	}
	return kept
}

// restartAdvice is for before a change: afterwards a running Python may no longer be found there.
func restartAdvice(ctx context.Context, prefix string) []string {
	var running []string
	for _, process := range procs.Using(ctx, prefix) {
		running = append(running, process.String())
	}
	if running == nil {
		return nil
	}
	return []string{"Restart what is running from it, such as a notebook's kernel, since that still has the old files loaded: " + report.Few(running) + "."}
}
