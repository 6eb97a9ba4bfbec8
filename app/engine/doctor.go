package engine

import (
	"context"
	"path/filepath"
	"slices"

	"metalready/probes/diagnose"
	"metalready/probes/model/report"
	"metalready/probes/pyenv"
	"metalready/probes/workload"
)

// DoctorOptions says what to inspect.
type DoctorOptions struct {
	Env  string
	Deep bool   // compare hashes too
	From string // judge against a recorded machine
}

// Doctor inspects an environment from its files, and runs nothing in it.
func (e *Engine) Doctor(ctx context.Context, options DoctorOptions) (*report.Report, error) {
	t, err := e.resolve(options.Env)
	if err != nil {
		return nil, err
	}
	result, _, err := e.inspect(ctx, t, options)
	return result, err
}

// inspect also gives the comparison with the manifest, for an environment of ours.
func (e *Engine) inspect(ctx context.Context, t target, options DoctorOptions) (result *report.Report, seen *examined, err error) {
	request := diagnose.Request{Chosen: options.From != "", UserHome: e.UserHome, Deep: options.Deep}
	if request.Machine, err = e.MachineFrom(options.From); err != nil {
		return nil, nil, err
	}
	result = report.New(report.Pass, "Nothing wrong was found in its files. Only a check shows that it trains.")
	result.Env, result.Findings = e.describeTarget(t), []report.Finding{}
	var guard guardState
	if t.record == nil {
		request.Env = pyenv.Read(t.path)
	} else {
		if seen, err = e.examine(ctx, t.record, options.Deep); err != nil {
			return nil, nil, err
		}
		guard = e.guardOf(t.record, seen.sealed)
		request.Env, request.Managed, request.Device, request.GuardEdition = seen.env, true, seen.sealed.Device, guard.working()
		result.Findings = slices.Concat(result.Findings, seen.drift.Findings(), e.kernelFindings(t.record))
	}
	repairable := len(result.Findings) > 0 && !seen.futile() && (!seen.drift.Healthy() || e.kernelFindings(t.record) != nil)
	found, against, err := diagnose.Inspect(ctx, request)
	if err != nil {
		return nil, nil, err
	}
	guard.advise(found)
	result.Machine, result.Findings = &against, report.Merge(result.Findings, found)
	result.Env.Python, result.Env.Packages = request.Env.Python, headline(request.Env.Distributions())
	if result.Verdict = report.Judge(nil, result.Findings); result.Verdict != report.Pass {
		result.Summary = result.Findings[0].Title
	}
	if repairable || t.record == nil && result.Verdict != report.Pass {
		result.Next = []report.Action{repairAction(t.path)}
	} else if result.Verdict == report.Fail {
		result.Next = e.waysOut(t)
	}
	guard.offer(result)
	return result, seen, nil
}

// headline picks the packages that say what an environment is for.
func headline(versions map[string]string) (packages []report.Package) {
	frameworks, _ := workload.Frameworks()
	for _, framework := range frameworks {
		for _, name := range append(slices.Clone(framework.Distributions), framework.GPUPackage, framework.KeepMajor) {
			if versions[name] != "" {
				packages = append(packages, report.Package{Name: name, Version: versions[name]})
			}
		}
	}
	return packages
}

func (e *Engine) discover() []pyenv.Found {
	var ours []string
	if bases, err := e.State.Bases(); err == nil {
		for _, base := range bases.Made {
			ours = append(ours, base.Path)
		}
	}
	return pyenv.Discover(e.System, e.UserHome, ours...)
}

// Envs lists the environments in the usual places, the app's own first.
func (e *Engine) Envs() *report.Report {
	result := report.New(report.Pass, "")
	var err error
	if result.Envs, err = e.Managed(); err != nil {
		result.Verdict, result.Notes = report.Warn, []string{err.Error()}
	}
	ours := slices.Clone(result.Envs)
	for _, found := range e.discover() {
		if !slices.ContainsFunc(ours, func(env report.Env) bool { return sameFolder(env.Path, found.Prefix) }) {
			result.Envs = append(result.Envs, report.Env{Name: filepath.Base(found.Prefix), Path: found.Prefix, Source: found.Source})
		}
	}
	for i := range result.Envs {
		if env := &result.Envs[i]; !pyenv.IsProtected(e.System, env.Path, e.UserHome) {
			python, versions := pyenv.Glance(env.Path)
			env.Python, env.Packages = python, headline(versions)
		}
	}
	if len(result.Envs) == 0 {
		result.Notes = append(result.Notes, "No Python environment was found. `metalready setup` makes one.")
	}
	return result
}
