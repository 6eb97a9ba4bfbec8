package watch

import (
	"fmt"
	"slices"

	"metalready/probes/model/report"
)

// surestFirst orders what the watch can say of a NaN's origin.
var surestFirst = []string{"gpu-only", "cpu-too", "data", "first-seen", "weights"}

// judgeNaN says where a loss stopped being a number, and whose doing that was.
func (a *Account) judgeNaN(o *Observed) {
	events := o.all("nan")
	if len(events) == 0 {
		return
	}
	origin := slices.MinFunc(events, func(one, other event) int {
		return slices.Index(surestFirst, one.Reason) - slices.Index(surestFirst, other.Reason)
	})
	name := origin.Name
	if origin.Of != "" {
		name = "the gradient of " + origin.Of
	}
	place := origin.place().After(name)
	finding := report.Finding{
		ID: report.LossNotFinite, Kind: report.Code, Severity: report.Warn,
		Title: lossLost(origin),
		Fix:   "Keep that operation's input within its range, or lower the learning rate if the numbers had been growing.",
	}
	const traceIt = "Run it again with every operation watched, which is slower and finds the very line."
	nan := &report.NaN{Step: origin.Step, EarliestStep: origin.Step - origin.Unread, Name: origin.Name, Place: origin.place()}
	agrees := origin.Reason == "cpu-too" || origin.Reason == "data"
	isMadeByGPU := slices.ContainsFunc(a.Run.Wrong, func(w report.Wrong) bool { return w.How == "nan" && w.Name == origin.Name })
	switch {
	case origin.Reason == "gpu-only" || isMadeByGPU:
		finding.Evidence = "It began in " + place + ". The CPU gives a number there, so it is the GPU's fault."
		finding.Kind, finding.Severity, finding.Fix = report.Limitation, report.Fail, "Have the CPU compute that operation."
		nan.CPUAgrees = &agrees
	case origin.Reason == "cpu-too":
		finding.Evidence = "It began in " + place + ". The CPU agrees, so it is not the GPU's fault."
		nan.CPUAgrees = &agrees
	case origin.Reason == "data":
		finding.Evidence = "It was already in the data that reached " + place + "."
		finding.Fix = "Look for missing values, or a division by zero, where that data is made."
	case origin.Reason == "weights":
		finding.Evidence = "The weights held it by then, so it began in an earlier gradient or update. " + a.restAgrees()
		finding.Fix, a.MayTraceNaN, nan.Place = traceIt, true, report.Place{}
	default:
		finding.Evidence = "It is first seen in " + place + ". " + a.restAgrees()
		finding.Fix, a.MayTraceNaN = traceIt, true
	}
	a.Run.NaN = nan
	afterWrong := slices.IndexFunc(append(a.Findings, finding), func(f report.Finding) bool { return f.ID != report.SilentWrongResult })
	a.Findings = slices.Insert(a.Findings, afterWrong, finding)
}

// lossLost names one step only if the loss of the step before it was read.
func lossLost(e event) string {
	when := fmt.Sprintf("at step %d", e.Step)
	if e.Unread > 0 {
		when = fmt.Sprintf("between steps %d and %d", e.Step-e.Unread, e.Step)
	}
	return "The loss stopped being a finite number " + when
}

func (a *Account) restAgrees() string {
	if len(a.Run.Wrong) > 0 {
		return "The wrong result above may be its cause."
	}
	return "The CPU agrees with every operation that was repeated."
}
