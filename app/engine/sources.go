package engine

import (
	"context"
	"slices"

	"metalready/app/job"
	"metalready/installer/resolve"
	"metalready/probes/base/progress"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/report"
	"metalready/probes/model/spec"
	"metalready/probes/pep508"
	"metalready/probes/pyenv"
)

// unbuilt lists the wheels of the plan that have to be built: new ones, and those that the store has lost.
func (e *Engine) unbuilt(r *revision) (requests []spec.Request) {
	for _, file := range r.plan.Install {
		if !file.Built || e.Inspect.Store().Holds(file.SHA256) {
			continue
		}
		request := spec.Request{Manager: pyenv.Pip, Name: file.Name, Line: file.Name + "==" + file.Version}
		if at := slices.IndexFunc(r.next.Spec.Asked, request.Same); at >= 0 && r.next.Spec.Asked[at].Direct {
			request = r.next.Spec.Asked[at]
		}
		if !slices.ContainsFunc(r.builds, request.Same) {
			requests = append(requests, request)
		}
	}
	return append(requests, r.builds...)
}

// buildSources builds what the plan needs, and aims at the lock that has those wheels.
func (e *Engine) buildSources(ctx context.Context, j *job.Job, r *revision) error {
	var built []lockfile.File
	for requests := e.unbuilt(r); len(requests) > 0; requests = e.unbuilt(r) {
		linker, lock, wanted := e.Tools.Linker(ctx, j, r.supply()), r.plan.Lock.Clone(), *r.next.Spec
		for _, request := range requests {
			j.Sink(progress.Stage{ID: progress.StageBuild, Title: "Build " + request.String() + " from its source"})
			file, err := linker.BuildWheel(ctx, lock, request, r.soundPython())
			if err != nil {
				return err
			}
			if err := requireAsNamed(request, file, wanted, built); err != nil {
				return err
			}
			if built = append(built, file); request.Direct {
				request.Name = file.Name
				wanted = wanted.With(request)
			}
			if old := lock.Find(pyenv.Pip, file.Name); old != nil {
				*old = file
			}
		}
		r.builds = nil
		if r.aim(lock); r.input == nil { // a repair, which keeps to its lock
			return nil
		}
		input := *r.input
		input.Spec, input.Built, input.Changed = wanted, built, slices.Clone(input.Changed)
		for i, changed := range input.Changed {
			if at := slices.IndexFunc(wanted.Asked, changed.Same); at >= 0 {
				input.Changed[i] = wanted.Asked[at]
			}
		}
		if err := e.resolveSpec(ctx, j, r, input); err != nil {
			return err
		}
	}
	return nil
}

// requireAsNamed refuses a wheel that turns out to be something that it may not be.
func requireAsNamed(request spec.Request, file lockfile.File, wanted spec.Spec, built []lockfile.File) error {
	if limit, _ := wanted.Limit(file.Name); limit.Exact() || !pep508.Meets(file.Version, limit.Specifier) && limit.Specifier != "" {
		return resolve.Conflicts{{Kind: resolve.Protected, Request: request.String(), Culprit: limit.String(), Facts: []string{"it holds " + file.Name + " " + file.Version}}}
	}
	if request.Name != "" && request.Name != file.Name || slices.ContainsFunc(built, func(f lockfile.File) bool { return f.Name == file.Name }) {
		return report.NewProblem(report.BuildFailed, request.String()+" is not the package that it was taken for", "its source gave "+file.File,
			"Nothing was changed. Give its address or folder once, without a name.")
	}
	return nil
}

// soundPython gives the environment's Python if wheels can be built with it, or "".
func (r *revision) soundPython() string {
	if r.seen == nil || !r.seen.Drift.Healthy() || r.plan.Lock.Version("python") != r.seen.Sealed.Lock.Version("python") {
		return ""
	}
	return pyenv.Interpreter(r.record.Path)
}
