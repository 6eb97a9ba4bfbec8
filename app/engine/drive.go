package engine

import (
	"context"
	"errors"

	"metalready/probes/base/progress"
	"metalready/probes/model/report"
)

// Planning works a change out. It tells its progress to the context's sink.
type Planning func(context.Context) (*Change, error)

// View is the window or the terminal, as the driver needs it. Its methods are called on the driver's goroutine.
type View interface {
	// Confirm shows a plan, and returns once the user has agreed. Any error ends the change.
	Confirm(context.Context, *Change) error
	// Follow shows that a change is being made, and gives the sink for its progress.
	Follow(*Change) progress.Sink
	// PlanNext shows that one change is over and the next is being worked out, and gives the sink for that.
	PlanNext() progress.Sink
}

// ErrPlanOnly is Confirm's answer for a plan that is itself all that the user wants.
var ErrPlanOnly = errors.New("only the plan is wanted")

// Driver is the one way through a change: plan, consent, apply, then whatever follows.
type Driver struct {
	View  View
	Apply func(context.Context, *Change, progress.Sink) (*report.Report, error) // the engine's
	// DryRun stops at the first plan that would do anything.
	DryRun bool
}

// Drive gives the report of the last change that it came to. It blocks, so the window calls it in the background.
func (d Driver) Drive(ctx context.Context, plan Planning) (*report.Report, error) {
	for {
		change, err := plan(ctx)
		if err != nil {
			return nil, err
		}
		if d.DryRun && (change.hasWork() || change.Then == nil) {
			return change.Report, nil
		}
		if change.Ask {
			err = d.View.Confirm(ctx, change)
		}
		if errors.Is(err, ErrPlanOnly) {
			return change.Report, nil
		} else if err != nil {
			return nil, err
		}
		result, err := d.carryOut(ctx, change)
		if err != nil || change.Then == nil || result.Verdict == report.Fail {
			return result, err
		}
		ctx, plan = progress.With(ctx, d.View.PlanNext()), change.Then
	}
}

func (d Driver) carryOut(ctx context.Context, change *Change) (*report.Report, error) {
	if !change.hasWork() {
		return change.Report, nil
	}
	sink := d.View.Follow(change)
	if ctx.Err() != nil { // the view may have been left, and would not show the work
		return nil, context.Cause(ctx)
	}
	return d.Apply(ctx, change, sink)
}

// OnlyAsks reports whether a change is no more than the consent that the next plan needs.
func (c *Change) OnlyAsks() bool { return c.Then != nil && !c.hasWork() }
