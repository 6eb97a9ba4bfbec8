package gui

import (
	"context"

	"fyne.io/fyne/v2/widget"

	"metalready/app/engine"
	"metalready/app/inspect"
	"metalready/app/job"
	"metalready/app/runs"
	"metalready/app/state"
	"metalready/probes/model/report"
)

// perform gives what an action's button does on a page of a flow, or nil where it cannot be done.
func (u *ui) perform(action report.Action, env string, from flow) func() {
	if report.Actions[action.ID].Verb != "" {
		return func() { u.change(action, env) }
	}
	if options, isRun := withOption(runs.Options{Env: env}, action); isRun {
		return func() { u.showRunForm(options) }
	}
	return map[string]func(){
		report.ActionNew:      u.showMachine,
		report.ActionSetup:    func() { u.planSetup(engine.SetupOptions{Stack: action.Stack}) },
		report.ActionProject:  func() { u.pickFolder(func(path string) { u.planProject(path) }) },
		report.ActionCheck:    func() { u.check(inspect.CheckOptions{Env: env}) },
		report.ActionCheckCPU: func() { u.check(inspect.CheckOptions{Env: env, Device: report.CPU}) },
		report.ActionDoctor:   func() { u.diagnose(env) },
		report.ActionBundle:   func() { u.showBundle(env, nil, u.showHome) },
		report.ActionJupyter:  func() { u.openIn(engine.OpenOptions{Env: env, Program: engine.Jupyter}) },
		report.ActionRun:      func() { u.askWhatToRun(env) },
		report.ActionCompiler: u.installCompiler,
		report.ActionCommand:  func() { u.app.Clipboard().SetContent(action.Command) },
		report.ActionMyIndex:  u.withMyIndex(from, action.Host),
	}[action.ID]
}

// actionButton is the button of an action that needs only an environment.
func (u *ui) actionButton(id, env string) *widget.Button {
	action := report.Offer(id, env)
	return widget.NewButton(action.Label, u.perform(action, env, flow{}))
}

// flowOf is the flow of an action that is a change.
func flowOf(id string) flow {
	row := report.Actions[id]
	return flow{verb: row.Verb, title: row.Doing, takesIndex: row.TakesIndex, takesGuesses: row.TakesGuesses}
}

func (u *ui) change(action report.Action, env string) { u.changeIn(flowOf(action.ID), action, env) }

func (u *ui) changeIn(f flow, action report.Action, env string) {
	if action.ID == report.ActionSync {
		u.driveSync(f, env, nil)
		return
	}
	u.drive(u.acting(f, action, env))
}

// acting is the change of an action whose row has a verb.
func (u *ui) acting(f flow, action report.Action, env string) (flow, planning) {
	f.request = &state.Request{Env: env, Action: action.ID, Packages: action.Packages, Conda: action.Conda}
	return f, func(ctx context.Context, choices engine.Choices) (*engine.Change, error) {
		return u.engine.PlanAction(ctx, action, env, choices)
	}
}

func (u *ui) diagnose(env string) {
	u.look("Reading its files…", func(ctx context.Context) (*report.Report, error) {
		return u.engine.Inspect.Doctor(ctx, inspect.DoctorOptions{Env: env, Deep: true})
	})
}

func (u *ui) switchGuard(env string, on bool) {
	u.drive(flowOf(report.ActionGuardOn), func(context.Context, engine.Choices) (*engine.Change, error) {
		return u.engine.PlanGuard(env, on)
	})
}

func (u *ui) undo(env string) {
	u.drive(flow{verb: "Undo", title: "Undoing"}, func(ctx context.Context, _ engine.Choices) (*engine.Change, error) {
		return u.engine.PlanUndo(ctx, env)
	})
}

// returnTo goes back to the state after an entry of the history.
func (u *ui) returnTo(env string, entry int) {
	u.drive(flow{verb: "Go Back", title: "Going back"}, func(ctx context.Context, _ engine.Choices) (*engine.Change, error) {
		return u.engine.PlanUndoTo(ctx, env, entry)
	})
}

func (u *ui) clean(options engine.CleanOptions) {
	u.drive(flow{verb: "Delete", title: "Freeing disk space", destroys: true}, func(ctx context.Context, _ engine.Choices) (*engine.Change, error) {
		return u.engine.PlanClean(ctx, options)
	})
}

// look shows the report of something quick that changes no environment.
func (u *ui) look(message string, get func(context.Context) (*report.Report, error)) {
	u.page.step = offPath
	u.wait(message, func(ctx context.Context) func() { return u.thenShow(get(ctx)) })
}

func (u *ui) thenShow(result *report.Report, err error) func() {
	if err != nil {
		result = job.Failure(err)
	}
	return func() {
		u.log = nil
		u.showResult(result, flow{})
	}
}
