package engine

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"metalready/app/home"
	"metalready/app/inspect"
	"metalready/app/job"
	"metalready/installer/resolve"
	"metalready/probes/base/progress"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/manifest"
	"metalready/probes/model/report"
	"metalready/probes/model/spec"
	"metalready/probes/pyenv"
	"metalready/probes/workload"
)

// planBeside repairs someone else's environment without touching it: it builds one of
// ours on the nearest stack, and carries over the packages that fit.
func (e *Engine) planBeside(ctx context.Context, t home.Target, noCheck bool) (*Change, error) {
	diagnosis, _, err := e.Inspect.Diagnose(ctx, t, inspect.DoctorOptions{Deep: true})
	if err != nil {
		return nil, err
	}
	theirs, err := home.Read(ctx, t.Path)
	if err != nil {
		return nil, err
	}
	framework, err := inspect.FrameworkOf(theirs)
	if err != nil {
		return nil, err
	}
	id, warning := e.nearestStack(theirs, framework)
	goal, err := e.goalOfStack(ctx, SetupOptions{Stack: id, Name: e.nameFrom(filepath.Base(t.Path), "-ready"), NoCheck: noCheck})
	if err != nil {
		return nil, err
	}
	if goal.Base, err = e.planBase(ctx, goal.Lock.Platform, ""); err != nil {
		return nil, err
	}
	wanted, left := worthCarrying(theirs, framework, goal.Lock)
	goal.Carry, goal.Before, goal.Imports = wanted, diagnosis.Findings, importOrWarn
	goal.Title = "Build " + goal.Name + " beside " + filepath.Base(t.Path)
	goal.Why = t.Path + " was not made by MetalReady, so it is left exactly as it is. " + goal.Why
	if warning != "" {
		goal.Warnings = append(goal.Warnings, warning)
	}
	if diagnosis.Verdict == report.Pass {
		goal.Warnings = append(goal.Warnings, "Nothing wrong was found in its files, so you may not need this.")
	}
	if len(left) > 0 {
		goal.Warnings = append(goal.Warnings, "Not carried over: "+strings.Join(left, "; ")+".")
	}
	return e.plan(ctx, goal)
}

func major(version string) string {
	number, _, _ := strings.Cut(version, ".")
	return number
}

// stackOnTop gives the stack of another framework that runs on theirs, if they have both, or "".
func (e *Engine) stackOnTop(theirs *pyenv.Env, framework *workload.Framework) string {
	for _, candidate := range e.Stacks {
		top, err := workload.LoadFramework(candidate.Framework)
		if err == nil && top.ID != framework.ID && top.Beneath(candidate.ID).ID == framework.ID && e.keepsMajor(candidate.ID, theirs, top) {
			return candidate.ID
		}
	}
	return ""
}

// keepsMajor reports whether a stack suits this machine, and has the major version that their code depends on.
func (e *Engine) keepsMajor(id string, theirs *pyenv.Env, framework *workload.Framework) bool {
	choice, err := e.Stacks.Choose(id, e.Machine())
	if err != nil {
		return false
	}
	lock, err := choice.LoadLock()
	return err == nil && major(lock.Version(framework.KeepMajor)) == major(theirs.Version(framework.KeepMajor))
}

// nearestStack keeps the user's code on the major version that it was written for.
func (e *Engine) nearestStack(theirs *pyenv.Env, framework *workload.Framework) (id, warning string) {
	have := major(theirs.Version(framework.KeepMajor))
	if have == "" {
		return cmp.Or(e.stackOnTop(theirs, framework), framework.ID), ""
	}
	for _, candidate := range e.Stacks {
		if candidate.Framework == framework.ID && e.keepsMajor(candidate.ID, theirs, framework) {
			return candidate.ID, ""
		}
	}
	return framework.ID, fmt.Sprintf("MetalReady has no tested %s %s for this machine, so your code may need changes.", framework.KeepMajor, have)
}

// worthCarrying lists the packages that the user's own work needs: those that nothing there
// asks for, and those that a project of theirs does. What the stack replaces is left out.
func worthCarrying(theirs *pyenv.Env, framework *workload.Framework, lock *lockfile.Lock) (wanted []report.Package, left []string) {
	replaced := slices.Concat(framework.Distributions, framework.Replaces, []string{framework.GPUPackage})
	graph := theirs.Graph(lock.Platform, nil)
	holdsPython := func(pkg *pyenv.Package) bool {
		return slices.ContainsFunc(pkg.Files, func(f pyenv.File) bool { return strings.Contains(f.Path, "/site-packages/") })
	}
	for i, pkg := range theirs.Packages {
		needers := graph.NeededBy[theirs.Owner(&theirs.Packages[i])]
		// A project that is installed from its folder is not carried, so it cannot bring what it needs.
		ofProject := slices.ContainsFunc(needers, func(p *pyenv.Package) bool { return p.Direct })
		switch {
		case slices.Contains(replaced, pkg.Name) || lock.Version(pkg.Name) != "":
		case pkg.Direct:
			left = append(left, pkg.String()+", installed from a folder or an address")
		case len(needers) > 0 && !ofProject:
		case pkg.Manager == pyenv.Pip:
			wanted = append(wanted, report.Package{Name: pkg.Name, Version: pkg.Version})
		case !holdsPython(&pkg):
			left = append(left, pkg.String()+", a conda package")
		}
	}
	return wanted, left
}

func (e *Engine) carryOver(r *revision) Step {
	words := "Carry over those of your packages that fit its tested versions: " + report.List(r.Carry) + ". One that comes only as source is built, which runs its code"
	return Step{Words: []string{words}, work: func(ctx context.Context, j *job.Job) error { return e.carry(ctx, j, r, r.Carry) }}
}

// carry asks a new environment for each package, at the user's version if that fits.
func (e *Engine) carry(ctx context.Context, j *job.Job, r *revision, packages []report.Package) error {
	j.Sink(progress.Stage{ID: progress.StageResolve, Title: "Find which of your packages fit"})
	input := resolve.Input{Previous: r.plan.Lock, Prefer: map[string]string{}}
	for _, pkg := range packages {
		input.Changed, input.Prefer[pkg.Name] = append(input.Changed, spec.Named(pyenv.Pip, pkg.Name)), pkg.Version
	}
	input.Spec = r.Manifest.Spec.With(input.Changed...)
	left, err := e.resolveMost(ctx, j, r, input)
	if err != nil {
		return err
	}
	r.Manifest.Also = e.companionsIn(r.plan.Lock, r.Manifest.Framework)
	for _, pkg := range packages {
		if at := slices.IndexFunc(left, func(c resolve.Conflict) bool { return c.Name == pkg.Name }); at >= 0 {
			r.Notes = append(r.Notes, fmt.Sprintf("%s %s was not carried over. %s.", pkg.Name, pkg.Version, left[at].Finding().Title))
		} else if version := r.plan.Lock.Version(pkg.Name); version != pkg.Version && version != "" {
			r.Notes = append(r.Notes, fmt.Sprintf("%s is now %s, since %s does not fit.", pkg.Name, version, pkg.Version))
		}
	}
	return nil
}

// companionsIn gives the further frameworks that came along into a lock, so that they are checked too.
func (e *Engine) companionsIn(lock *lockfile.Lock, main string) (also []manifest.Companion) {
	frameworks, _ := workload.Frameworks()
	beneath := frameworks[slices.IndexFunc(frameworks, func(f *workload.Framework) bool { return f.ID == main })].Beneath(lock.Stack)
	for _, framework := range frameworks {
		if choice, err := e.Stacks.Choose(framework.ID, e.Machine()); err == nil && framework.ID != beneath.ID && framework.LockedIn(lock) && !framework.Incidental(lock.Version) {
			also = append(also, manifest.Companion{Framework: framework.ID, Device: choice.Device})
		}
	}
	return also
}
