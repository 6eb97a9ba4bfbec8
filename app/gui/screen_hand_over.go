package gui

import (
	"context"
	"os"
	"path/filepath"

	"metalready/app/engine"
	"metalready/app/job"
	"metalready/installer/exported"
	"metalready/installer/pack"
	"metalready/probes/base/progress"
	"metalready/probes/model/report"
)

// asHandOver reports whether a file is a lock or a pack, and says which.
func asHandOver(path string) (engine.RebuildOptions, bool) {
	if pack.Looks(path) || filepath.Ext(path) == pack.Extension {
		return engine.RebuildOptions{Pack: path}, true
	}
	return engine.RebuildOptions{Lock: path}, exported.Looks(path)
}

// droppedHandOver plans the environment of a lock or a pack, and reports whether the file is one.
func (u *ui) droppedHandOver(path string) bool {
	options, is := asHandOver(path)
	if is {
		u.planRebuild(options)
	}
	return is
}

func (u *ui) planRebuild(options engine.RebuildOptions) {
	options.NoCheck = u.noCheck
	f := flow{guided: true, verb: "Install", title: "Installing", again: func() { u.planRebuild(options) }}
	u.planSlowly(f, engine.ProjectOptions{}, func(ctx context.Context) (*engine.Change, error) {
		return u.engine.PlanRebuild(ctx, options)
	})
}

// exportPack asks for a folder, since the drawn Save dialog would empty a file before the pack is whole.
func (u *ui) exportPack(env report.Env, recording string) {
	u.pickFolder(func(folder string) {
		u.exportPackTo(env.Path, filepath.Join(folder, env.Name+pack.Extension), recording)
	})
}

func (u *ui) exportPackTo(env, path, recording string) {
	write := func(replace bool) {
		u.work(flow{title: "Writing the pack"}, []string{progress.StageDownload, progress.StagePack}, func(ctx context.Context, sink progress.Sink) (*report.Report, error) {
			result, err := u.worker.Export(progress.With(ctx, sink), engine.ExportOptions{Env: env, Pack: path, For: recording, Replace: replace})
			if result == nil {
				result = job.Failure(err)
			}
			return result, err
		})
	}
	if _, err := os.Lstat(path); err == nil {
		u.askToReplace([]string{path}, func() { write(true) })
	} else {
		write(false)
	}
}
