package engine

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"metalready/app/job"
	"metalready/installer/exported"
	"metalready/installer/pack"
	"metalready/probes/base/progress"
	"metalready/probes/base/transient"
	"metalready/probes/model/lockfile"
)

// writePack puts the pack in its place only once it is whole.
func (e *Engine) writePack(ctx context.Context, j *job.Job, supply Supply, env *exported.Env, options ExportOptions) error {
	files, err := e.packFiles(&env.Lock)
	if err = errors.Join(err, env.Validate()); err != nil {
		return err
	}
	folder := filepath.Dir(options.Pack)
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	if err := requireRoom(folder, lockfile.Size(files)); err != nil {
		return err
	}
	j.Sink(progress.Stage{ID: progress.StageDownload, Title: "Download and check the packages"})
	if err := e.Tools.Linker(ctx, j, supply).Fetch(ctx, files); err != nil {
		return err
	}
	j.Sink(progress.Stage{ID: progress.StagePack, Title: "Write the pack"})
	draft, err := transient.NewDraft(options.Pack, 0o644, e.State.Register())
	if err != nil {
		return err
	}
	defer draft.Discard()
	if err := pack.Write(ctx, draft, env, files, e.Store(), j.Sink); err != nil {
		return err
	}
	if err := requirePlaceForPack(options); err != nil { // writing took a while
		return err
	}
	return draft.Commit()
}
