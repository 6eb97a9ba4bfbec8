package workload

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"metalready/probes/base/lists"
	"metalready/probes/base/progress"
	"metalready/probes/faults"
	"metalready/probes/machine"
	"metalready/probes/model/report"
)

// SettingIn gives the framework's release among some packages, for looking its faults up.
func (f *Framework) SettingIn(installed Versions, m machine.Machine) faults.Setting {
	return faults.Setting{Framework: f.ID, Release: installed(f.Distributions[0]), Machine: m}
}

// faultTrial is what came of one documented fault's row.
type faultTrial struct {
	report.Measurement
	obstacle string // why it has no measurement, or ""
}

const stoppedPython = "Python stopped in it"

// recordFault takes a row's first event, which only names it, or the one that ends it.
func (o *outcome) recordFault(e event) {
	trial := faultTrial{Measurement: report.Measurement{Operation: e.Operation, Mode: "eager", Quantity: "output"}}
	switch {
	case e.Text != "":
		trial.obstacle = LastError(e.Text)
	case e.Tolerance > 0:
		trial.Error, trial.Tolerance = e.Error, e.Tolerance
	default:
		trial.obstacle = stoppedPython
		o.sink(progress.Activity("trying the documented faults"))
	}
	o.faults = append(slices.DeleteFunc(o.faults, func(begun faultTrial) bool { return begun.Operation == e.Operation }), trial)
}

func (o *outcome) stoppedInFault() bool {
	return len(o.faults) > 0 && o.faults[len(o.faults)-1].obstacle == stoppedPython
}

// runAndTryFaults has a workload's Python go on to the documented faults, which saves an import.
// Old releases abort on some of those. That is no fault of the workload's, and a new Python tries the rest.
func (s Subject) runAndTryFaults(ctx context.Context, workload string) (first *outcome, trials []faultTrial, err error) {
	var left []string
	if s.Device == report.GPU {
		left = lists.Map(faults.Of(s.Known.Framework), func(f faults.Fault) string { return f.ID })
	}
	for {
		next := job{workload: workload}
		if len(left) > 0 {
			next.args = []string{"--faults", strings.Join(left, ",")}
		}
		o, err := s.run(ctx, next)
		if err != nil {
			return nil, nil, err
		}
		if first == nil {
			first = o
		}
		trials, left = append(trials, o.faults...), left[min(len(o.faults), len(left)):]
		if o.stoppedInFault() {
			o.failure = nil
		}
		if !o.stoppedInFault() || len(left) == 0 {
			return first, trials, nil
		}
		workload = "import"
	}
}

// judgeFaults adds the documented faults' rows to a comparison. Each spares most training, so it is a warning.
func (s Subject) judgeFaults(result *Result, trials []faultTrial) {
	if len(trials) == 0 || result.Check.Device != report.GPU {
		return
	}
	var skipped []string
	all := faults.Of(s.Known.Framework)
	for _, fault := range all {
		trial := lists.Find(trials, func(t faultTrial) bool { return t.Operation == fault.ID })
		switch {
		case trial == nil:
			skipped = append(skipped, fault.ID)
		case trial.obstacle != "":
			skipped = append(skipped, fault.ID+" ("+trial.obstacle+")")
		default:
			result.Check.Measurements = append(result.Check.Measurements, trial.Measurement)
			if !trial.OK() {
				result.Shown = append(result.Shown, fault)
				result.add(s.Known.Shown(fault, trial.String()))
			}
		}
	}
	detail := strings.TrimSuffix(result.Check.Detail, ".")
	detail += fmt.Sprintf(". Documented faults: %d tried, %d found", len(all)-len(skipped), len(result.Shown))
	if skipped != nil {
		detail += ". Skipped, since they cannot run here: " + strings.Join(skipped, "; ")
	}
	result.Check.Detail = detail
}
