package gui

import (
	"context"
	"slices"

	"metalready/app/engine"
	"metalready/app/job"
	"metalready/app/state"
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
	request      *state.Request                       // lets it be resumed after the app has quit; nil if it cannot be
	form         func(flow, *report.Report) *planForm // what can be edited above a plan; it may give nil
	back         func()                               // leaves the plan for somewhere other than home
	end          func(flow, *report.Report, error)    // in place of showOutcome

	task    *task // that last drove it, which planning again replaces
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

// drive takes a change through the engine's driver, as a task. Showing any other page ends it,
// until its work has begun.
func (u *ui) drive(f flow, plan planning) {
	t := u.newTask(f.title)
	waiting, sink := u.waitingPage(f.at(stepPlan), planningWords)
	waiting.back.OnTapped = func() { t.leaveBy(u.pageOf(f, "").back.OnTapped) }
	t.page = waiting
	t.open()
	t.takeOver(f.task)
	t.drive(f, plan, sink)
}

func (t *task) drive(f flow, plan planning, sink progress.Sink) {
	u := t.ui
	f.plan, f.task, f.choices.NoCheck = plan, t, u.noCheck
	t.changes = true
	t.start(func(ctx context.Context) func() {
		view := &changeView{task: t, ctx: ctx, flow: f}
		driver := engine.Driver{View: view, Apply: u.worker.Apply, DryRun: f.dryRun}
		if !f.dryRun && t.await(ctx, t.miniforgeInTheWay) {
			sink = view.PlanNext()
		}
		result, err := t.patiently(ctx, func(ctx context.Context, again bool) (*report.Report, error) {
			if again { // what it waited for may have outdated the plan
				sink = view.PlanNext()
			}
			return driver.Drive(progress.With(ctx, sink), func(ctx context.Context) (*engine.Change, error) { return plan(ctx, f.choices) })
		})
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
	task *task
	ctx  context.Context
	flow flow // the driver's goroutine's, until finish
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
	onUIThread(ctx, v.task.ui, func() { v.task.ask(f, change, agree) })
	<-answered.Done()
	if ctx.Err() == nil && change.OnlyAsks() {
		v.flow.agreed = slices.Concat(f.agreed, steps)
	}
	return ctx.Err()
}

// ask gets the user's consent to a change, unless they have given it already.
func (t *task) ask(f flow, change *engine.Change, agree func()) {
	t.concern(change.Report)
	terms := termsOf(change)
	isNew := func(term string) bool { return !slices.Contains(t.agreed, term) }
	if !f.destroys && !slices.ContainsFunc(terms, isNew) {
		agree()
		return
	}
	agreed := func() {
		t.agreed = append(t.agreed, terms...)
		agree()
	}
	if t.sheet != nil && isSmall(change) {
		t.sheet.showPlan(f, change.Report, agreed)
		return
	}
	p := t.ui.consentPage(f, change, agreed)
	back := p.back.OnTapped
	p.back.OnTapped = func() { t.leaveBy(back) }
	if t.phase != unbegun {
		t.enter(questioning)
	}
	t.present(p)
}

func (v *changeView) Follow(change *engine.Change) progress.Sink {
	f, t := v.flow, v.task
	var screen *workingScreen
	var install *state.Install
	shown := onUIThread(v.ctx, t.ui, func() {
		t.concern(change.Report)
		t.leaveSheet()
		screen, install = t.showWork(f, change.Stages()), t.toResume(f)
	})
	if !shown {
		return progress.Discard
	}
	if install != nil {
		t.keepForResuming(v.ctx, *install)
	}
	return screen.events.send
}

func (v *changeView) PlanNext() progress.Sink {
	at, t := v.flow.at(stepPlan), v.task
	var sink progress.Sink
	shown := onUIThread(v.ctx, t.ui, func() {
		t.endWork()
		if t.sheet != nil {
			sink = t.sheet.showPlanning()
			return
		}
		if t.phase != unbegun {
			t.enter(replanning)
		}
		var waiting page
		waiting, sink = t.ui.waitingPage(at, planningWords)
		waiting.back.OnTapped = func() { t.leaveBy(t.ui.showHome) }
		t.log = nil
		t.present(waiting)
	})
	if !shown {
		return progress.Discard
	}
	return sink
}

func (v *changeView) surveyStacks(ctx context.Context) {
	e := v.task.ui.engine
	if v.flow.form != nil && e.AwaitMachine(ctx, "") == nil {
		v.flow.stacks = e.Stacks.Survey(e.Machine())
	}
}

func (v *changeView) finish(result *report.Report, err error) {
	t, u, f := v.task, v.task.ui, v.flow
	f.again = func() { u.drive(f, f.plan) }
	if t.sheet != nil && t.sheet.showAnswer(f, result, err) {
		t.drop()
		return
	}
	t.finish(result, err, func() {
		if f.end != nil {
			f.end(f, result, err)
		} else {
			u.showOutcome(f, result, err)
		}
	})
}
