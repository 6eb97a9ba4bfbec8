package workload

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"metalready/probes/faults"
	"metalready/probes/model/report"
)

// Result is a check with the findings behind its status.
type Result struct {
	Check    report.Check
	Findings []report.Finding
	Imported bool // the framework could at least be imported
	// Output is what Python printed, if it broke down.
	Output string
	// Shown lists the documented faults that the device turned out to have.
	Shown []faults.Fault

	// operations has, for each one that was tried, the title of its fault or "".
	operations map[string]string
}

// add records a fault. The first of the worst words the check.
func (r *Result) add(finding report.Finding) {
	status := report.Failed
	if finding.Severity == report.Warn {
		status = report.Warned
	}
	if r.Check.Status != report.Failed && r.Check.Status != status {
		r.Check.Status, r.Check.Detail = status, finding.Title
	}
	r.Findings = append(r.Findings, finding)
}

// Has reports whether one of the findings has that id.
func (r Result) Has(id string) bool {
	return slices.ContainsFunc(r.Findings, func(f report.Finding) bool { return f.ID == id })
}

// begin starts a result from what every workload must show: that it finished.
func begin(id, title string, o *outcome) (result Result, finished bool) {
	result.Check = report.Check{ID: id, Title: title, Status: report.Passed, Device: o.device, Seconds: math.Round(o.seconds*10) / 10}
	result.Imported = o.imported
	if finding := o.breakdown(); finding != nil {
		result.add(*finding)
		result.Output = o.output()
		return result, false
	}
	return result, true
}

// misplaced describes work that did not run on the subject's device, or gives nil.
func (s Subject) misplaced(o *outcome) *report.Finding {
	switch o.device {
	case s.Device:
		return nil
	case "":
		return new(report.Broken(report.DeviceUnknown, "The check could not tell which device did the work", "", "Export a diagnostic bundle and report this."))
	}
	return new(report.Broken(report.GPUNotUsed, fmt.Sprintf("The work ran on the %s, not on the %s", o.device, s.Device),
		cmp.Or(o.deviceEvidence, "the framework chose the "+o.device),
		fmt.Sprintf("If the environment is undamaged, %s cannot do this work on this machine's GPU. Check it on the CPU, and train there.", s.Framework.Title)))
}

func (s Subject) requireDevice(result *Result, o *outcome) {
	if finding := s.misplaced(o); finding != nil {
		result.add(*finding)
	}
}

// Import only imports the framework.
func (s Subject) Import(ctx context.Context) (Result, error) {
	o, err := s.run(ctx, job{workload: "import"})
	if err != nil {
		return Result{}, err
	}
	result, _ := begin("import", "Import "+s.Framework.Title, o)
	return result, nil
}
