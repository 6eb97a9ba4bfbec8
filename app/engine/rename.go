package engine

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"metalready/app/home"
	"metalready/app/job"
	"metalready/app/state"
	"metalready/installer/conda"
	"metalready/installer/handoff"
	"metalready/installer/miniforge"
	"metalready/installer/relocate"
	"metalready/installer/sources"
	"metalready/installer/tree"
	"metalready/installer/txn"
	"metalready/probes/base/plainfile"
	"metalready/probes/base/progress"
	"metalready/probes/base/stored"
	"metalready/probes/belongings"
	"metalready/probes/drift"
	"metalready/probes/model/manifest"
	"metalready/probes/model/report"
	"metalready/probes/procs"
	"metalready/probes/pyenv"
)

// renaming is a planned rename. It is one transaction: a copy that works at the new path is made
// out of reach, and takes its place when the old folder, record and kernel go.
type renaming struct {
	seen    *home.Examined
	name    string
	kernel  string // the new one's folder
	move    *relocate.Plan
	leaving *deletion

	renamed *state.Record
}

// PlanRename plans to give an environment another name, and the folder of that name.
func (e *Engine) PlanRename(ctx context.Context, env, name string) (*Change, error) {
	record, err := e.FindOursSurely(env)
	if err != nil {
		return nil, err
	}
	if name == record.Name {
		return e.answer(record, report.Pass, "It already has the name "+name+"."), nil
	}
	r := &renaming{name: name, kernel: handoff.KernelFolder(e.System, e.UserHome, name), leaving: newDeletion("Rename " + record.Name + " to " + name)}
	if err := e.requireNewName(record, r); err != nil {
		return nil, err
	}
	oldFolder := txn.Doom(record.Path) // first, so that a file which the survey misses stops the rename
	if r.seen, err = e.Examine(ctx, record, false); err != nil {
		return nil, err
	}
	if !r.seen.Drift.Healthy() || r.seen.Drift.Gone {
		return e.repairFirst(r.seen), nil
	}
	if !plainfile.Present(miniforge.At(record.Base).Python()) {
		return nil, &report.Problem{Finding: brokenBase(record)}
	}
	done := home.CheckingFiles(ctx, record.Name)
	r.move, err = relocate.Survey(ctx, r.seen.Env, r.seen.Sealed, filepath.Join(filepath.Dir(record.Path), name))
	if done(); err != nil {
		return nil, err
	}
	r.leaving.doomed = []txn.Doomed{oldFolder}
	if r.leaving.addWhatANameHolds(ctx, e, record); r.leaving.err != nil {
		return nil, r.leaving.err
	}
	return e.proposeRename(ctx, r), nil
}

func (e *Engine) requireNewName(record *state.Record, r *renaming) error {
	switch target, _ := os.Readlink(record.Path); {
	case strings.EqualFold(r.name, record.Name):
		return report.BadRequest("To a Mac, "+r.name+" and "+record.Name+" are the same name", "Rename it to something else first.")
	case target != "":
		return report.BadRequest("The folder of "+record.Name+" is a link to "+target, "Move the folder back in place of the link, then rename it.")
	}
	if err := state.CheckName(r.name); err != nil {
		return err
	}
	if plainfile.Present(e.State.RecordPath(r.name)) {
		return report.NewProblem(report.NameInUse, "The name "+r.name+" is in use", "MetalReady has another environment of that name", "Choose another name.")
	}
	if kernel := filepath.Join(r.kernel, "kernel.json"); plainfile.Present(kernel) {
		return nameTaken(r.name, kernel+" is there")
	}
	return e.requireFreeName(r.name, record.Path)
}

// addWhatANameHolds adds all that goes with an environment's old name, but for its folder.
func (d *deletion) addWhatANameHolds(ctx context.Context, e *Engine, record *state.Record) {
	d.addKept(ctx, e, record, record.Path)
	d.addFolder(ctx, "the Jupyter kernel of the old name", record.Kernel, func() (*belongings.Found, error) {
		return belongings.Except(record.Kernel, func(name string) bool { return name == "kernel.json" }), nil // which is carried over
	})
	d.addOwn(ctx, "", "", append(handoff.LaunchersIn(e.launchersOf(record)), e.State.ManifestPath(record.State.ID), e.State.RecordPath(record.Name))...)
	d.prune = append(d.prune, e.launchersOf(record))
}

func (e *Engine) proposeRename(ctx context.Context, r *renaming) *Change {
	record, plan := r.seen.Record, &r.leaving.plan
	plan.Stack, plan.InUseBy = record.Stack, procs.Using(ctx, record.Path)
	plan.DownloadBytes = sources.MissingBytes(e.Store(), r.seen.Sealed.Lock.Conda)
	plan.DiskBytes = plan.DownloadBytes + tree.Size(record.Path)
	if len(record.Kept) > 0 {
		r.leaving.warn("Its earlier copies work only at the old path, so Undo cannot go back beyond the rename.")
	}
	if len(r.move.Stuck) > 0 {
		r.leaving.warn("These were built or installed with the old path in them, and may have to be installed again: %s.", report.Few(r.move.Stuck))
	}
	r.leaving.warn("An editor or a notebook in which you chose this environment will ask you to choose it again.")
	step := Step{
		Words: append([]string{
			"Move it to " + r.move.To + ", with all that you installed or saved there",
			"Write the new path into its programs, and register its Jupyter kernel as " + r.name,
		}, r.leaving.words...),
		Stages: []string{progress.StageInstall},
		work:   func(ctx context.Context, j *job.Job) error { return e.rename(ctx, j, r) },
	}
	return propose("rename of "+record.Name, report.Propose(plan, e.Describe(record)), []Step{step}, func(_ *job.Job, err error) (*report.Report, error) {
		if errors.Is(err, txn.ErrChanged) {
			return nil, report.NewProblem(report.PlanOutOfDate, errPlanStale.Title+", so nothing was renamed", err.Error(), errPlanStale.Fix)
		} else if err != nil {
			return nil, err
		}
		result := e.answer(r.renamed, report.Pass, record.Name+" is now "+r.name+".").Report
		if err := errors.Join(conda.Register(e.UserHome, r.renamed.Path), e.registerKernel(r.renamed)); err != nil {
			result.Notes = []string{fmt.Sprintf("It could not be made known to conda or Jupyter: %v", err)}
		}
		return result, nil
	})
}

func (e *Engine) rename(ctx context.Context, j *job.Job, r *renaming) error {
	old := r.seen.Record
	if err := e.requireNewName(old, r); err != nil {
		return err
	}
	if err := requireRoom(old.Path, r.leaving.plan.DiskBytes); err != nil {
		return err
	}
	j.Sink(progress.Stage{ID: progress.StageInstall, Title: "Move it to its new folder"})
	intent := txn.Intent{Operation: "rename of " + old.Name, Target: r.move.To, InPlace: true, Discard: r.leaving.doomed}
	return j.Transact(ctx, intent, func(t *txn.Txn) (txn.Effects, error) {
		record, err := e.current(j, old)
		if err != nil {
			return txn.Effects{}, err
		}
		folder, err := e.copyForNewPath(ctx, j, t, r)
		if err != nil {
			return txn.Effects{}, err
		}
		record.Name, record.Path, record.Kernel, record.Kept = r.name, r.move.To, r.kernel, nil
		record.Note(state.Rename, "Renamed from "+old.Name, nil)
		record.Enter(state.State{ID: t.ID, History: old.State.History})
		r.renamed = record
		effects, err := e.effectsOfRename(t, r, folder)
		if err != nil {
			return effects, err
		}
		return effects, t.Trash()
	})
}

// copyForNewPath gives the folder that is to move to the new path.
func (e *Engine) copyForNewPath(ctx context.Context, j *job.Job, t *txn.Txn, r *renaming) (string, error) {
	lock := r.seen.Sealed.Lock
	linker := e.Tools.Linker(ctx, j, Supply{Base: miniforge.At(r.seen.Record.Base)})
	if err := linker.Fetch(ctx, lock.Conda); err != nil {
		return "", err
	}
	linked, err := t.Borrow(func() error {
		if err := linker.LinkConda(ctx, lock, t.Target, t.Scratch()); err != nil {
			return err
		}
		return e.Tools.Verifier(j).Try(ctx, t.Target, triesSignedPython)
	})
	if err != nil {
		return "", err
	}
	folder := filepath.Join(t.Scratch(), "renamed")
	sealed, err := r.move.Copy(ctx, folder, linked, r.seen.Sealed)
	if err != nil {
		return "", errors.Join(t.RequireUnchanged(), err)
	}
	difference, err := drift.Of(ctx, pyenv.Read(folder), sealed, false)
	if err != nil {
		return "", err
	} else if !difference.Healthy() {
		return "", errors.Join(t.RequireUnchanged(), &report.Problem{Finding: difference.Findings()[0]})
	}
	sealed.Header = stored.Current()
	encoded, err := manifest.Encode(sealed)
	return folder, errors.Join(err,
		stored.WritePrivate(filepath.Join(folder, manifest.OwnCopy), encoded),
		stored.WritePrivate(filepath.Join(t.Scratch(), "manifest.json"), encoded),
		stored.WriteBytes(filepath.Join(folder, manifest.Marker), []byte(t.ID)))
}

func (e *Engine) effectsOfRename(t *txn.Txn, r *renaming, folder string) (txn.Effects, error) {
	old := r.seen.Record
	// The user may have added to the kernel, so its text is carried over.
	kernel, _ := plainfile.Read(filepath.Join(old.Kernel, "kernel.json"), plainfile.Small)
	if len(kernel) == 0 || slices.Equal(kernel, handoff.KernelFile(old.Name, old.Path)) {
		kernel = handoff.KernelFile(r.name, r.move.To)
	} else {
		kernel = bytes.ReplaceAll(r.move.Rewrite(kernel), []byte(handoff.KernelTitle(old.Name)), []byte(handoff.KernelTitle(r.name)))
	}
	draft := filepath.Join(t.Scratch(), "kernel.json")
	effects, err := e.saving(r.renamed)
	maps.Copy(effects.Write, conda.ListWithout(e.UserHome, []string{old.Path}))
	effects.Place, effects.Prune = folder, r.leaving.prune
	effects.Move = map[string]string{
		filepath.Join(t.Scratch(), "manifest.json"): e.State.ManifestPath(t.ID),
		draft: filepath.Join(r.kernel, "kernel.json"),
	}
	return effects, errors.Join(err, stored.WriteBytes(draft, kernel))
}
