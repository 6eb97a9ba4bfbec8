package inspect

import (
	"context"
	"slices"
	"strings"

	"metalready/app/home"
	"metalready/probes/base/progress"
	"metalready/probes/machine"
	"metalready/probes/model/report"
	"metalready/probes/pyenv"
	"metalready/probes/workload"
)

// trial is one framework's part of a check.
type trial struct {
	fullCure bool // the narrow one was not enough
	workload.Subject
	ownDevice string // the one that it is meant for in this environment
	guard     GuardState
	shared    bool // the environment has other frameworks too

	results []workload.Result // training first
	notes   []string
}

// trialsOf says what to run in an environment, its main framework first.
func (c checker) trialsOf(ctx context.Context, t home.Target, env *pyenv.Env) (trials []*trial, err error) {
	subject := workload.Subject{Run: c.Run, Prefix: t.Path, Sink: c.Sink, ReadOnly: t.Record == nil}
	if t.Record == nil {
		frameworks, err := subject.FindFrameworks(ctx, env)
		for _, subject.Framework = range frameworks {
			subject.Known = subject.Framework.SettingIn(env.Version, c.Machine())
			trials = append(trials, &trial{
				Subject: subject, ownDevice: expectedDevice(c.Machine(), subject.Framework, env),
				guard: GuardState{Guard: subject.Framework.Guard}, shared: len(frameworks) > 1,
			})
		}
		return trials, err
	}
	sealed, err := c.State.Manifest(t.Record)
	if err != nil {
		return nil, err
	}
	subjects, err := SubjectsOf(sealed, subject)
	if err != nil {
		return nil, err
	}
	for _, one := range subjects {
		one.Known = one.Framework.Beneath(sealed.Lock.Stack).SettingIn(env.Version, c.Machine())
		trials = append(trials, &trial{Subject: one, ownDevice: one.Device, shared: len(subjects) > 1})
	}
	trials[0].guard = c.GuardOf(t.Record, sealed)
	return trials, nil
}

// expectedDevice is where a framework should work in someone else's environment.
func expectedDevice(m machine.Machine, framework *workload.Framework, env *pyenv.Env) string {
	hasGPU := m.Platform() == machine.AppleSiliconMac || m.OS == machine.MacOS && m.GPU(machine.AMD) != nil
	if hasGPU && framework.MeantForGPU(env.Version) {
		return report.GPU
	}
	return report.CPU
}

func (c checker) runTrial(ctx context.Context, t *trial, env *pyenv.Env, archive string, all bool) error {
	named, sink := *c.Job, c.Sink
	named.Sink = func(event progress.Event) {
		if stage, ok := event.(progress.Stage); ok {
			stage.Title = t.label(stage.Title)
			event = stage
		}
		sink(event)
	}
	c.Job = &named
	q, err := c.runQuick(ctx, t.Subject, archive)
	if err == nil && !t.elsewhere() && t.guard.canStrengthen() {
		q, err = c.tryFullCure(ctx, t, archive, q)
	}
	if t.results = []workload.Result{q.training, q.numerics}; err != nil || !all {
		return err
	}
	rows, err := c.runTasks(ctx, matrixOf(t.Subject, env, t.guard.on && !t.elsewhere(), q.numerics), q.training.Imported)
	t.results = append(t.results, rows...)
	return err
}

// elsewhere reports whether it runs on another device than its own.
func (t *trial) elsewhere() bool { return t.Device != t.ownDevice }

func (t *trial) failed() bool {
	return slices.ContainsFunc(t.results, func(r workload.Result) bool { return r.Check.Failed() })
}

func (t *trial) failedOnGPU() bool {
	return t.failed() && t.Device == report.GPU && t.results[0].Imported
}

// label makes a title say which framework it is about, where there are several.
func (t *trial) label(title string) string {
	if !t.shared || strings.Contains(title, t.Framework.Title) {
		return title
	}
	return t.Framework.Title + ": " + title
}

// addTo puts what it found into the environment's report.
func (t *trial) addTo(result *report.Report) {
	var findings []report.Finding
	for _, one := range t.results {
		one.Check.Framework, one.Check.Title = t.Framework.ID, t.label(one.Check.Title)
		result.Checks, findings = append(result.Checks, one.Check), append(findings, Explained(one)...)
	}
	if t.Device == report.GPU || t.guard.record != nil && !t.elsewhere() {
		t.guard.advise(findings)
	}
	for _, finding := range findings {
		finding.Title = t.label(finding.Title)
		result.Findings = append(result.Findings, finding)
	}
	result.Notes = append(result.Notes, t.notes...)
	if t.elsewhere() && t.Device == report.CPU && !t.failed() {
		result.Notes = append(result.Notes, t.label("To train on the CPU, begin your code with: ")+t.Framework.OnCPU)
	}
}
