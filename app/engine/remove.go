package engine

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"metalready/app/inspect"
	"metalready/app/job"
	"metalready/app/state"
	"metalready/installer/conda"
	"metalready/installer/tree"
	"metalready/installer/txn"
	"metalready/probes/drift"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/manifest"
	"metalready/probes/model/report"
	"metalready/probes/pyenv"
)

// PlanRemove plans to delete one environment.
func (e *Engine) PlanRemove(ctx context.Context, env string) (*Change, error) {
	record, err := e.Inspect.FindOurs(env)
	if err != nil {
		return nil, err
	}
	d := &deletion{plan: report.Plan{Title: "Remove " + record.Name}}
	d.addEnv(ctx, e, record)
	change := d.change(ctx, e, "removal of "+record.Name, func(j *job.Job) (txn.Effects, error) { return e.unlist(j, record) })
	change.Report.Env = e.Inspect.Describe(record)
	return change, nil
}

// PlanRemoveAll plans to delete everything that the app made.
func (e *Engine) PlanRemoveAll(ctx context.Context) (*Change, error) {
	records, err := e.Inspect.State.Records()
	bases, basesErr := e.Inspect.State.Bases()
	if err := cmp.Or(err, basesErr); err != nil {
		return nil, err
	}
	d := &deletion{plan: report.Plan{Title: "Remove everything that MetalReady made"}}
	for _, record := range records {
		d.addEnv(ctx, e, record)
	}
	d.addKeptBases(bases)
	for _, base := range bases.Made {
		if bases.Ours(base.Path) != nil {
			d.addBase(ctx, e, base.Path)
		}
	}
	if sum, _ := pyenv.HashFile(e.CommandPath()); sum != "" && sum == bases.Command {
		d.add("the command line", e.CommandPath())
	}
	d.add("the downloads", e.Inspect.State.Store())
	d.add("the logs", e.Inspect.State.Logs())
	if len(d.plan.Steps) == 0 {
		return &Change{Report: report.New(report.Pass, "There is nothing to remove.")}, nil
	}
	d.paths = append(d.paths, e.Inspect.State.BasesPath(), e.Inspect.State.Crash())
	return d.change(ctx, e, "removal of everything", func(j *job.Job) (txn.Effects, error) {
		if now, _ := e.Inspect.State.Records(); len(now) != len(records) {
			return txn.Effects{}, errPlanStale
		}
		return e.unlist(j, records...)
	}), nil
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
	return txn.Effects{Write: conda.ListWithout(e.Inspect.UserHome, paths)}, nil
}

func (d *deletion) addEnv(ctx context.Context, e *Engine, record *state.Record) {
	if !record.Replaced() {
		d.add("the environment "+record.Name, record.Path)
		if seen, err := e.Inspect.Examine(ctx, record, false); err == nil {
			d.warnOfOwn(seen)
		}
	}
	d.addKept(ctx, e, record)
	if record.Kernel != "" {
		d.add("its Jupyter kernel", record.Kernel)
	}
	d.plan.Steps = append(d.plan.Steps, "Take "+record.Name+" off the list of environments")
	d.paths = append(d.paths, e.launchersOf(record), e.Inspect.State.ManifestPath(record.State.ID), e.Inspect.State.RecordPath(record.Name))
}

// warnOfOwn names the user's things in a folder that is about to go.
func (d *deletion) warnOfOwn(seen *inspect.Examined) {
	if own := seen.Additions(); own != "" {
		d.plan.Warnings = append(d.plan.Warnings, fmt.Sprintf("Yours, and deleted with %s: %s.", seen.Env.Prefix, own))
	}
}

// addBase adds a Miniforge, unless environments that we did not make depend on it.
func (d *deletion) addBase(ctx context.Context, e *Engine, base string) {
	var others []string
	for _, folder := range []string{"envs", "envs/.metalready-kept"} {
		entries, _ := os.ReadDir(filepath.Join(base, folder))
		for _, entry := range entries {
			ours := entry.Name() == ".metalready-kept" || slices.Contains(d.paths, filepath.Join(base, folder, entry.Name()))
			if !ours && !slices.Contains([]string{".conda_envs_dir_test", ".DS_Store"}, entry.Name()) {
				others = append(others, entry.Name())
			}
		}
	}
	if len(others) > 0 {
		d.plan.Warnings = append(d.plan.Warnings, fmt.Sprintf("%s stays, because it holds what MetalReady did not make: %s.", base, report.Few(others)))
		return
	}
	for _, path := range d.paths {
		if strings.HasPrefix(path, base+"/") {
			d.bytes -= tree.Size(path) // counted again with the base
		}
	}
	d.add("Miniforge", base)
	env := pyenv.Read(base)
	fromConda := slices.DeleteFunc(env.Owners(), func(p pyenv.Package) bool { return p.Manager != pyenv.Conda })
	if difference, err := drift.Of(ctx, env, &manifest.Manifest{Lock: &lockfile.Lock{}, Packages: fromConda}, false); err == nil {
		d.warnOfOwn(&inspect.Examined{Env: env, Drift: difference, NotOwn: []string{"envs/", "pkgs/", "conda-meta/", ".condarc", "_conda", "uninstall.sh", "LICENSE.txt", ".installer.info"}})
	}
}
