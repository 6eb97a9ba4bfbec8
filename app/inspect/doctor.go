package inspect

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"metalready/app/home"
	"metalready/app/state"
	"metalready/installer/handoff"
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
func (e *Inspector) Doctor(ctx context.Context, options DoctorOptions) (*report.Report, error) {
	t, err := e.Find(options.Env)
	if err != nil {
		return nil, err
	}
	result, _, err := e.Diagnose(ctx, t, options)
	if err != nil {
		return nil, err
	}
	examined := "Examined " + t.Path
	if result.Env.Python != "" {
		examined += ", with Python " + result.Env.Python
	}
	result.Notes = append(result.Notes, examined+".")
	return result, nil
}

// Diagnose also gives the comparison with the manifest, for an environment of ours.
func (e *Inspector) Diagnose(ctx context.Context, t home.Target, options DoctorOptions) (result *report.Report, seen *home.Examined, err error) {
	request := diagnose.Request{Chosen: options.From != "", UserHome: e.UserHome, Deep: options.Deep}
	if request.Machine, err = e.MachineFrom(ctx, options.From); err != nil {
		return nil, nil, err
	}
	env := e.DescribeTarget(t)
	result = report.New(report.Pass, "")
	result.Env, result.Findings = env, []report.Finding{}
	var guard GuardState
	var notRebuilt string
	if t.Record == nil {
		if request.Env, err = home.Read(ctx, t.Path); err != nil {
			return nil, nil, err
		}
		notRebuilt = e.whyNotRebuilt(request.Env)
	} else {
		if seen, err = e.Examine(ctx, t.Record, options.Deep); err != nil {
			return nil, nil, err
		}
		guard = e.GuardOf(t.Record, seen.Sealed)
		request.Env, request.Managed, request.Device, request.GuardEdition = seen.Env, true, seen.Sealed.Device, guard.working()
		result.Findings = slices.Concat(result.Findings, seen.Drift.Findings(), e.KernelFindings(t.Record))
	}
	repairable := len(result.Findings) > 0 && !seen.Futile() && (!seen.Drift.Healthy() || e.KernelFindings(t.Record) != nil)
	request.Repairable, request.NotRebuilt = repairable, notRebuilt != ""
	defer home.CheckingFiles(ctx, env.Name)()
	found, against, err := diagnose.Inspect(ctx, request)
	if err = cmp.Or(err, context.Cause(ctx)); err != nil {
		return nil, nil, err
	}
	guard.advise(found)
	result.Summary = "Nothing wrong was found in the files of " + env.Name + ". " + cmp.Or(notRebuilt, "Only a check shows that it trains.")
	result.Machine, result.Findings = &against, report.Merge(result.Findings, found)
	result.Env.Python, result.Env.Packages = request.Env.Python, headline(request.Env.Distributions())
	if result.Verdict = report.Judge(nil, result.Findings); result.Verdict != report.Pass {
		result.Summary = env.Name + ": " + result.Findings[0].Title
	}
	if repairable || t.Record == nil && notRebuilt == "" && result.Verdict != report.Pass {
		result.Next = []report.Action{RepairAction(t.Path)}
	} else if result.Verdict == report.Fail {
		result.Next = e.WaysOut(t)
	}
	for _, setting := range diagnose.OnGPU(request, against) {
		result.Next = append(result.Next, offerSoundRelease(t, setting, setting.Faults())...)
	}
	if seen != nil && len(seen.Drift.ByHand) > 0 {
		result.Notes = append(result.Notes, seen.Drift.DescribeByHand())
	}
	guard.offer(result)
	noticeProject(t.Record, result)
	return result, seen, nil
}

// headline picks the packages that say what an environment is for.
func headline(versions map[string]string) (packages []report.Package) {
	frameworks, _ := workload.Frameworks()
	for _, framework := range frameworks {
		for _, name := range append(slices.Clone(framework.Distributions), framework.GPUPackage, framework.KeepMajor) {
			if pkg := (report.Package{Name: name, Version: versions[name]}); pkg.Version != "" && !slices.Contains(packages, pkg) {
				packages = append(packages, pkg)
			}
		}
	}
	return packages
}

// Envs lists the environments in the usual places, the app's own first.
func (e *Inspector) Envs() *report.Report {
	result := report.NewListing()
	var err error
	if result.Envs, err = e.Managed(); err != nil {
		result.Verdict, result.Notes = report.Warn, []string{err.Error()}
	}
	ours := slices.Clone(result.Envs)
	for _, found := range e.Discover() {
		// A protected folder is not looked at.
		if !pyenv.IsProtected(e.System, found.Prefix, e.UserHome) && e.OwnBase(found.Prefix) != "" {
			found.Source = home.SourceOwnBase
		}
		if !slices.ContainsFunc(ours, func(env report.Env) bool { return home.SameFolder(env.Path, found.Prefix) }) {
			result.Envs = append(result.Envs, report.Env{Name: filepath.Base(found.Prefix), Path: found.Prefix, Source: found.Source})
		}
	}
	for i := range result.Envs {
		if env := &result.Envs[i]; !pyenv.IsProtected(e.System, env.Path, e.UserHome) {
			python, versions := pyenv.Glance(env.Path)
			env.Python, env.Packages = python, headline(versions)
			if env.Project != nil {
				env.Project.Changed = e.projectChanged(env)
			}
		}
	}
	if len(result.Envs) == 0 {
		result.Notes = append(result.Notes, "No Python environment was found. `metalready setup` makes one.")
	}
	return result
}

// KernelFindings says if the environment's Jupyter kernel is not as setup left it.
func (e *Inspector) KernelFindings(record *state.Record) []report.Finding {
	kernel := pyenv.ReadKernel(cmp.Or(record.Kernel, handoff.KernelFolder(e.System, e.UserHome, record.Name)))
	if kernel.Program == pyenv.Interpreter(record.Path) {
		return nil
	}
	return []report.Finding{report.Risky(report.WrongKernel, "The environment's Jupyter kernel is missing, or runs another Python",
		strings.TrimSpace(kernel.Folder+" "+kernel.Program), "Repair the environment.")}
}
