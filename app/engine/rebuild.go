package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"metalready/app/state"
	"metalready/installer/build"
	"metalready/installer/miniforge"
	"metalready/installer/tree"
	"metalready/installer/txn"
	"metalready/probes/base/progress"
	"metalready/probes/drift"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/manifest"
	"metalready/probes/model/report"
	"metalready/probes/pyenv"
	"metalready/probes/workload"
)

// examined is one of the app's environments, compared with its manifest.
type examined struct {
	record *state.Record
	sealed *manifest.Manifest
	env    *pyenv.Env
	drift  *drift.Drift
	notOwn []string // starts of paths that no package lists, yet are not the user's
}

func (e *Engine) examine(ctx context.Context, record *state.Record, deep bool) (seen *examined, err error) {
	seen = &examined{record: record, env: pyenv.Read(record.Path)}
	if seen.sealed, err = e.State.Manifest(record); err != nil {
		return nil, err
	}
	if seen.drift, err = drift.Of(ctx, seen.env, seen.sealed, deep); err != nil {
		return nil, err
	}
	return seen, nil
}

func (s *examined) futile() bool {
	return s.record.Futile != "" && s.record.Futile == drift.Inventory(s.record.Path)
}

// current rereads a record under the lock, and refuses a plan that was made for another state.
func (j *job) current(planned *state.Record) (*state.Record, error) {
	record, err := j.ownRecord(planned.Name)
	if err == nil && (record == nil || record.State != planned.State || len(record.Kept) != len(planned.Kept)) {
		err = errPlanStale
	}
	return record, err
}

// setAside notes the state that a transaction is replacing, for Undo.
func (s *examined) setAside(record *state.Record, t *txn.Txn, change string) {
	kept := state.Kept{State: record.State, Before: change, Time: time.Now(), Faults: s.drift.Digest()}
	if present(t.Aside()) {
		kept.Path = t.Aside()
	}
	record.Kept, record.Futile = append(record.Kept, kept), ""
	if change != "addition" { // after which the last result only goes out of date
		record.LastCheck = nil
	}
}

// rebuild makes a new state of an environment: sound packages are copied from the old
// one, the others come from verified archives, and the user's files are carried over.
// The old state is only read, and stays for Undo.
type rebuild struct {
	*examined
	change       string // "repair" or "addition"
	order        build.Order
	kept         []pyenv.Package
	replaced     []pyenv.Package
	dropBytecode bool
	guardEdition int // to install, or 0 to leave the guard as it is
}

// errUnverified marks a rebuilt environment that was taken back because it does not work.
var errUnverified = errors.New("the rebuilt environment failed its verification")

// planRebuild works out the way from the examined state to a lock.
func planRebuild(seen *examined, lock *lockfile.Lock, change string) *rebuild {
	r := &rebuild{examined: seen, change: change, order: build.Order{Lock: lock}, replaced: slices.Clone(seen.drift.Unsound)}
	// Linking one conda package needs the others' records, and all of them take seconds.
	relink := slices.ContainsFunc(r.replaced, func(p pyenv.Package) bool { return p.Manager == pyenv.Conda })
	if relink {
		r.order.Conda = lock.Conda
	}
	for _, pkg := range seen.drift.Sound {
		if pkg.Manager == manifest.App || pkg.Manager == pyenv.Conda && relink {
			r.replaced = append(r.replaced, pkg)
		} else {
			r.kept = append(r.kept, pkg)
		}
	}
	for _, wheel := range lock.Wheels {
		if (&pyenv.Env{Packages: r.kept}).Find(pyenv.Pip, wheel.Name) == nil {
			r.order.Wheels = append(r.order.Wheels, wheel)
		}
	}
	return r
}

func (r *rebuild) diskBytes() (total int64) {
	for _, pkg := range r.sealed.Packages {
		for _, file := range pkg.Files {
			total += max(0, file.Size)
		}
	}
	return total
}

// apply gives the record of the new state, and notes for the user.
func (r *rebuild) apply(ctx context.Context, j *job, base miniforge.Base) (*state.Record, []string, error) {
	record, err := j.current(r.record)
	if err := cmp.Or(err, r.order.Lock.Validate()); err != nil {
		return nil, nil, err
	}
	builder := j.builder(ctx, base)
	if err := builder.Fetch(ctx, r.order); err != nil {
		return nil, nil, err
	}
	// If the user made the folder a link, its files stay where that points.
	linkedTo, _ := filepath.EvalSymlinks(record.Path)
	var notes []string
	err = j.transact(ctx, txn.Intent{Operation: r.change + " of " + record.Name, Target: record.Path}, func(t *txn.Txn) (txn.Effects, error) {
		old := t.Aside()
		if linkedTo != "" && !sameFolder(linkedTo, record.Path) {
			old = linkedTo
		}
		next := *r.sealed
		next.Lock, next.Packages = r.order.Lock, slices.Clone(r.kept)
		if r.guardEdition > 0 {
			next.Guard, next.GuardEdition = true, r.guardEdition
		}
		left, err := r.fill(ctx, builder, &next, old, t.Scratch())
		if err != nil {
			return txn.Effects{}, err
		}
		if len(left) > 0 {
			notes = append(notes, fmt.Sprintf("These files of yours could not be carried over, and remain in %s: %s.", old, report.Few(left)))
		}
		r.setAside(record, t, r.change)
		record.Base, record.Guard = base.Prefix, next.Guard
		effects, err := j.newState(ctx, t, record, &next)
		if err != nil {
			return effects, err
		}
		return effects, j.verify(ctx, record.Path, &next)
	})
	return record, notes, err
}

// fill returns the user's files for which the new state had no room.
func (r *rebuild) fill(ctx context.Context, builder build.Builder, next *manifest.Manifest, old, scratch string) ([]string, error) {
	prefix := r.record.Path
	builder.Sink(progress.Stage{ID: progress.StageInstall, Title: "Install the packages"})
	if err := builder.LinkConda(ctx, r.order, prefix, scratch); err != nil {
		return nil, err
	}
	var sound []string
	for _, pkg := range r.kept {
		sound = append(sound, pkg.Paths()...)
	}
	builder.Sink.Logf("Keeping %d sound packages", len(r.kept))
	if _, err := tree.Copy(ctx, old, prefix, sound); err != nil {
		return nil, err
	}
	if err := builder.InstallWheels(ctx, r.order, prefix, scratch); err != nil {
		return nil, err
	}
	if err := build.Seal(ctx, next, r.order, prefix); err != nil {
		return nil, err
	}
	if r.order.Lock != r.sealed.Lock {
		if err := requireNoOverwrite(r.kept, next.Packages[len(r.kept):]); err != nil {
			return nil, err
		}
	}
	own, bytecode := r.drift.Extras(old, r.replaced)
	if r.dropBytecode {
		bytecode = nil
	}
	_, bytecodeErr := tree.Copy(ctx, old, prefix, bytecode)
	left, err := tree.Copy(ctx, old, prefix, own)
	return slices.DeleteFunc(left, func(name string) bool { return name == drift.History }), cmp.Or(err, bytecodeErr)
}

// verify hashes every file while the framework is imported.
func (j *job) verify(ctx context.Context, prefix string, sealed *manifest.Manifest) error {
	j.sink(progress.Stage{ID: progress.StageVerify, Title: "Verify the environment"})
	framework, err := workload.LoadFramework(sealed.Framework)
	if err != nil {
		return err
	}
	var imported workload.Result
	importErr := make(chan error, 1)
	go func() {
		subject := workload.Subject{Run: j.run, Prefix: prefix, Framework: framework, Device: sealed.Device, NoUserSite: true, Sink: j.sink}
		var err error
		imported, err = subject.Import(ctx)
		importErr <- err
	}()
	difference, err := drift.Of(ctx, pyenv.Read(prefix), sealed, true)
	switch err = cmp.Or(<-importErr, err); {
	case err != nil:
		return err
	case !difference.Healthy():
		return errors.Join(&report.Problem{Finding: difference.Findings()[0]}, errPlanStale)
	case imported.Check.Failed():
		return errors.Join(&report.Problem{Finding: explained(imported)[0]}, errUnverified)
	}
	return nil
}
