package workload

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"metalready/assets"
	"metalready/probes/report"
)

// operation is an entry of assets/operations.toml.
type operation struct{ ID, Title, Finding, Effect string }

func loadOperations() ([]operation, error) {
	var file struct{ Operation []operation }
	err := assets.DecodeTOML("operations.toml", &file)
	return file.Operation, err
}

// Numerics compares the device with independent references. fix is the advice for a mismatch.
func (s Subject) Numerics(ctx context.Context, fix string) (Result, error) {
	return s.numerics(ctx, fix, nil)
}

func (s Subject) numerics(ctx context.Context, fix string, env []string) (Result, error) {
	operations, err := loadOperations()
	if err != nil {
		return Result{}, err
	}
	o, err := s.run(ctx, job{workload: "numerics", env: env})
	if err != nil {
		return Result{}, err
	}
	return judgeNumerics(o, s.Device, operations, fix), nil
}

func judgeNumerics(o *outcome, device string, operations []operation, fix string) Result {
	result, finished := begin("numerics", "Right numbers", o)
	result.Check.Measurements = o.measurements
	for _, op := range operations {
		own := slices.DeleteFunc(slices.Clone(o.measurements), func(m report.Measurement) bool { return m.Operation != op.ID })
		if evidence := mismatches(own); evidence != "" {
			finding := report.Broken(op.Finding, fmt.Sprintf("%s gives wrong numbers on the %s", op.Title, device), evidence, fix)
			finding.Cause = op.Effect
			result.fail(finding)
		} else if finished && len(own) == 0 {
			result.fail(report.Broken("numerics-incomplete", op.Title+" was not measured", "", "Export a diagnostic bundle and report this."))
		}
	}
	if finished {
		result.requireDevice(o, device)
	}
	if !result.Check.Failed() {
		result.Check.Detail = fmt.Sprintf("All %d comparisons with the reference are within tolerance", len(o.measurements))
	}
	return result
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

// Unguarded repeats the comparison without the guard, to say whether this machine needs
// it. The user's code does not run that way, so a mismatch is only a limit.
func (s Subject) Unguarded(ctx context.Context) (Result, error) {
	result, err := s.numerics(ctx, "", []string{"METALREADY_GUARD=0"})
	check := result.Check
	check.ID, check.Title = "numerics-unguarded", "Right numbers without the guard"
	if check.Failed() {
		check.Status, check.Detail = report.Limited, "This machine needs the guard. Without it: "+check.Detail
	} else {
		check.Detail = "These operations are right without it too, so this machine does not seem to need the guard"
	}
	return Result{Check: check}, err
}
