package engine

import (
	"bytes"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"metalready/app/job"
	"metalready/app/state"
	"metalready/installer/conda"
	"metalready/installer/handoff"
	"metalready/installer/txn"
	"metalready/probes/base/plainfile"
	"metalready/probes/base/stored"
	"metalready/probes/belongings"
	"metalready/probes/model/report"
	"metalready/probes/pyenv"
)

// PlanRemove plans to delete one environment.
func (e *Engine) PlanRemove(ctx context.Context, env string) (*Change, error) {
	record, err := e.FindOurs(env)
	if err != nil {
		return nil, err
	}
	d := newDeletion("Remove " + record.Name)
	d.addEnv(ctx, e, record)
	change, err := d.change(ctx, "removal of "+record.Name, func(j *job.Job) (txn.Effects, error) { return e.unlist(j, record) })
	if err == nil {
		change.Report.Env = e.Describe(record)
	}
	return change, err
}

// PlanRemoveAll plans to delete everything that the app made.
func (e *Engine) PlanRemoveAll(ctx context.Context) (*Change, error) {
	e.Tidy()
	dir := e.State
	bases, err := dir.Bases()
	if err != nil {
		return nil, err
	}
	d := newDeletion("Remove everything that MetalReady made")
	records, err := dir.Records()
	if err != nil {
		d.warn("An environment whose record cannot be read stays, until `metalready setup --name NAME` has taken it back: %v.", err)
	}
	for _, record := range records {
		d.addEnv(ctx, e, record)
	}
	d.addKeptBases(ctx, bases)
	staying := &state.Bases{Header: stored.Current()}
	for _, base := range bases.Made {
		if bases.Ours(base.Path) != nil && !d.addBase(ctx, e, base.Path) {
			staying.Put(state.Base{Path: base.Path, ID: base.ID})
		}
	}
	if sum, _ := pyenv.HashFile(e.CommandPath()); sum != "" && sum == bases.Command {
		d.addOwn(ctx, "the command line", e.CommandPath(), e.CommandPath())
	}
	d.addDownloads(ctx, e)
	d.addEndedRuns(ctx, e)
	d.addOwn(ctx, "the choices for projects", dir.Projects(), dir.ProjectFiles()...)
	d.addOwn(ctx, "the notes of unfinished installs", dir.Unfinished(), dir.InstallFiles()...)
	d.addOwn(ctx, "the logs", dir.Logs(), job.LogsIn(dir.Logs())...)
	if len(d.words) == 0 && d.err == nil {
		result := report.New(report.Pass, "There is nothing to remove.")
		result.Notes = d.plan.Warnings
		return &Change{Report: result}, nil
	}
	d.prune = append(d.prune, dir.Logs(), dir.Projects(), dir.Unfinished())
	return d.change(ctx, "removal of everything", func(j *job.Job) (txn.Effects, error) {
		now, _ := dir.Records()
		if basesNow, err := dir.Bases(); err != nil || len(now) != len(records) || !basesNow.SameAs(bases) {
			return txn.Effects{}, errPlanStale
		}
		all, err := e.unlist(j, records...)
		all.Delete = append(job.LogsIn(dir.Logs()), dir.CrashesKept()...) // with this job's own log
		if err == nil && len(staying.Made) > 0 {                          // so that it can be removed later
			all.Write[dir.BasesPath()], err = stored.Encode(staying)
		} else if len(bases.Made) > 0 || bases.Command != "" {
			all.Delete = append(all.Delete, dir.BasesPath())
		}
		return all, err
	})
}

// unlist takes environments off conda's list, if they are still as planned.
func (e *Engine) unlist(j *job.Job, planned ...*state.Record) (txn.Effects, error) {
	var paths []string
	for _, record := range planned {
		if record.Replaced() {
			continue
		}
		if _, err := e.current(j, record); err != nil {
			return txn.Effects{}, err
		}
		paths = append(paths, record.Path)
	}
	all := txn.Effects{Write: map[string][]byte{}}
	maps.Copy(all.Write, conda.ListWithout(e.UserHome, paths))
	return all, nil
}

func (d *deletion) addEnv(ctx context.Context, e *Engine, record *state.Record) {
	if !record.Replaced() {
		d.addFolder(ctx, "the environment "+record.Name, record.Path, func() (*belongings.Found, error) {
			sealed, _ := e.State.Manifest(record) // without it, all counts as the user's
			return belongings.InState(ctx, record.Path, sealed)
		})
	}
	d.addKept(ctx, e, record, record.Path) // what that holds too is named there
	d.addFolder(ctx, "its Jupyter kernel", record.Kernel, func() (*belongings.Found, error) {
		written, _ := plainfile.Read(filepath.Join(record.Kernel, "kernel.json"), plainfile.Small)
		unedited := bytes.Equal(written, handoff.KernelFile(record.Name, record.Path))
		return belongings.Except(record.Kernel, func(name string) bool { return name == "kernel.json" && unedited }), nil
	})
	d.words = append(d.words, "Take "+record.Name+" off the list of environments")
	d.addOwn(ctx, "", "", append(handoff.LaunchersIn(e.launchersOf(record)), e.State.ManifestPath(record.State.ID), e.State.RecordPath(record.Name))...)
	d.prune = append(d.prune, e.launchersOf(record))
}

// addBase adds a Miniforge and reports true, unless it holds environments that we did not make.
func (d *deletion) addBase(ctx context.Context, e *Engine, base string) bool {
	if others := d.othersIn(base); len(others) > 0 {
		d.warn("%s stays, because it holds what MetalReady did not make: %s.", base, report.Few(others))
		return false
	}
	var named []string
	for _, doomed := range d.doomed {
		named = append(named, doomed.Path)
	}
	d.addFolder(ctx, "Miniforge", base, func() (*belongings.Found, error) { return belongings.InBase(ctx, base, named...) })
	if dependents := conda.MadeWith(e.UserHome, base); len(dependents) > 0 {
		d.warn("These environments stay, but lose the conda that made them: %s.", strings.Join(dependents, ", "))
	}
	return true
}

func (d *deletion) othersIn(base string) (others []string) {
	for _, folder := range []string{"envs", "envs/.metalready-kept"} {
		entries, _ := os.ReadDir(filepath.Join(base, folder))
		for _, entry := range entries {
			if !d.has(filepath.Join(base, folder, entry.Name())) && !slices.Contains([]string{".metalready-kept", ".conda_envs_dir_test", ".DS_Store"}, entry.Name()) {
				others = append(others, entry.Name())
			}
		}
	}
	return others
}
