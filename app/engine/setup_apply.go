package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sync/errgroup"

	"metalready/app/state"
	"metalready/installer/build"
	"metalready/installer/conda"
	"metalready/installer/handoff"
	"metalready/installer/miniforge"
	"metalready/installer/sources"
	"metalready/installer/tree"
	"metalready/installer/txn"
	"metalready/probes/base/child"
	"metalready/probes/base/progress"
	"metalready/probes/base/stored"
	"metalready/probes/drift"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/manifest"
	"metalready/probes/model/report"
	"metalready/probes/pyenv"
)

func (j *job) builder(ctx context.Context, base miniforge.Base) build.Builder {
	return build.Builder{Run: j.run, Base: base, Store: j.store(), Sink: j.sink, Sources: sources.New(ctx, j.run, base.Tool, base.Python())}
}

func (j *job) setUp(ctx context.Context, s *setup, diskBytes int64) (*report.Report, error) {
	record, err := j.install(ctx, s, diskBytes)
	if err != nil {
		return nil, err
	}
	return j.conclude(ctx, record, s.NoCheck, record.Name+" is installed. It has not been checked yet.")
}

func (j *job) install(ctx context.Context, s *setup, diskBytes int64) (*state.Record, error) {
	if err := cmp.Or(j.requireFreeName(s.Name, s.path), requireRoom(s.path, diskBytes)); err != nil {
		return nil, err
	}
	base, err := j.ensureBase(ctx, s.base)
	if err != nil {
		return nil, err
	}
	record := &state.Record{
		Header: stored.Current(), Name: s.Name, Path: s.path, Stack: s.choice.ID, Base: base.Prefix, SetUp: time.Now(),
		Guard: s.choice.Guard, Kernel: handoff.KernelFolder(j.System, j.UserHome, s.Name),
	}
	sealed := &manifest.Manifest{Header: stored.Current(), Framework: s.framework.ID, Device: s.choice.Device, Guard: s.choice.Guard, Lock: s.lock}
	if sealed.Guard {
		sealed.GuardEdition = s.framework.Guard.Edition
	}
	err = j.transact(ctx, txn.Intent{Operation: "setup of " + s.Name, Target: s.path}, func(t *txn.Txn) (txn.Effects, error) {
		if err := j.builder(ctx, base).FetchAndInstall(ctx, s.lock, j.donorFor(s.lock), s.path, t.Scratch()); err != nil {
			return txn.Effects{}, err
		}
		j.sink(progress.Stage{ID: progress.StageVerify, Title: "Verify the environment"})
		var alongside errgroup.Group
		alongside.Go(func() error { return tree.Remove(t.Scratch()) }) // tens of thousands of files
		alongside.Go(func() error { return j.requirePython(ctx, s.path) })
		var effects txn.Effects
		err := build.Seal(ctx, sealed, build.Whole(s.lock), s.path)
		if err == nil {
			effects, err = j.newState(ctx, t, record, sealed)
		}
		return effects, cmp.Or(alongside.Wait(), err)
	})
	return record, err
}

// donorFor picks the environment that shares the most of a lock's wheels, or nil.
func (e *Engine) donorFor(lock *lockfile.Lock) (donor *build.Donor) {
	records, _ := e.State.Records() // without a donor, it is only slower
	var best *state.Record
	var most int64
	for _, record := range records {
		var other lockfile.Lock
		if stored.Read(filepath.Join(record.Path, manifest.LockCopy), &other) != nil {
			continue
		}
		var size int64
		for _, wheel := range build.SharedWheels(lock, &other) {
			size += wheel.Size
		}
		if size > most {
			best, most = record, size
		}
	}
	if best != nil {
		if sealed, err := e.State.Manifest(best); err == nil {
			donor = &build.Donor{Prefix: best.Path, Manifest: sealed}
		}
	}
	return donor
}

// requirePython starts the new Python, since mamba ignores a failure to sign it.
func (j *job) requirePython(ctx context.Context, prefix string) error {
	args := []string{"-I", "-B", "-c", "import ctypes, sqlite3, ssl"}
	return j.run.Run(ctx, child.Command{Path: pyenv.Interpreter(prefix), Args: args, Dir: prefix, Timeout: 5 * time.Minute})
}

// newState makes the folder that a transaction built the record's present state.
func (j *job) newState(ctx context.Context, t *txn.Txn, record *state.Record, sealed *manifest.Manifest) (txn.Effects, error) {
	if err := build.Finish(ctx, sealed, record.Path); err != nil {
		return txn.Effects{}, err
	}
	record.State.ID, record.State.History = t.ID, state.HistoryHead(record.Path)
	effects, err := j.recordEffects(record)
	data, readErr := os.ReadFile(filepath.Join(record.Path, manifest.OwnCopy))
	effects.Write[j.State.ManifestPath(t.ID)] = data
	return effects, errors.Join(err, readErr)
}

// recordEffects writes a record when a transaction commits.
func (j *job) recordEffects(record *state.Record) (txn.Effects, error) {
	data, err := stored.Encode(record)
	return txn.Effects{Write: map[string][]byte{j.State.RecordPath(record.Name): data}}, err
}

func (j *job) saveRecord(operation string, record *state.Record) error {
	effects, err := j.recordEffects(record)
	if err != nil {
		return err
	}
	return j.Txns.Apply(operation, effects)
}

// conclude ends a change that committed: it makes the environment known to other programs
// and checks it.
func (j *job) conclude(ctx context.Context, record *state.Record, noCheck bool, summary string, notes ...string) (result *report.Report, err error) {
	if err := conda.Register(j.UserHome, record.Path); err != nil {
		notes = append(notes, fmt.Sprintf("The environment could not be added to conda's list: %v", err))
	}
	if err := j.registerKernel(record); err != nil {
		notes = append(notes, fmt.Sprintf("Its Jupyter kernel could not be registered: %v", err))
	}
	if noCheck {
		result = report.New(report.Pass, summary)
		result.Env = j.describe(record)
	} else if result, err = j.check(ctx, target{path: record.Path, record: record}, CheckOptions{afterChange: true}); err != nil {
		return nil, err
	}
	result.Notes = append(result.Notes, notes...)
	return result, nil
}

// planSetupAgain handles a name that is already ours. The environment keeps its own lock,
// so newer built-in pins change nothing.
func (e *Engine) planSetupAgain(ctx context.Context, s *setup, record *state.Record) (*Change, error) {
	if s.Stack != "" && s.Stack != record.Stack && record.Stack != s.choice.ID {
		return nil, nameTaken(s.Name, "it is MetalReady's environment of the stack "+record.Stack)
	}
	sealed, err := e.State.Manifest(record)
	if err != nil {
		return nil, err
	}
	difference, err := drift.Of(ctx, pyenv.Read(record.Path), sealed, false)
	if err != nil {
		return nil, err
	}
	if !difference.Healthy() {
		return e.planRepairOf(ctx, record, s.NoCheck)
	}
	change := &Change{Report: report.New(report.Pass, ""), operation: "check of " + record.Name}
	change.Report.Env = e.describe(record)
	change.Report.Plan = &report.Plan{
		Title: record.Name + " is already set up", Stack: record.Stack, Device: sealed.Device, Packages: packagesOf(sealed.Lock),
		Steps: []string{"Keep it as it is, and download nothing"},
	}
	if !s.NoCheck {
		change.Stages = []string{progress.StageCheck}
	}
	change.apply = func(ctx context.Context, j *job) (*report.Report, error) {
		record.SetUp = time.Now()
		if err := j.State.Save(record); err != nil {
			return nil, err
		}
		return j.conclude(ctx, record, s.NoCheck, record.Name+" is already set up.")
	}
	return change, nil
}

// adoptable gives a record for an environment that the app made and has lost track of.
func (e *Engine) adoptable(path, base string) *state.Record {
	sealed, err := manifest.Read(filepath.Join(path, manifest.OwnCopy))
	id := txn.MadeBy(path)
	if err != nil || state.CheckName(id) != nil {
		return nil
	}
	return &state.Record{
		Header: stored.Current(), Name: filepath.Base(path), Path: path, Stack: sealed.Lock.Stack, Base: base,
		Guard: sealed.Guard, Kernel: handoff.KernelFolder(e.System, e.UserHome, filepath.Base(path)), State: state.State{ID: id, History: state.HistoryHead(path)},
	}
}
