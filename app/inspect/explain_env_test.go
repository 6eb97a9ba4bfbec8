package inspect

import (
	"testing"

	"metalready/probes/model/report"
)

func TestDoctorSettlesWhatALogLeavesOpen(t *testing.T) {
	open := func() *report.Report {
		return &report.Report{Findings: []report.Finding{{ID: "crash", Severity: report.Fail, Certainty: report.Likely, Maybe: []string{"two-openmp: there are two"}}}}
	}
	if result := open(); !confirm(result, report.Finding{ID: "crash"}) || result.Findings[0].Certainty != report.Sure || result.Findings[0].Maybe != nil {
		t.Errorf("the same fault gave %+v", result.Findings)
	}
	if result := open(); !confirm(result, report.Finding{ID: "two-openmp", Title: "Two"}) || result.Findings[0].ID != "two-openmp" || result.Summary != "Two" {
		t.Errorf("a possible cause gave %+v", result.Findings)
	}
	if result := open(); confirm(result, report.Finding{ID: "two"}) || len(result.Findings) != 1 {
		t.Errorf("another fault gave %+v", result.Findings)
	}
}
