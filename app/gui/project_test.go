package gui

import (
	"path/filepath"
	"strings"
	"testing"

	"metalready/app/engine"
	"metalready/probes/faults"
	"metalready/probes/machine"
	"metalready/probes/model/report"
)

func TestAProjectsTableHasItsChangesFirst(t *testing.T) {
	d := newDriver(t, scripted(nil))
	plan := &report.Plan{Title: "Set up paper", Project: &report.Project{Folder: "/paper", Files: []string{"/paper/a.txt"}, Others: []string{"/paper/b.txt"}}}
	for range 40 {
		plan.Requirements = append(plan.Requirements, report.Requirement{Line: "tqdm", Outcome: report.Kept, Reason: report.AsAsked})
	}
	plan.Requirements = append(plan.Requirements, report.Requirement{Line: "xformers", Outcome: report.Dropped, Reason: "It is only for NVIDIA GPUs."})
	d.drive(flow{verb: "Install"}, giving(asking(plan)))
	if d.see("41 lines: 40 kept, 1 dropped"); !strings.Contains(d.text(), "only for NVIDIA") || strings.Contains(d.text(), "tqdm") {
		t.Error(d.text())
	}
	d.tap("The other 40 lines")
	d.see("tqdm")
}

func TestThePlanOffersTheProjectsOwnPyTorch(t *testing.T) {
	d := newDriver(t, scripted(nil))
	release := &report.Release{Framework: "PyTorch", Version: "2.8.0", Why: "It is the newest that this Mac and Python 3.9 allow."}
	plan := &report.Plan{Title: "Set up paper", Project: &report.Project{Folder: "/paper", Release: release}, Python: &report.Python{Version: "3.9", Why: "you chose it"}}
	change := asking(plan)
	change.Report.Env = &report.Env{Name: "paper"}
	change.Report.Findings = faults.Setting{Framework: "pytorch", Release: "2.8.0", Machine: machine.Machine{OS: machine.MacOS, Chip: "Apple M4", OSVersion: "26.5"}}.Documented()
	gone := filepath.Join(t.TempDir(), "gone")
	form := func(f flow, proposal *report.Report) *planForm {
		return d.projectForm(f, engine.ProjectOptions{Paths: []string{gone}}, proposal)
	}
	d.drive(flow{verb: "Install", form: form}, giving(change))
	d.see("PyTorch 2.8.0. It is the newest")
	d.see("clamp uses the bound of an earlier call")
	d.pick(ownRelease)
	d.see("gone") // it is planned again
}
