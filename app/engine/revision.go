package engine

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"metalready/app/inspect"
	"metalready/app/job"
	"metalready/app/state"
	"metalready/installer/miniforge"
	"metalready/installer/reconcile"
	"metalready/installer/resolve"
	"metalready/installer/sources"
	"metalready/installer/txn"
	"metalready/probes/base/progress"
	"metalready/probes/base/stored"
	"metalready/probes/drift"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/manifest"
	"metalready/probes/model/report"
	"metalready/probes/model/spec"
	"metalready/probes/network"
	"metalready/probes/procs"
	"metalready/probes/pyenv"
)

// revision is a planned new state of an environment. Setup, repair and every change of packages is one.
type revision struct {
	kind    state.Kind
	summary string // for the history
	record  *state.Record
	seen    *inspect.Examined // nil for a new environment
	base    *basePlan
	pip     func() (network.PipSettings, error) // may be nil; see Supply
	next    manifest.Manifest                   // its packages are filled in when it is applied
	plan    reconcile.Plan

	sources []spec.Source // a project's own, with their logins
	typed   bool          // the user has named packages, which may be any that their own index has

	// input gave the lock. It is resolved again once sources have been built, since only
	// that shows all that they need.
	input    *resolve.Input
	builds   []spec.Request  // direct requests to build
	unwanted []pyenv.Package // installed by hand, and to go
	// translated is set where the change comes from a project's lines.
	translated *translated
	elsewhere  bool // it is for a recorded machine
	imports    importPolicy
	heldBack   []report.Finding
	conflicts  []report.Finding // that remain once it is made
	notes      []string
}

// importPolicy says what becomes of a change whose packages cannot be imported.
type importPolicy int

const (
	importOrTakeBack importPolicy = iota
	importOrWarn
	importNothing
)

// revise starts a revision of an examined environment, with everything as it is.
func revise(kind state.Kind, seen *inspect.Examined) *revision {
	r := &revision{kind: kind, record: seen.Record, seen: seen, next: *seen.Sealed, base: &basePlan{Base: miniforge.At(seen.Record.Base)}}
	r.next.Header = stored.Current()
	r.sources = withLogins(seen.Sealed.Spec)
	return r
}

func (r *revision) supply() Supply {
	project := sources.Project{Sources: spec.InUse(r.sources), Public: r.mayBePublic}
	return Supply{Base: r.base.Base, Pip: r.pip, Project: project, Elsewhere: r.elsewhere}
}

// resolving runs work that plans with the resolver. It changes no environment, so it takes no turn.
func (e *Engine) resolving(ctx context.Context, sink progress.Sink, work func(*job.Job) error) error {
	_, err := e.Inspect.Hold(job.SinkFor(ctx, sink), func(j *job.Job) error {
		if err := j.UseStore(ctx, "search for packages"); err != nil {
			return err
		}
		j.Sink(progress.Stage{ID: progress.StageResolve, Title: "Work out the change"})
		return work(j)
	})
	return err
}

func (r *revision) note(notes ...string) {
	for _, note := range notes {
		if !slices.Contains(r.notes, note) {
			r.notes = append(r.notes, note)
		}
	}
}

// aim plans the way to a lock.
func (r *revision) aim(lock *lockfile.Lock) {
	if r.seen == nil {
		r.plan = reconcile.Fresh(lock)
		return
	}
	dropBytecode := r.plan.DropBytecode
	r.plan = reconcile.Compare(lock, r.seen.Sealed, r.seen.Drift, r.unwanted...)
	r.plan.DropBytecode = dropBytecode
}

// resolveSpec aims at the lock that meets input's spec. Its error may be resolve.Conflicts.
func (e *Engine) resolveSpec(ctx context.Context, j *job.Job, r *revision, input resolve.Input) error {
	defer job.Busy(progress.With(ctx, j.Sink), describeSearch(input))()
	input.Spec.Sources = r.sources
	result, err := e.Tools.Resolver(ctx, j, r.supply()).Resolve(ctx, input)
	if err = cmp.Or(context.Cause(ctx), err); err != nil {
		return err
	}
	wanted := result.Spec
	input.Spec = result.Spec
	if r.translated != nil {
		wanted, input = r.translated.settle(input, result)
	}
	r.input, r.next.Spec, r.heldBack = &input, &wanted, result.HeldBack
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

// commit applies and verifies a revision in one transaction, and gives the new record.
func (e *Engine) commit(ctx context.Context, j *job.Job, r *revision) (record *state.Record, err error) {
	if record = r.record; r.seen != nil {
		if record, err = e.current(j, r.record); err != nil {
			return nil, err
		}
		if pyenv.Fingerprint(record.Path) != r.seen.Fingerprint {
			return nil, errPlanStale // pip or conda has been at work since
		}
		if len(r.plan.Remove) > 0 || r.next.Edition() != r.seen.Sealed.Edition() || r.kind == state.Repair {
			r.notes = append(r.notes, restartAdvice(ctx, record.Path)...)
		}
	}
	if r.base.Base, err = e.ensureBase(ctx, j, r.base); err != nil {
		return nil, err
	}
	r.base.installer = nil
	if err := e.buildSources(ctx, j, r); err != nil {
		return nil, err
	}
	if err := r.plan.Lock.Validate(); err != nil {
		return nil, err
	}
	supply := r.supply()
	if r.plan.Fresh {
		supply.Donor = e.donorFor(r.plan.Lock)
	}
	linker := e.Tools.Linker(ctx, j, supply)
	defer func() { r.note(linker.Notes()...) }()
	site := reconcile.Site{Linker: linker, Sink: j.Sink, Base: r.base.Prefix}
	if r.seen != nil {
		site.Before = r.seen.Sealed
	}
	intent := txn.Intent{Operation: string(r.kind) + " of " + record.Name, Target: record.Path, InPlace: !r.plan.Fresh}
	return record, j.Transact(ctx, intent, func(t *txn.Txn) (txn.Effects, error) {
		site.Txn = t
		if err := site.Apply(ctx, r.plan, &r.next); err != nil {
			return txn.Effects{}, err
		}
		if err := e.verify(ctx, j, r); err != nil {
			return txn.Effects{}, err
		}
		return e.newState(r, t, record)
	})
}

// newState makes what a transaction built the record's present state.
func (e *Engine) newState(r *revision, t *txn.Txn, record *state.Record) (txn.Effects, error) {
	if r.seen == nil {
		record.Note(r.kind, r.summary, nil)
	} else {
		record.Note(r.kind, r.summary, r.plan.Moves)
		record.Kept = append(record.Kept, keep(r.seen, t, r.kind))
	}
	record.Follow(&r.next)
	record.Base, record.State = r.base.Prefix, state.State{ID: t.ID, History: state.HistoryHead(record.Path)}
	sealed, err := os.ReadFile(filepath.Join(record.Path, manifest.OwnCopy))
	if err != nil {
		return txn.Effects{}, err
	}
	draft := filepath.Join(t.Scratch(), "manifest.json")
	if err := stored.WriteBytes(draft, sealed); err != nil {
		return txn.Effects{}, err
	}
	effects, err := e.saving(record)
	effects.Move = map[string]string{draft: e.Inspect.State.ManifestPath(t.ID)}
	return effects, err
}

// saving gives the effect that writes a record.
func (e *Engine) saving(record *state.Record) (txn.Effects, error) {
	data, err := record.Encode()
	return txn.Effects{Write: map[string][]byte{e.Inspect.State.RecordPath(record.Name): data}}, err
}

// keep describes the state that a transaction has set aside, for Undo.
func keep(seen *inspect.Examined, t *txn.Txn, kind state.Kind) state.Kept {
	kept := state.Kept{State: seen.Record.State, Before: kind, Time: time.Now(), Faults: seen.Drift.Digest()}
	if present(t.Aside()) {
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
