package engine

import (
	"cmp"
	"context"
	"os"

	"metalready/app/state"
	"metalready/installer/miniforge"
	"metalready/probes/base/progress"
	"metalready/probes/base/stored"
	"metalready/probes/model/report"
	"metalready/probes/procs"
)

// PlanGuardUpdate plans to give an environment the newest guard, as a change that can be undone.
func (e *Engine) PlanGuardUpdate(ctx context.Context, env string, noCheck bool) (*Change, error) {
	record, err := e.resolveOurs(env)
	if err != nil {
		return nil, err
	}
	seen, err := e.examine(ctx, record, true)
	if err != nil {
		return nil, err
	}
	guard := e.guardOf(record, seen.sealed)
	change := &Change{Report: report.New(report.Pass, "")}
	change.Report.Env = e.describe(record)
	switch {
	case !guard.outdated && guard.installed == 0:
		return nil, errNoGuard(record)
	case !guard.outdated:
		change.Report.Summary = record.Name + " already has the newest guard."
		return change, nil
	case !seen.drift.Healthy():
		return nil, &report.Problem{Finding: seen.drift.Findings()[0]}
	}
	r := planRebuild(seen, seen.sealed.Lock, "update of the guard")
	r.guardEdition = guard.Edition
	plan := &report.Plan{
		Title: "Update the guard of " + record.Name, Stack: record.Stack, DiskBytes: r.diskBytes(), InUseBy: procs.Using(ctx, record.Path),
		Steps: []string{"Keep the environment as it is now, for Undo", guard.Step},
	}
	if guard.installed > 0 {
		plan.Why = guard.News
	}
	change.Report.Plan, change.Ask, change.operation = plan, true, "update of the guard of "+record.Name
	change.Stages = []string{progress.StageInstall, progress.StageVerify}
	if !noCheck {
		plan.Steps, change.Stages = append(plan.Steps, "Run the check"), append(change.Stages, progress.StageCheck)
	}
	change.apply = func(ctx context.Context, j *job) (*report.Report, error) {
		record, notes, err := r.apply(ctx, j, miniforge.Base{Prefix: record.Base})
		if err != nil {
			return nil, err
		}
		return j.conclude(ctx, record, noCheck, "The guard is updated. It has not been checked yet.", notes...)
	}
	return change, nil
}

func errNoGuard(record *state.Record) error {
	return report.BadRequest(record.Name+" has no guard", "Only stacks with an affected GPU plug-in have one. If this is such a stack, `metalready guard update` adds it.")
}

// PlanGuard plans to switch an environment's guard.
func (e *Engine) PlanGuard(env string, on bool) (*Change, error) {
	record, err := e.resolveOurs(env)
	if err != nil {
		return nil, err
	}
	if !record.Guard {
		return nil, errNoGuard(record)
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
