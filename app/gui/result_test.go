package gui

import (
	"context"
	"strings"
	"testing"

	"metalready/probes/base/progress"
	"metalready/probes/model/report"
)

// trained is the report of a check that passed.
func trained(summary string) *report.Report {
	result := report.New(report.Pass, summary)
	result.Checks = []report.Check{{ID: "resnet50", Title: "ResNet50", Status: report.Passed}}
	return result
}

func TestOnlyWhatWasMeasuredPasses(t *testing.T) {
	env, install := &report.Env{Name: "thesis", Path: "/envs/thesis", Managed: true}, flow{verb: "Install"}
	for _, c := range []struct {
		result *report.Report
		flow   flow
		want   string
	}{
		{trained("It trains."), install, "Pass\nIt trains."},
		{report.New(report.Pass, "It is installed."), install, "Not checked\nIt is installed."},
		{report.New(report.Pass, "It is repaired."), flow{verb: "Repair"}, "Not checked\nIt is repaired."},
		{report.Propose(&report.Plan{Title: "It is already set up"}, env), install, "Not checked\nIt is already set up."},
		{report.New(report.Warn, "A line was left out."), install, "Warning\nA line was left out."},
		{report.New(report.Pass, "Deleted."), flow{verb: "Delete", destroys: true}, "Done\nDeleted."},
		{report.New(report.Pass, "Exported."), flow{}, "Done\nExported."},
	} {
		d := newDriver(t, nil)
		c.result.Env = env
		d.showResult(c.result, c.flow)
		if !strings.Contains(d.text(), c.want) {
			t.Errorf("want %q in:\n%s", c.want, d.text())
		}
	}
}

func TestAnUncheckedChangeOffersItsCheck(t *testing.T) {
	d := newDriver(t, scripted(func(context.Context, progress.Sink) (*report.Report, error) { return trained("It trains."), nil }))
	result := report.New(report.Pass, "It is installed.")
	result.Env = &report.Env{Name: "thesis", Path: "/envs/thesis", Managed: true}
	d.showResult(result, flow{verb: "Install"})
	d.tap("Check")
	d.see("Pass\nIt trains.")
}
