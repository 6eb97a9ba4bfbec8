package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"metalready/app/job"
	"metalready/app/runs/kept"
	"metalready/app/state"
	"metalready/installer/txn"
	"metalready/probes/base/stored"
	"metalready/probes/belongings"
	"metalready/probes/model/manifest"
	"metalready/probes/model/report"
)

// CleanOptions says what to free. With none, all are freed.
type CleanOptions struct{ States, Downloads, Runs bool }

// PlanClean shows what old states, downloads and ended runs cost in disk, and plans to free it.
func (e *Engine) PlanClean(ctx context.Context, options CleanOptions) (*Change, error) {
	e.Tidy()
	d := newDeletion("Free disk space")
	var records []*state.Record
	bases, err := e.State.Bases()
	if err != nil {
		return nil, err
	}
	if options == (CleanOptions{}) {
		options = CleanOptions{States: true, Downloads: true, Runs: true}
	}
	states := options.States
	if states {
		records, _ = e.State.Records() // one that cannot be read keeps its states until it is taken back
		records = slices.DeleteFunc(records, func(r *state.Record) bool { return len(r.Kept)+len(txn.KeptFrom(r.Path)) == 0 })
		for _, record := range records {
			d.addKept(ctx, e, record, record.Path)
			d.touched = append(d.touched, record.Path)
		}
		if d.addKeptBases(ctx, bases); len(d.words) > 0 {
			d.warn("Without the earlier copies, nothing can be undone.")
		}
	}
	if options.Downloads && d.addDownloads(ctx, e) {
		d.warn("Without the downloads, a repair needs the network.")
	}
	if options.Runs {
		d.addEndedRuns(ctx, e)
	}
	if len(d.words) == 0 && d.err == nil {
		return &Change{Report: report.New(report.Pass, "There is nothing to free.")}, nil
	}
	return d.change(ctx, "clean-up", func(j *job.Job) (txn.Effects, error) { return e.forgetKept(j, records, bases, states) })
}

// addKept adds an environment's old states, with any that its record has lost track of. What
// the folder staying holds too is no loss, and is not named.
func (d *deletion) addKept(ctx context.Context, e *Engine, record *state.Record, staying string) {
	add := func(what, path string, sealed *manifest.Manifest) {
		d.addFolder(ctx, what, path, func() (*belongings.Found, error) {
			found, err := belongings.InState(ctx, path, sealed)
			if err == nil && staying != "" {
				found = found.NotIn(staying)
			}
			return found, err
		})
	}
	for _, earlier := range record.Kept {
		if earlier.State.ID != record.State.ID {
			d.addOwn(ctx, "", "", e.State.ManifestPath(earlier.State.ID))
		}
		if earlier.Path != "" {
			sealed, _ := e.State.Manifest(record.As(earlier)) // without it, all counts as the user's
			add(nameOfKept(record, earlier), earlier.Path, sealed)
		}
	}
	for _, path := range txn.KeptFrom(record.Path) {
		if !d.has(path) {
			add("an earlier copy of "+record.Name, path, nil)
		}
	}
}

// nameOfKept goes by the change that made a state, since one undo can set several aside in the same second.
func nameOfKept(record *state.Record, earlier state.Kept) string {
	at := slices.IndexFunc(record.History, func(event report.Event) bool { return event.State == earlier.State.ID })
	if at < 0 || earlier.State.ID == record.State.ID {
		return fmt.Sprintf("%s as it was before the %s of %s", record.Name, earlier.Before.Noun(), earlier.Time.Local().Format(time.DateTime))
	}
	return fmt.Sprintf("%s as it was after entry %d of its history, “%s”", record.Name, at+1, record.History[at].Summary)
}

func (d *deletion) addKeptBases(ctx context.Context, bases *state.Bases) {
	for _, base := range bases.Made {
		for _, path := range base.Kept {
			d.addFolder(ctx, "a Miniforge that was replaced", path, func() (*belongings.Found, error) { return belongings.InBase(ctx, path) })
		}
	}
}

// addEndedRuns adds their output and reports. What they wrote in a project is the user's, and stays.
func (d *deletion) addEndedRuns(ctx context.Context, e *Engine) {
	var files []string
	ended := kept.Store(e.State.Runs()).Ended()
	for _, run := range ended {
		files, d.prune = append(files, run.Files()...), append(d.prune, string(run))
	}
	d.addOwn(ctx, "the output and reports of "+report.Count(len(ended), "run"), e.State.Runs(), files...)
	d.addOwn(ctx, "the scripts that show faults", e.State.Faults(), e.State.FaultScripts()...)
	d.prune = append(d.prune, e.State.Runs(), e.State.Faults())
}

// addDownloads reports whether there are any.
func (d *deletion) addDownloads(ctx context.Context, e *Engine) bool {
	files, caches := e.Store().Contents()
	var doomed []txn.Doomed
	for _, path := range slices.Concat(files, caches) {
		doomed = append(doomed, txn.Doomed{Path: path, Cache: slices.Contains(caches, path)})
	}
	d.add(ctx, "the downloads", e.State.Store(), doomed...)
	d.prune = append(d.prune, e.State.Store())
	return len(doomed) > 0
}

func (e *Engine) forgetKept(_ *job.Job, planned []*state.Record, plannedBases *state.Bases, ofBases bool) (txn.Effects, error) {
	all := txn.Effects{Write: map[string][]byte{}}
	for _, earlier := range planned {
		record, err := e.State.Record(earlier.Name)
		if err != nil || record == nil || !record.SameAs(earlier) {
			return all, cmp.Or(err, error(errPlanStale))
		}
		record.Kept = nil
		if all.Write[e.State.RecordPath(record.Name)], err = record.Encode(); err != nil {
			return all, err
		}
	}
	bases, err := e.State.Bases()
	if err == nil && ofBases && len(bases.Made) > 0 {
		if !bases.SameAs(plannedBases) {
			return all, errPlanStale
		}
		for i := range bases.Made {
			bases.Made[i].Kept = nil
		}
		all.Write[e.State.BasesPath()], err = stored.Encode(bases)
	}
	return all, err
}
