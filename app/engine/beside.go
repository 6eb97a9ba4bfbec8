package engine

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"metalready/app/state"
	"metalready/probes/base/progress"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/report"
	"metalready/probes/pep508"
	"metalready/probes/pyenv"
	"metalready/probes/workload"
)

// planBeside repairs someone else's environment without touching it: it builds one of
// ours on the nearest stack, and carries over the packages that fit.
func (e *Engine) planBeside(ctx context.Context, t target, noCheck bool) (*Change, error) {
	diagnosis, _, err := e.inspect(ctx, t, DoctorOptions{Deep: true})
	if err != nil {
		return nil, err
	}
	theirs := pyenv.Read(t.path)
	framework, err := frameworkOf(theirs)
	if err != nil {
		return nil, err
	}
	id, warning := e.nearestStack(theirs, framework)
	s, err := e.chooseSetup(SetupOptions{Stack: id, Name: e.nameBeside(t.path), NoCheck: noCheck}, e.Machine())
	if err != nil {
		return nil, err
	}
	if err := s.locate(ctx, e); err != nil {
		return nil, err
	}
	if err := e.requireFreeName(s.Name, s.path); err != nil {
		return nil, err
	}
	wanted, left := worthCarrying(theirs, framework, s.lock)
	change := s.change(e, e.Machine())
	plan := change.Report.Plan
	plan.Title, plan.Why = "Build "+s.Name+" beside "+filepath.Base(t.path), t.path+" was not made by MetalReady, so it is left exactly as it is. "+plan.Why
	if len(wanted) > 0 {
		plan.Steps = slices.Insert(plan.Steps, 2, "Carry over those of your packages that fit its pins: "+report.List(wanted))
	}
	if warning != "" {
		plan.Warnings = append(plan.Warnings, warning)
	}
	if diagnosis.Verdict == report.Pass {
		plan.Warnings = append(plan.Warnings, "Nothing wrong was found in its files, so you may not need this.")
	}
	if len(left) > 0 {
		plan.Warnings = append(plan.Warnings, "Not carried over: "+strings.Join(left, "; ")+".")
	}
	change.Report.Findings = diagnosis.Findings
	change.apply = func(ctx context.Context, j *job) (*report.Report, error) {
		record, err := j.install(ctx, s, plan.DiskBytes)
		if err != nil {
			return nil, err
		}
		record, notes, err := j.carryOver(ctx, record, wanted)
		if err != nil {
			return nil, err
		}
		result, err := j.conclude(ctx, record, noCheck, s.Name+" is built beside your environment. It has not been checked yet.", notes...)
		if err == nil {
			result.Before = diagnosis.Findings
		}
		return result, err
	}
	return change, nil
}

func major(version string) string {
	number, _, _ := strings.Cut(version, ".")
	return number
}

// nearestStack keeps the user's code on the major version that it was written for.
func (e *Engine) nearestStack(theirs *pyenv.Env, framework *workload.Framework) (id, warning string) {
	have := major(theirs.Version(framework.KeepMajor))
	if have == "" {
		return framework.ID, ""
	}
	for _, candidate := range e.Stacks {
		if choice, err := e.Stacks.Choose(candidate.ID, e.Machine()); err == nil && candidate.Framework == framework.ID {
			if lock, err := choice.LoadLock(); err == nil && major(lock.Version(framework.KeepMajor)) == have {
				return candidate.ID, ""
			}
		}
	}
	return framework.ID, fmt.Sprintf("No stack for this machine has %s %s, so your code may need changes.", framework.KeepMajor, have)
}

func (e *Engine) nameBeside(path string) string {
	stem := strings.Trim(regexp.MustCompile(`[^A-Za-z0-9._-]+`).ReplaceAllString(filepath.Base(path), "-"), "._-")
	return e.unusedName(cmp.Or(stem[:min(len(stem), 30)], "env") + "-ready")
}

// worthCarrying lists the packages that the user asked for themselves: those that nothing
// else there needs, and that the stack does not replace.
func worthCarrying(theirs *pyenv.Env, framework *workload.Framework, lock *lockfile.Lock) (wanted []report.Package, left []string) {
	replaced := slices.Concat(framework.Distributions, framework.Replaces, []string{framework.GPUPackage})
	needed := theirs.Needed()
	for _, pkg := range theirs.Packages {
		switch {
		case needed[pep508.Normalize(pkg.Name)] || slices.Contains(replaced, pkg.Name) || lock.Version(pkg.Name) != "":
		case pkg.Manager == pyenv.Conda:
			if !slices.ContainsFunc(pkg.Files, func(f pyenv.File) bool { return strings.Contains(f.Path, "/site-packages/") }) {
				left = append(left, pkg.String()+", a conda package")
			}
		case pkg.Direct:
			left = append(left, pkg.String()+", installed from a folder or an address")
		default:
			wanted = append(wanted, report.Package{Name: pkg.Name, Version: pkg.Version})
		}
	}
	return wanted, left
}

// carryOver adds each package at the user's version if that fits, else at one that does.
func (j *job) carryOver(ctx context.Context, record *state.Record, wanted []report.Package) (*state.Record, []string, error) {
	if len(wanted) == 0 {
		return record, nil, nil
	}
	j.sink(progress.Stage{ID: progress.StageInstall, Title: "Find which of your packages fit"})
	seen, err := j.examine(ctx, record, false)
	if err != nil {
		return nil, nil, err
	}
	search, err := j.newSearch(ctx, j.run, seen)
	if err != nil {
		return nil, nil, err
	}
	defer search.close()
	var requirements, notes []string
	var files []lockfile.File
	for _, pkg := range wanted {
		var reason string
		for _, line := range []string{pkg.Name + "==" + pkg.Version, pkg.Name} {
			found, refused, err := search.resolve(ctx, append(slices.Clone(requirements), line))
			if err != nil {
				return nil, nil, err
			}
			if refused == nil {
				requirements, files, reason = append(requirements, line), found, ""
				break
			}
			reason = refused.Title
		}
		if version := (&lockfile.Lock{Wheels: files}).Version(pkg.Name); reason != "" {
			notes = append(notes, fmt.Sprintf("%s %s was not carried over. %s.", pkg.Name, pkg.Version, reason))
		} else if version != pkg.Version {
			notes = append(notes, fmt.Sprintf("%s is now %s, since %s does not fit.", pkg.Name, version, pkg.Version))
		}
	}
	if len(files) == 0 {
		return record, notes, nil
	}
	added, more, err := planRebuild(seen, extended(seen.sealed.Lock, requirements, files), "addition").apply(ctx, j, search.base)
	if err != nil && ctx.Err() == nil { // the environment itself stands
		return record, append(notes, "Your packages could not be carried over: "+causesOf(err)[0].Title+"."), nil
	}
	return added, append(notes, more...), err
}
