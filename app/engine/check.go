package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"metalready/app/state"
	"metalready/installer/store"
	"metalready/probes/base/progress"
	"metalready/probes/diagnose"
	"metalready/probes/machine"
	"metalready/probes/model/report"
	"metalready/probes/pyenv"
	"metalready/probes/workload"
)

// CheckOptions says what to check.
type CheckOptions struct {
	Env  string
	All  bool // the capability matrix too
	Full bool // Apple's whole sample in place of a few steps
	// Device is report.GPU or report.CPU, or "" for the one that the environment is meant for.
	Device string

	// afterChange proves what was just installed, so the user's site-packages stay out.
	afterChange bool
}

// Check runs the workloads in an environment. Its report is never nil.
func (e *Engine) Check(ctx context.Context, options CheckOptions, sink progress.Sink) (*report.Report, error) {
	t, err := e.resolve(options.Env)
	if err != nil {
		return Failure(err), err
	}
	return e.work(ctx, "check of "+e.describeTarget(t).Name, sink, func(ctx context.Context, j *job) (*report.Report, error) {
		t, err := j.resolve(t.path) // its record may have changed before the lock was ours
		if err != nil {
			return nil, err
		}
		return j.check(ctx, t, options)
	})
}

func (j *job) check(ctx context.Context, t target, options CheckOptions) (*report.Report, error) {
	subject, guard, err := j.subject(t)
	if err != nil {
		return nil, err
	}
	ownDevice := subject.Device
	subject.NoUserSite, subject.Device = options.afterChange, cmp.Or(options.Device, ownDevice)
	archive, err := j.fetchDataset(ctx, options.Full)
	if err != nil {
		return nil, err
	}
	env := pyenv.Read(t.path)
	q, err := j.runQuick(ctx, subject, archive)
	if err != nil {
		return nil, err
	}
	result := report.New("", "")
	if subject.Device == ownDevice && guard.canStrengthen() {
		if q, result.Notes, err = j.tryFullCure(ctx, subject, archive, q); err != nil {
			return nil, err
		}
	}
	results := []workload.Result{q.training, q.numerics}
	if options.All {
		rows, err := j.runTasks(ctx, matrixOf(subject, env, guard.on && subject.Device == ownDevice, q.numerics), q.training.Imported)
		if err != nil {
			return nil, err
		}
		results = append(results, rows...)
	}
	for _, one := range results {
		result.Checks, result.Findings = append(result.Checks, one.Check), append(result.Findings, explained(one)...)
	}
	if subject.Device == report.GPU || t.record != nil && subject.Device == ownDevice {
		guard.advise(result.Findings)
	}
	result.Findings = append(result.Findings, diagnose.Shadowing(env, j.UserHome)...)
	report.WorstFirst(result.Findings)
	result.Verdict, result.Summary = report.Judge(result.Checks, result.Findings), summarise(subject, results)
	if result.Verdict == report.Fail {
		if err := j.blameFiles(ctx, t, result, subject.Device); err != nil {
			return nil, err
		}
	}
	if subject.Device != ownDevice {
		result.Env, result.Notes = j.describeTarget(t), append(result.Notes, noteOnDevice(subject, result.Verdict)...)
		return result, nil // the environment's standing is that of its own device
	}
	guard.offer(result)
	j.remember(t, result)
	return result, nil
}

// summarise words a check that did not fail.
func summarise(subject workload.Subject, results []workload.Result) string {
	trains := fmt.Sprintf("%s trains on the %s", subject.Framework.Title, subject.Device)
	var faults []string
	for _, result := range results {
		for _, finding := range result.Findings {
			if finding.Severity == report.Warn {
				faults = append(faults, finding.Title)
			}
		}
	}
	reduced := slices.ContainsFunc(results, func(r workload.Result) bool {
		return slices.ContainsFunc(r.Check.Measurements, func(m report.Measurement) bool { return m.Reduced })
	})
	switch {
	case len(faults) == 1:
		return trains + ", with one exception. " + faults[0] + "."
	case len(faults) > 1:
		return fmt.Sprintf("%s, with %d exceptions.", trains, len(faults))
	case reduced:
		return trains + ", and its numbers are right, at reduced precision."
	}
	return trains + ", and its numbers are right."
}

func noteOnDevice(subject workload.Subject, verdict report.Verdict) []string {
	if subject.Device != report.CPU || verdict == report.Fail {
		return nil
	}
	return []string{"To train on the CPU, begin your code with: " + subject.Framework.OnCPU}
}

// blameFiles leads a failed check with what the environment's files show, and offers a
// repair only if that could help.
func (j *job) blameFiles(ctx context.Context, t target, result *report.Report, device string) error {
	diagnosis, _, err := j.inspect(ctx, t, DoctorOptions{Deep: true})
	if err != nil {
		return err
	}
	causes := slices.DeleteFunc(diagnosis.Findings, func(f report.Finding) bool { return f.Severity != report.Fail })
	result.Findings = report.Merge(causes, result.Findings)
	result.Summary, result.Next = result.Findings[0].Title, j.waysOut(t)
	imports := !slices.ContainsFunc(result.Checks, func(c report.Check) bool { return c.Status == report.Skipped })
	if device == report.GPU && imports {
		result.Next = slices.Insert(result.Next, 0, checkOnCPUAction(t.path))
	}
	damaged := len(causes) > 0 && diagnosis.Next[0].ID == report.ActionRepair
	if damaged || t.record == nil || slices.ContainsFunc(result.Findings, func(f report.Finding) bool { return f.ID == report.BytecodeCorrupt }) {
		result.Next = append([]report.Action{repairAction(t.path)}, result.Next...)
	}
	return nil
}

// subject says what to run in an environment, and on which device it has to run.
func (j *job) subject(t target) (subject workload.Subject, guard guardState, err error) {
	subject = workload.Subject{Run: j.run, Prefix: t.path, Sink: j.sink, ReadOnly: t.record == nil, Device: report.CPU}
	if t.record != nil {
		sealed, err := j.State.Manifest(t.record)
		if err != nil {
			return subject, guard, err
		}
		subject.Device = sealed.Device
		subject.Framework, err = workload.LoadFramework(sealed.Framework)
		return subject, j.guardOf(t.record, sealed), err
	}
	env := pyenv.Read(t.path)
	if subject.Framework, err = frameworkOf(env); err != nil {
		return subject, guard, err
	}
	m, framework := j.Machine(), subject.Framework
	hasGPU := m.Platform() == machine.AppleSiliconMac || m.OS == machine.MacOS && m.GPU(machine.AMD) != nil
	if hasGPU && (framework.Plugin == nil || env.Version(framework.GPUPackage) != "") {
		subject.Device = report.GPU
	}
	return subject, guardState{Guard: framework.Guard}, nil
}

// frameworkOf gives the first framework that an environment has, else the first of all,
// whose failure to import then says what is missing.
func frameworkOf(env *pyenv.Env) (*workload.Framework, error) {
	frameworks, err := workload.Frameworks()
	if err != nil {
		return nil, err
	}
	return frameworks[max(0, slices.IndexFunc(frameworks, func(f *workload.Framework) bool { return f.In(env) }))], nil
}

func (j *job) fetchDataset(ctx context.Context, wanted bool) (string, error) {
	if !wanted {
		return "", nil
	}
	j.sink(progress.Stage{ID: progress.StageDownload, Title: "Download CIFAR-100"})
	data := j.Dataset
	item := store.Direct(j.run, data.Name, strings.TrimRight(data.URL, "/")+"/"+data.Name, data.SHA256, data.Size)
	err := j.store().Ensure(ctx, item, func(size int64) { j.sink(progress.Transfer{Done: size, Total: data.Size}) })
	return j.store().Path(data.SHA256), err
}

// remember keeps a result for the home screen. Failing to does not change the result.
func (j *job) remember(t target, result *report.Report) {
	if t.record != nil {
		t.record.LastCheck = &state.Result{
			Time: time.Now(), Verdict: result.Verdict, Summary: result.Summary, Checks: result.Checks, Findings: result.Findings,
			System: machine.SystemBuild(), Packages: contentOf(t.record),
		}
		if err := j.State.Save(t.record); err != nil {
			result.Notes = append(result.Notes, "The result could not be saved: "+err.Error())
		}
	}
	result.Env = j.describeTarget(t)
}
