package engine

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"metalready/app/state"
	"metalready/probes/manifest"
	"metalready/probes/report"
	"metalready/probes/stored"
	"metalready/probes/workload"
)

func guardSwitch(record *state.Record) string { return filepath.Join(record.Path, manifest.GuardOff) }

// guardIsOn says whether a Python started from here would be guarded.
func guardIsOn(record *state.Record) bool {
	byVariable := slices.Contains([]string{"0", "off", "false", "no"}, strings.ToLower(os.Getenv("METALREADY_GUARD")))
	return record != nil && record.Guard && !byVariable && !present(guardSwitch(record))
}

// adviceForWrongNumbers depends on whether the known cure is already in place.
func adviceForWrongNumbers(t target, framework *workload.Framework, device string) string {
	switch {
	case guardIsOn(t.record):
		return "The numbers are wrong even with the guard, so do not train on this GPU. Use the CPU stack."
	case t.record != nil && t.record.Guard:
		return "The guard is off. Turn it on with `metalready guard on`, unset METALREADY_GUARD, and check again."
	case device == report.GPU && framework.Guard != nil && t.record == nil:
		return "Do not train with it as it is. Repair builds a guarded environment beside it. The reported cure is: " + framework.Guard.ByHand
	}
	return "Do not train with this environment until a check passes."
}

// PlanGuard plans to switch an environment's guard.
func (e *Engine) PlanGuard(env string, on bool) (*Change, error) {
	record, err := e.resolveOurs(env)
	if err != nil {
		return nil, err
	}
	if !record.Guard {
		return nil, report.BadRequest(record.Name+" has no guard", "Only stacks with an affected GPU plug-in have one.")
	}
	word := map[bool]string{true: "on", false: "off"}[on]
	plan := &report.Plan{Title: "Turn the guard of " + record.Name + " " + word, Steps: []string{"It applies to each Python that starts afterwards"}}
	if !on {
		plan.Warnings = []string{"Without the guard, models may train and predict wrongly with no error message. Run a check afterwards."}
	}
	change := &Change{Report: report.New(report.Pass, ""), Ask: true, operation: "switch of the guard"}
	change.Report.Env, change.Report.Plan = e.describe(record), plan
	change.apply = func(_ context.Context, j *job) (*report.Report, error) {
		if _, err := j.current(record); err != nil || !present(record.Path) {
			return nil, cmp.Or(err, error(errPlanStale))
		}
		err := os.RemoveAll(guardSwitch(record))
		if !on {
			err = stored.WriteBytes(guardSwitch(record), nil)
		}
		result := report.New(report.Pass, "The guard is "+word+".")
		result.Env = j.describe(record)
		return result, err
	}
	return change, nil
}
