package gui

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"metalready/app/engine"
	"metalready/probes/model/report"
)

func TestAListOfPackagesIsToldFromALog(t *testing.T) {
	for content, want := range map[string]bool{
		"torch==2.1.0+cu118\nnumpy\n# a comment\n": true, "pandas\n": true, "": false,
		"Traceback (most recent call last):\n  File \"a.py\", line 1\nImportError\n": false,
		"Collecting torch\nERROR: No matching distribution found for torch==9\n":     false,
	} {
		path := filepath.Join(t.TempDir(), "dropped.txt")
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil || isOfAProject(path) != want {
			t.Errorf("%q: want %v (%v)", content, want, err)
		}
	}
}

func TestAProjectsTableHasItsChangesFirst(t *testing.T) {
	d := newDriver(t, scripted(nil))
	plan := &report.Plan{Title: "Set up paper", Project: &report.Project{Folder: "/paper", Files: []string{"/paper/a.txt"}, Others: []string{"/paper/b.txt"}}}
	for range 40 {
		plan.Requirements = append(plan.Requirements, report.Requirement{Line: "tqdm", Outcome: report.Kept, Reason: report.AsAsked})
	}
	plan.Requirements = append(plan.Requirements, report.Requirement{Line: "xformers", Outcome: report.Dropped, Reason: "It is only for NVIDIA GPUs."})
	d.showProjectPlan(flow{verb: "Install"}, engine.ProjectOptions{Paths: []string{"/paper"}}, &engine.Change{Report: report.Propose(plan, &report.Env{Name: "paper"})})
	if d.see("41 lines: 40 kept, 1 dropped"); !strings.Contains(d.text(), "only for NVIDIA") || strings.Contains(d.text(), "tqdm") {
		t.Error(d.text())
	}
	d.tap("The other 40 lines")
	d.see("tqdm")
}
