package workload

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"metalready/assets"
	"metalready/probes/model/report"
)

// operation is an entry of assets/operations.toml.
type operation struct {
	ID, Title, Finding, Effect string
	Severity                   report.Verdict
}

func loadOperations() ([]operation, error) {
	var file struct{ Operation []operation }
	err := assets.DecodeTOML("operations.toml", &file)
	return file.Operation, err
}

// Numerics compares the device with independent references, and tries its documented faults.
func (s Subject) Numerics(ctx context.Context) (Result, error) {
	operations, err := loadOperations()
	if err != nil {
		return Result{}, err
	}
	o, trials, err := s.runAndTryFaults(ctx, "numerics")
	if err != nil {
		return Result{}, err
	}
	result := s.judgeNumerics(o, operations)
	s.judgeFaults(&result, trials)
	return result, nil
}

func (s Subject) judgeNumerics(o *outcome, operations []operation) Result {
	result, finished := begin("numerics", "Right numbers", o)
	result.Check.Measurements, result.operations = o.measurements, map[string]string{}
	for _, op := range operations {
		own := slices.DeleteFunc(slices.Clone(o.measurements), func(m report.Measurement) bool { return m.Operation != op.ID })
		traceback := o.raised[op.ID]
		switch wrong := mismatches(own); {
		case wrong != "":
			finding := s.fault(op, op.Finding, "gives wrong numbers", wrong)
			finding.Cause = op.Effect
			result.add(finding)
			result.operations[op.ID] = finding.Title
		case traceback != "":
			finding := s.fault(op, report.PythonError, "raises an error", LastError(traceback))
			result.add(finding)
			result.operations[op.ID] = finding.Title
			if op.Severity == report.Fail {
				result.Output = cmp.Or(result.Output, traceback)
			}
		case finished && len(own) == 0:
			result.add(report.Broken(report.NumericsIncomplete, op.Title+" was not measured", "", "Export a diagnostic bundle and report this."))
		case finished:
			result.operations[op.ID] = ""
		}
	}
	// The first operation reports the device, and may have raised before it could.
	if finished && (o.device != "" || !result.Check.Failed()) {
		s.requireDevice(&result, o)
	}
	if result.Check.Status == report.Passed {
		result.Check.Detail = fmt.Sprintf("All %d comparisons with the reference are within tolerance", len(o.measurements))
	}
	if !result.Check.Failed() {
		result.Check.Detail += s.precision(o.measurements)
	}
	return result
}

func (s Subject) fault(op operation, id, what, evidence string) report.Finding {
	finding := report.Broken(id, fmt.Sprintf("%s %s on the %s", op.Title, what, s.Device), evidence, s.Framework.wayOut(s.Device))
	if finding.Severity = op.Severity; op.Severity == report.Warn {
		finding.Fix = "Do not rely on that operation until a check passes."
		if s.Device == report.GPU {
			finding.Fix = s.Framework.WayRound[op.ID]
		}
	}
	return finding
}

func mismatches(measurements []report.Measurement) string {
	var wrong []string
	for _, m := range measurements {
		if !m.OK() {
			wrong = append(wrong, m.String())
		}
	}
	return strings.Join(wrong, "\n")
}

// precision gives sentences to append where reduced precision was measured, or "".
func (s Subject) precision(measurements []report.Measurement) string {
	var operations []string
	var worst float64
	for _, m := range measurements {
		if m.Reduced {
			operations, worst = append(operations, m.Operation), max(worst, *m.Error)
		}
	}
	if operations == nil {
		return ""
	}
	return strings.TrimSpace(fmt.Sprintf(". Computed at reduced precision, with errors up to %.1e, which is no fault: %s. %s",
		worst, strings.Join(slices.Compact(operations), ", "), s.Framework.ReducedPrecision))
}

// Unguarded repeats the comparison without the guard, to say whether this machine needs
// it. The user's code does not run that way, so a mismatch is only a limit.
func (s Subject) Unguarded(ctx context.Context, guarded Result) (Result, error) {
	result, err := s.With("METALREADY_GUARD=0").Numerics(ctx)
	return judgeUnguarded(result, guarded), err
}

func judgeUnguarded(unguarded, guarded Result) Result {
	check := unguarded.Check
	check.ID, check.Title = "numerics-unguarded", "Right numbers without the guard"
	switch cured := guarded.Cured(unguarded); {
	case len(cured) > 0:
		check.Status, check.Detail = report.Limited, "This machine needs the guard. Without it: "+strings.Join(cured, "; ")
	case len(unguarded.Findings) > 0:
		check.Status, check.Detail = report.Limited, "What is wrong without the guard was not right with it either: "+check.Detail
	default:
		check.Detail = "These operations are right without it too, so this machine does not seem to need the guard"
	}
	return Result{Check: check}
}

// Cured lists the titles of what is wrong in before and right in this result.
func (r Result) Cured(before Result) (titles []string) {
	for _, finding := range before.Findings {
		right := r.Check.Status == report.Passed || r.Check.Status == report.Warned && finding.Severity == report.Fail
		for id, fault := range before.operations {
			if fault == finding.Title {
				now, tried := r.operations[id]
				right = tried && now == ""
			}
		}
		if right {
			titles = append(titles, finding.Title)
		}
	}
	return titles
}
