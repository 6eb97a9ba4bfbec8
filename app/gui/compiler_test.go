package gui

import (
	"testing"

	"metalready/installer/wheels"
	"metalready/probes/model/report"
)

func TestAPlanOffersApplesTools(t *testing.T) {
	d := newDriver(t, nil)
	finding := report.Risky(report.NeedsCompiler, "A compiler is needed to build pyworld", "there is no wheel", "")
	finding.Fix, finding.Cures = wheels.HowToGetCompiler(true)
	proposal := report.Propose(&report.Plan{Title: "Set up voices"}, &report.Env{Name: "voices"})
	proposal.Findings = []report.Finding{finding}
	d.show(d.planPage(flow{}, proposal))
	d.see("xcode-select --install")
	d.see("Install Apple's Tools…")
}
