package engine

import (
	"context"
	"slices"

	"metalready/app/job"
	"metalready/probes/base/progress"
	"metalready/probes/model/report"
)

// Change is a planned change. Nothing happens until Apply.
type Change struct {
	// Report is a proposal, or already the outcome where there is nothing to do.
	Report *report.Report
	// Ask says that the user's consent is needed. Without it Apply alters no environment.
	Ask   bool
	Steps []Step
	// Then, if set, plans the change that this one only prepares for.
	Then Planning

	operation string
	// finish gives the outcome, from the error of the step that failed, if one has.
	finish func(*job.Job, error) (*report.Report, error)
	// leavesTurn says that it changes nothing of the app's, so that other changes need not wait.
	leavesTurn bool
}

// Step is one part of a change. What the user reads and what is run are this same list.
type Step struct {
	Words  []string // its lines in the plan, if it has anything to tell
	Stages []string // the ids of the stages that it reports
	work   func(context.Context, *job.Job) error
}

// propose makes a change that waits for consent, and words its steps in the proposal's plan.
func propose(operation string, proposal *report.Report, steps []Step, finish func(*job.Job, error) (*report.Report, error)) *Change {
	for _, step := range steps {
		if proposal.Plan != nil {
			proposal.Plan.Steps = append(proposal.Plan.Steps, step.Words...)
		}
	}
	return &Change{Report: proposal, Ask: true, Steps: steps, operation: operation, finish: finish}
}

// passing is the finish of a change that has only one thing to say.
func passing(summary string) func(*job.Job, error) (*report.Report, error) {
	return func(_ *job.Job, err error) (*report.Report, error) {
		if err != nil {
			return nil, err
		}
		return report.New(report.Pass, summary), nil
	}
}

// Stages lists the ids of the stages that Apply will go through.
func (c *Change) Stages() (ids []string) {
	for _, step := range c.Steps {
		ids = append(ids, step.Stages...)
	}
	return ids
}

func (c *Change) hasWork() bool {
	return slices.ContainsFunc(c.Steps, func(step Step) bool { return step.work != nil })
}

// RequireIdleFor refuses early a change that Apply would refuse, because its environment is in use.
func (e *Engine) RequireIdleFor(ctx context.Context, change *Change) error {
	env := change.Report.Env
	altersFolder := slices.ContainsFunc(change.Stages(), func(id string) bool {
		return id == progress.StageInstall || id == progress.StageRestore || id == progress.StageDelete
	})
	if env == nil || !altersFolder {
		return nil
	}
	record, _ := e.State.Record(env.Name)
	if record == nil || record.Path != env.Path {
		return nil
	}
	return e.RequireIdle(ctx, record)
}

// Apply carries a change out. Its report is never nil: after an error it says what went wrong.
// A nil sink stands for the context's.
func (e *Engine) Apply(ctx context.Context, change *Change, sink progress.Sink) (*report.Report, error) {
	if !change.hasWork() {
		return change.Report, nil
	}
	run := e.Change
	if change.leavesTurn {
		run = e.Do
	}
	return run(ctx, change.operation, job.SinkFor(ctx, sink), func(j *job.Job) (*report.Report, error) {
		result, err := change.finish(j, change.runSteps(ctx, j))
		if err == nil {
			result.Plan = change.Report.Plan
		}
		return result, err
	})
}

func (c *Change) runSteps(ctx context.Context, j *job.Job) error {
	for _, step := range c.Steps {
		if step.work == nil {
			continue
		}
		if err := step.work(ctx, j); err != nil {
			return err
		}
	}
	return nil
}
