package gui

import (
	"context"
	"slices"

	"metalready/app/engine"
	"metalready/app/job"
	"metalready/probes/base/progress"
	"metalready/probes/model/report"
)

// planning works a change out from what the user has chosen so far. It runs in the background.
type planning func(context.Context, engine.Choices) (*engine.Change, error)

// flow is one way through plan, work and result.
type flow struct {
	guided   bool   // it is the guided path, whose steps the sidebar shows
	destroys bool   // it deletes for good, so Return must not set it off
	verb     string // on the button that goes ahead
	title    string // while it works
	again    func() // starts it over

	// The rest is for a change.
	plan         planning
	takesIndex   bool // plan heeds the choice of the user's own index
	takesGuesses bool // and that of guessed packages
	dryRun       bool
	form         func(flow, *report.Report) *planForm // what can be edited above a plan; it may give nil
	back         func()                               // leaves the plan for somewhere other than home
	end          func(flow, *report.Report, error)    // in place of showOutcome

	choices engine.Choices
	agreed  []string       // the contacts that the user has allowed, so that planning again does not ask again
	stacks  []report.Stack // for the form
}

func (f flow) at(s step) step {
	if f.guided {
		return s
	}
	return offPath
}

const planningWords = "Working out what has to be done…"

// drive takes a change through the engine's driver, in the background. Showing any other page
// ends it, until its work has begun.
func (u *ui) drive(f flow, plan planning) {
	f.plan, f.choices.NoCheck = plan, u.noCheck
	u.log, u.page.step = nil, f.at(stepPlan)
	u.wait(planningWords, func(ctx context.Context) func() {
		view := &changeView{ui: u, ctx: ctx, flow: f}
		driver := engine.Driver{View: view, Apply: u.worker.Apply, DryRun: f.dryRun}
		result, err := driver.Drive(ctx, func(ctx context.Context) (*engine.Change, error) { return plan(ctx, f.choices) })
		view.surveyStacks(ctx)
		return func() { view.finish(result, err) }
	})
}

// showOutcome shows what the driver gave. It gives no report where the work never began.
func (u *ui) showOutcome(f flow, result *report.Report, err error) {
	if result == nil {
		result = job.Failure(err)
	}
	u.showResult(result, f)
}

// changeView is the driver's view of the window, for one change and those that follow it.
type changeView struct {
	ui     *ui
	ctx    context.Context
	flow   flow           // the driver's goroutine's, until finish
	screen *workingScreen // the UI thread's; nil while no work is shown
}

// onScreen has the UI thread draw, and waits for that. Once the change is cancelled, nothing is drawn.
func (v *changeView) onScreen(draw func() progress.Sink) progress.Sink {
	drawn := make(chan progress.Sink, 1)
	v.ui.post(func() {
		if v.ctx.Err() == nil {
			drawn <- draw()
		}
	})
	select {
	case sink := <-drawn:
		return sink
	case <-v.ctx.Done():
		return progress.Discard
	}
}

func (v *changeView) Confirm(ctx context.Context, change *engine.Change) error {
	steps := change.Report.Plan.Steps
	isNew := func(step string) bool { return !slices.Contains(v.flow.agreed, step) }
	if change.OnlyAsks() && !slices.ContainsFunc(steps, isNew) {
		return nil
	}
	v.surveyStacks(ctx)
	answered, agree := context.WithCancel(ctx)
	defer agree()
	f := v.flow
	v.ui.post(func() {
		if ctx.Err() == nil {
			v.ui.draw(v.ui.consentPage(f, change, agree))
		}
	})
	<-answered.Done()
	if ctx.Err() == nil && change.OnlyAsks() {
		v.flow.agreed = slices.Concat(f.agreed, steps)
	}
	return ctx.Err()
}

func (v *changeView) Follow(change *engine.Change) progress.Sink {
	f := v.flow
	return v.onScreen(func() progress.Sink {
		v.screen = v.ui.showWorking(f, change.Stages())
		v.ui.working = true
		return v.screen.events.send
	})
}

func (v *changeView) PlanNext() progress.Sink {
	at := v.flow.at(stepPlan)
	return v.onScreen(func() progress.Sink {
		v.endWork()
		v.ui.log, v.ui.working = nil, false
		waiting, sink := v.ui.waitingPage(at, planningWords)
		v.ui.draw(waiting)
		return sink
	})
}

func (v *changeView) surveyStacks(ctx context.Context) {
	e := v.ui.engine
	if v.flow.form != nil && e.AwaitMachine(ctx, "") == nil {
		v.flow.stacks = e.Stacks.Survey(e.Machine())
	}
}

func (v *changeView) endWork() {
	if v.screen != nil {
		v.screen.end()
		v.screen = nil
	}
}

func (v *changeView) finish(result *report.Report, err error) {
	u, f := v.ui, v.flow
	f.again = func() { u.drive(f, f.plan) }
	v.endWork()
	if f.end != nil {
		f.end(f, result, err)
	} else {
		u.showOutcome(f, result, err)
	}
}
