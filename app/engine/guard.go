package engine

import (
	"cmp"
	"context"
	"os"

	"metalready/app/home"
	"metalready/app/job"
	"metalready/app/state"
	"metalready/probes/base/plainfile"
	"metalready/probes/base/stored"
	"metalready/probes/model/report"
)

// PlanGuardUpdate plans to give an environment the newest guard, as a change that can be undone.
func (e *Engine) PlanGuardUpdate(ctx context.Context, env string, noCheck bool) (*Change, error) {
	record, err := e.FindOurs(env)
	if err != nil {
		return nil, err
	}
	seen, err := e.Examine(ctx, record, false)
	if err != nil {
		return nil, err
	}
	guard := e.Inspect.GuardOf(record, seen.Sealed)
	switch {
	case !guard.Outdated && guard.Installed == 0:
		return nil, errNoGuard(record)
	case !guard.Outdated:
		return e.answer(record, report.Pass, record.Name+" already has the newest guard against wrong results."), nil
	case !seen.Drift.Healthy():
		return e.repairFirst(seen), nil
	}
	goal := goalOf(state.GuardUpdate, seen)
	goal.Lock, goal.Manifest.Guard, goal.Manifest.GuardEdition = seen.Sealed.Lock, true, guard.Edition
	goal.Words = Words{
		Title: "Update the guard of " + record.Name, Details: []string{guard.Step}, Check: unlessSkipped(noCheck, "Run the check"),
		History: "Updated the guard", Done: "The guard against wrong numbers is updated.",
	}
	if guard.Installed > 0 {
		goal.Why = guard.News
	}
	return e.plan(ctx, goal)
}

func errNoGuard(record *state.Record) error {
	return report.BadRequest(record.Name+" has no guard", "The guard is a small add-on that corrects a GPU plug-in that gives wrong results. If this environment has such a plug-in, `metalready guard update` adds it.")
}

// PlanGuard plans to switch an environment's guard.
func (e *Engine) PlanGuard(env string, on bool) (*Change, error) {
	record, err := e.FindOurs(env)
	if err != nil {
		return nil, err
	}
	if !record.Guard {
		return nil, errNoGuard(record)
	}
	word, plan := "on", &report.Plan{}
	if !on {
		word, plan.Warnings = "off", []string{"The guard corrects the GPU plug-in's wrong numbers. Without it, models may train and predict wrongly with no error message. Run a check afterwards."}
	}
	plan.Title = "Turn the guard of " + record.Name + " " + word
	step := Step{Words: []string{"It applies to each Python that starts afterwards"}, work: func(_ context.Context, j *job.Job) error {
		if _, err := e.current(j, record); err != nil || !plainfile.Present(record.Path) {
			return cmp.Or(err, error(errPlanStale))
		}
		if on {
			return os.RemoveAll(home.GuardSwitch(record))
		}
		return stored.WriteBytes(home.GuardSwitch(record), nil)
	}}
	return propose("switch of the guard", report.Propose(plan, e.Describe(record)), []Step{step}, func(_ *job.Job, err error) (*report.Report, error) {
		if err != nil {
			return nil, err
		}
		return e.answer(record, report.Pass, "The guard is "+word+".").Report, nil
	}), nil
}
