package engine

import (
	"path/filepath"

	"al.essio.dev/pkg/shellescape"

	"metalready/app/state"
	"metalready/probes/machine"
	"metalready/probes/model/report"
	"metalready/probes/pyenv"
)

func (e *Engine) describe(record *state.Record) *report.Env {
	env := &report.Env{
		Name: record.Name, Path: record.Path, Stack: record.Stack, Managed: true, Source: "MetalReady", CanUndo: len(record.Kept) > 0,
		Activate: "source " + shellescape.Quote(filepath.Join(record.Base, "bin", "activate")) + " " + shellescape.Quote(record.Path),
	}
	if record.Guard {
		env.Guard = new(!present(guardSwitch(record)))
		if hasFullCure(record.Path) {
			env.GuardCure = "full"
		}
	}
	if last := record.LastCheck; last != nil {
		env.LastCheck = &report.LastCheck{Verdict: last.Verdict, Summary: last.Summary, Time: last.Time}
		if last.System != machine.SystemBuild() {
			env.LastCheck.OutOfDate = "the system was updated"
		} else if last.Packages != contentOf(record) {
			env.LastCheck.OutOfDate = "its packages or its guard changed"
		}
		if len(last.Checks) > 0 {
			env.LastCheck.ImagesPerSecond = last.Checks[0].ImagesPerSecond
		}
	}
	return env
}

// contentOf identifies what a check's result depends on inside the environment.
func contentOf(record *state.Record) string {
	if present(guardSwitch(record)) {
		return pyenv.Fingerprint(record.Path) + " unguarded"
	}
	return pyenv.Fingerprint(record.Path)
}

func (e *Engine) describeTarget(t target) *report.Env {
	if t.record != nil {
		return e.describe(t.record)
	}
	return &report.Env{Name: filepath.Base(t.path), Path: t.path}
}

// Managed lists the environments that the app made, the one last set up first.
// The error names any record that could not be read.
func (e *Engine) Managed() ([]report.Env, error) {
	records, err := e.State.Records()
	envs := []report.Env{}
	for _, record := range records {
		if !record.Replaced() {
			envs = append(envs, *e.describe(record))
		}
	}
	return envs, err
}
