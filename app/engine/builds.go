package engine

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"metalready/app/job"
	"metalready/installer/resolve"
	"metalready/installer/sources"
	"metalready/installer/stack"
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
		if !file.Built || r.Pack != nil && r.Pack.Has(file) || e.Store().Holds(file.SHA256) {
			continue
		}
		request := spec.Request{Manager: pyenv.Pip, Name: file.Name, Line: file.Name + "==" + file.Version}
		if file.Source != "" {
			request.Hashes = []string{sources.HashOf(file)}
		}
		if at := slices.IndexFunc(r.Manifest.Spec.Asked, request.Same); at >= 0 && r.Manifest.Spec.Asked[at].Direct {
			request = r.Manifest.Spec.Asked[at]
		}
		if !slices.ContainsFunc(r.Builds, request.Same) {
			requests = append(requests, request)
		}
	}
	return append(requests, r.Builds...)
}

// buildSources builds what the plan needs, and aims at the lock that has those wheels.
func (e *Engine) buildSources(ctx context.Context, j *job.Job, r *revision) error {
	var built []lockfile.File
	for requests := e.unbuilt(r); len(requests) > 0; requests = e.unbuilt(r) {
		builder, lock, wanted := r.builder, r.plan.Lock.Clone(), *r.Manifest.Spec
		if builder == nil {
			builder = e.Tools.Linker(ctx, j, r.supply())
		}
		if r.input != nil {
			wanted = r.input.Spec
		}
		for _, request := range requests {
			j.Sink(progress.Stage{ID: progress.StageBuild, Title: "Build " + request.String() + " from its source"})
			file, err := builder.BuildWheel(ctx, forBuilding(lock), request, r.soundPython())
			if err == nil {
				err = requireAsNamed(request, file, wanted, built)
			}
			if r.doesWithout(request, err) {
				if request.Direct {
					wanted = wanted.Without(request)
				}
				continue
			} else if err != nil {
				return err
			}
			if old := lock.Find(pyenv.Pip, file.Name); old != nil && !request.Direct {
				file.Source = old.Source
			}
			if built = append(built, file); request.Direct {
				request.Name = file.Name
				wanted = wanted.With(request)
			}
			if old := lock.Find(pyenv.Pip, file.Name); old != nil {
				*old = file
			}
		}
		r.Builds = nil
		if r.aim(lock); r.input == nil { // a repair, which keeps to its lock
			return nil
		}
		input := *r.input
		input.Spec, input.Built, input.Changed = wanted, built, nil
		for _, changed := range r.input.Changed {
			if at := slices.IndexFunc(wanted.Asked, changed.Same); at >= 0 {
				input.Changed = append(input.Changed, wanted.Asked[at])
			}
		}
		if err := e.resolveSpec(ctx, j, r, input); err != nil {
			return err
		}
	}
	return nil
}

// doesWithout reports whether a project goes on after a build that failed, and arranges for that.
func (r *revision) doesWithout(request spec.Request, failure error) bool {
	problem, known := errors.AsType[*report.Problem](failure)
	conflicts, refused := errors.AsType[resolve.Conflicts](failure)
	switch {
	case r.translated == nil || !known && !refused:
		return false
	case known && (problem.ID == report.HashMismatch || problem.ID == report.ProjectIndexUnavailable):
		return false
	case refused:
		r.translated.fitted.Left = append(r.translated.fitted.Left, conflicts...)
	case request.Direct:
		r.translated.fitted.Left = append(r.translated.fitted.Left, resolve.Conflict{Kind: resolve.Unbuilt, Request: request.String(), Facts: []string{lastWords(problem)}})
	case slices.Contains(r.input.Unbuildable, request.Name):
		return false
	default:
		r.input.Unbuildable = append(r.input.Unbuildable, request.Name)
		r.Notes = append(r.Notes, problem.Title+", so the plan was changed to do without that: "+lastWords(problem))
	}
	return true
}

// lastWords gives the line of a failed build that says the most.
func lastWords(problem *report.Problem) string {
	if problem.ID != report.BuildFailed {
		return problem.Title
	}
	lines := strings.Split(problem.Evidence, "\n")
	if at := slices.IndexFunc(lines, telling.MatchString); at >= 0 {
		return strings.TrimSpace(lines[at])
	}
	return "the log has its output"
}

var telling = regexp.MustCompile(`^\s*(\w+Error: |fatal: |error: [^sm])`)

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

// forBuilding gives the least of a lock that a build needs. Without a sound Python, all of
// its conda packages are linked for each build.
func forBuilding(lock *lockfile.Lock) *lockfile.Lock {
	bare, err := stack.LoadLock(stack.PythonLockName(pyenv.MinorVersion(lock.Version("python")), lock.Platform))
	if err != nil || lock.Find(pyenv.Conda, "git") != nil || bare.Version("python") != lock.Version("python") {
		return lock
	}
	bare.UV = lock.UV
	return bare
}

// soundPython gives the environment's Python if wheels can be built with it, or "".
func (r *revision) soundPython() string {
	if r.Seen == nil || !r.Seen.Drift.Healthy() || r.plan.Lock.Version("python") != r.Seen.Sealed.Lock.Version("python") {
		return ""
	}
	return pyenv.Interpreter(r.record.Path)
}
