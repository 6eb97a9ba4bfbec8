package engine

import (
	"context"
	"strings"

	"metalready/app/job"
	"metalready/installer/exported"
	"metalready/installer/pack"
	"metalready/probes/base/progress"
	"metalready/probes/model/lockfile"
)

// packFiles lists what a pack of a lock holds. uv and Miniforge are this release's own.
func (e *Engine) packFiles(lock *lockfile.Lock) ([]lockfile.File, error) {
	parts, err := e.Release.Parts(lock.Platform)
	if uv := e.Stacks.UVFor(lock.Platform); uv != nil {
		parts = append(parts, *uv)
	}
	return pack.Distinct(append(lock.Packages(), parts...)), err
}

// unloadPack fills the store with all of a pack, Miniforge too, so that no repair needs the network or the pack.
func (e *Engine) unloadPack(r *revision) Step {
	return Step{
		Words:  []string{"Copy the pack's files, checking each by SHA-256, and keep them for Repair"},
		Stages: []string{progress.StageUnpack},
		work: func(ctx context.Context, j *job.Job) error {
			files, err := e.packFiles(&r.Pack.Env.Lock)
			if err != nil {
				return err
			}
			j.Sink(progress.Stage{ID: progress.StageUnpack, Title: "Check and copy the pack's files"})
			return r.Pack.Unload(ctx, files, e.Store(), j.Sink)
		},
	}
}

func packWarnings(env *exported.Env, lackingBytes int64) (warnings []string) {
	if lackingBytes > 0 {
		warnings = append(warnings, "The pack's Miniforge or uv is not the one that this release of MetalReady trusts, so installing may need the network. "+
			"To do without it, use the release that made the pack.")
	}
	if built := builtIn(&env.Lock); len(built) > 0 {
		warnings = append(warnings, "The pack's maker built these, so no index vouches for them: "+strings.Join(built, ", ")+".")
	}
	return warnings
}
