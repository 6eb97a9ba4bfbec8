package engine

import (
	"context"
	"slices"
	"strings"

	"metalready/app/job"
	"metalready/installer/pack"
	"metalready/installer/sources"
	"metalready/probes/base/progress"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/report"
)

// packFiles lists what a pack of a lock holds. uv and Miniforge are this release's own.
func (e *Engine) packFiles(lock *lockfile.Lock) ([]lockfile.File, error) {
	parts, err := e.Release.Parts(lock.Platform)
	if uv := e.Inspect.Stacks.UVFor(lock.Platform); uv != nil {
		parts = append(parts, *uv)
	}
	return pack.Distinct(append(lock.Packages(), parts...)), err
}

func withoutBuilds(lock *lockfile.Lock) *lockfile.Lock {
	lock = lock.Clone()
	for i := range lock.Wheels {
		lock.Wheels[i].Built = false
	}
	return lock
}

// unloadFirst has a change begin by filling the store from the pack. All of it goes there,
// Miniforge too, so that no repair needs the network or the pack.
func (b *rebuild) unloadFirst(e *Engine, change *Change) error {
	files, err := e.packFiles(&b.env.Lock)
	if err != nil {
		return err
	}
	plan, lacking := change.Report.Plan, slices.DeleteFunc(slices.Clone(files), b.pack.Has)
	plan.DiskBytes += sources.MissingBytes(e.Inspect.Store(), files) - plan.DownloadBytes
	if plan.DownloadBytes = sources.MissingBytes(e.Inspect.Store(), lacking); plan.DownloadBytes > 0 {
		plan.Warnings = append(plan.Warnings, "The pack's Miniforge or uv is not the one that this release of MetalReady trusts, so installing may need the network. "+
			"To do without it, use the release that made the pack.")
	} else if b.revision != nil && b.base.installer != nil {
		plan.Steps[0] = "Build Miniforge in " + b.base.Prefix + ", from the pack"
	}
	if built := builtIn(&b.env.Lock); len(built) > 0 {
		plan.Warnings = append(plan.Warnings, "The pack's maker built these, so no index vouches for them: "+strings.Join(built, ", ")+".")
	}
	plan.Steps = slices.Insert(plan.Steps, 0, "Copy the pack's files, checking each by SHA-256, and keep them for Repair")
	change.Stages = slices.Insert(change.Stages, 0, progress.StageUnpack)
	apply := change.apply
	change.apply = func(ctx context.Context, j *job.Job) (*report.Report, error) {
		j.Sink(progress.Stage{ID: progress.StageUnpack, Title: "Check and copy the pack's files"})
		if err := b.pack.Unload(ctx, files, e.Inspect.Store(), j.Sink); err != nil {
			return nil, err
		}
		return apply(ctx, j)
	}
	return nil
}
