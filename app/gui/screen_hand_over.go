package gui

import (
	"context"
	"path/filepath"

	"metalready/app/engine"
	"metalready/app/state"
	"metalready/installer/exported"
	"metalready/installer/pack"
	"metalready/probes/model/report"
)

// asHandOver reports whether a file is a lock or a pack, and says which.
func asHandOver(_ context.Context, path string) (engine.RebuildOptions, bool) {
	if pack.Looks(path) || filepath.Ext(path) == pack.Extension {
		return engine.RebuildOptions{Pack: path}, true
	}
	return engine.RebuildOptions{Lock: path}, exported.Looks(path)
}

func (u *ui) planRebuild(options engine.RebuildOptions) {
	f := flow{guided: true, verb: "Install", title: "Installing", takesIndex: true}
	f.request = &state.Request{Lock: options.Lock, Pack: options.Pack, Name: options.Name}
	u.drive(f, func(ctx context.Context, choices engine.Choices) (*engine.Change, error) {
		chosen := options
		chosen.NoCheck, chosen.IndexChoices = choices.NoCheck, choices.IndexChoices
		return u.engine.PlanRebuild(ctx, chosen)
	})
}

// exportPack asks for a folder, since the drawn Save dialog would empty a file before the pack is whole.
func (u *ui) exportPack(env report.Env, recording string) {
	u.pickFolder(func(folder string) {
		u.exportTo(engine.ExportOptions{Env: env.Path, Pack: filepath.Join(folder, env.Name+pack.Extension), For: recording})
	})
}
