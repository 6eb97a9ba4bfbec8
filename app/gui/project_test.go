package gui

import (
	"strings"
	"testing"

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
