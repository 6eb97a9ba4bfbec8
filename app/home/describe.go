package home

import (
	"path/filepath"
	"slices"

	"al.essio.dev/pkg/shellescape"

	"metalready/app/state"
	"metalready/probes/base/plainfile"
	"metalready/probes/machine"
	"metalready/probes/model/manifest"
	"metalready/probes/model/report"
	"metalready/probes/pyenv"
	"metalready/probes/workload"
)

// Describe gives a record as reports show it.
func (h *Home) Describe(record *state.Record) *report.Env {
	env := &report.Env{
		Name: record.Name, Path: record.Path, Stack: record.Stack, Managed: true, Source: "MetalReady", Runs: record.Runs, CanUndo: len(record.Kept) > 0,
		Activate: "source " + shellescape.Quote(filepath.Join(record.Base, "bin", "activate")) + " " + shellescape.Quote(record.Path),
	}
	if record.Project != nil {
		env.Project = &report.Project{Folder: record.Project.Folder, Files: record.Project.Files}
	}
	if record.Guard {
		env.Guard = new(!plainfile.Present(GuardSwitch(record)))
		if HasFullCure(record.Path) {
			env.GuardCure = "full"
		}
	}
	if last := record.LastCheck; last != nil {
		env.LastCheck = &report.LastCheck{Verdict: last.Verdict, Summary: last.Summary, Time: last.Time}
		if last.System != machine.SystemBuild() {
			env.LastCheck.OutOfDate = "the system was updated"
		} else if last.Packages != ContentOf(record) {
			env.LastCheck.OutOfDate = map[bool]string{true: "its packages or its guard changed", false: "its packages changed"}[record.Guard]
		}
		if at := slices.IndexFunc(last.Checks, func(c report.Check) bool { return c.ID == workload.ResNet50ID }); at >= 0 {
			env.LastCheck.ImagesPerSecond = last.Checks[at].ImagesPerSecond
		}
	}
	return env
}

// ContentOf identifies what a check's result depends on inside the environment.
func ContentOf(record *state.Record) string {
	if plainfile.Present(GuardSwitch(record)) {
		return pyenv.Fingerprint(record.Path) + " unguarded"
	}
	return pyenv.Fingerprint(record.Path)
}

// DescribeTarget is Describe for any environment.
func (h *Home) DescribeTarget(t Target) *report.Env {
	if t.Record != nil {
		return h.Describe(t.Record)
	}
	env := &report.Env{Name: filepath.Base(t.Path), Path: t.Path}
	if h.OwnBase(t.Path) != "" {
		env.Source = SourceOwnBase
	}
	return env
}

// Managed lists the environments that the app made, the one last set up first.
// The error names any record that could not be read.
func (h *Home) Managed() ([]report.Env, error) {
	records, err := h.State.Records()
	envs := []report.Env{}
	for _, record := range records {
		if !record.Replaced() {
			envs = append(envs, *h.Describe(record))
		}
	}
	return envs, err
}

// GuardSwitch is the file whose presence turns an environment's guard off.
func GuardSwitch(record *state.Record) string { return filepath.Join(record.Path, manifest.GuardOff) }

func HasFullCure(prefix string) bool {
	return plainfile.Present(filepath.Join(prefix, manifest.GuardFull))
}
