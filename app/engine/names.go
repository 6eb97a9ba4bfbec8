package engine

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"metalready/app/state"
	"metalready/installer/handoff"
	"metalready/probes/base/plainfile"
	"metalready/probes/model/report"
)

func nameTaken(name, where string) error {
	return report.NewProblem(report.NameInUse, fmt.Sprintf("The name %s is in use", name), where,
		"Choose another name. MetalReady never changes an environment that it did not make.")
}

// requireFreeName also looks where conda would find the name before or after ours.
func (e *Engine) requireFreeName(name, path string) error {
	for _, folder := range []string{filepath.Dir(path), filepath.Join(e.UserHome, ".conda", "envs")} {
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			if strings.EqualFold(entry.Name(), name) {
				return nameTaken(name, filepath.Join(folder, entry.Name())+" was not made by MetalReady")
			}
		}
	}
	return nil
}

// FreeName suggests a name for a new environment of a stack or framework.
func (e *Engine) FreeName(wanted string) string {
	choice, err := e.Stacks.Choose(wanted, e.Machine())
	if err != nil {
		return ""
	}
	return e.unusedName(choice.ID)
}

func (e *Engine) unusedName(stem string) string {
	name := stem
	for n := 2; plainfile.Present(e.State.RecordPath(name)); n++ {
		name = fmt.Sprintf("%s-%d", stem, n)
	}
	return name
}

// nameFrom makes an unused name out of any text.
func (e *Engine) nameFrom(text, suffix string) string {
	stem := strings.Trim(regexp.MustCompile(`[^A-Za-z0-9._-]+`).ReplaceAllString(text, "-"), "._-")
	if stem = stem[:min(len(stem), 30)]; state.CheckName(stem) != nil {
		stem = strings.TrimSuffix("env-"+stem, "-")
	}
	return e.unusedName(stem + suffix)
}

// newRecord begins the record of an environment that is to be made with a Miniforge.
func (e *Engine) newRecord(name string, base *basePlan) *state.Record {
	return &state.Record{
		Name: name, Path: filepath.Join(e.envsFolder(base.Prefix), name), Base: base.Prefix, SetUp: time.Now(),
		Kernel: handoff.KernelFolder(e.System, e.UserHome, name),
	}
}
