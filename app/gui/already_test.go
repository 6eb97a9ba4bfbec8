package gui

import (
	"context"
	"testing"

	"metalready/app/engine"
	"metalready/probes/base/progress"
	"metalready/probes/model/report"
)

func TestWhatIsAlreadySetUpIsStillChecked(t *testing.T) {
	d := newDriver(t, scripted(func(context.Context, progress.Sink) (*report.Report, error) { return trained("It trains."), nil }))
	d.planSlowly(flow{verb: "Install"}, engine.ProjectOptions{}, func(context.Context) (*engine.Change, error) {
		return &engine.Change{Report: report.Propose(&report.Plan{Title: "thesis is already set up"}, nil)}, nil
	})
	d.see("Pass\nIt trains.")
}
