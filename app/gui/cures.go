package gui

import (
	"context"

	"fyne.io/fyne/v2/widget"

	"metalready/app/engine"
	"metalready/app/inspect"
	"metalready/app/job"
	"metalready/app/runs"
	"metalready/probes/model/report"
)

// withOption gives options with the one that an action stands for, and says whether it stands for any.
func withOption(options runs.Options, action report.Action) (runs.Options, bool) {
	switch action.ID {
	case report.ActionCUDAAsMPS:
		options.CUDAAsMPS = true
	case report.ActionTF1:
		options.TF1 = true
	case report.ActionTraceNaN:
		options.TraceNaN = true
	case report.ActionOnCPU:
		options.OnCPU = action.Operations
	default:
		return options, false
	}
	return options, true
}

// button gives nil where the action cannot be done. For a run, whatever it leads to ends in Run Again.
func (o outcome) button(action report.Action) *widget.Button {
	do := o.ui.perform(action, o.env(), o.flow)
	if o.run != nil {
		if options, repeats := withOption(o.options(), action); repeats {
			return o.ui.runButton(action.Label, func() runs.Options { return options })
		}
		if cure := o.cure(action); cure != nil {
			do = cure
		}
	}
	if do == nil {
		return nil
	}
	return widget.NewButton(action.Label, do)
}

// cure gives what does an action and keeps the run in mind, or nil for one that changes nothing for it.
func (o outcome) cure(action report.Action) func() {
	u, env := o.ui, o.env()
	install := flow{verb: "Install", title: "Installing", end: o.afterCure}
	switch {
	case report.Actions[action.ID].Verb != "":
		f := flowOf(action.ID)
		f.end = o.afterCure
		return func() { u.changeIn(f, action, env) }
	case action.ID == report.ActionSetup:
		return func() {
			u.drive(install, func(ctx context.Context, choices engine.Choices) (*engine.Change, error) {
				return u.engine.PlanSetup(ctx, engine.SetupOptions{Stack: action.Stack, Name: u.engine.FreeName(action.Stack), NoCheck: choices.NoCheck})
			})
		}
	case action.ID == report.ActionProject:
		install.takesIndex, install.takesGuesses = true, true
		return func() { u.driveProject(install, engine.ProjectOptions{Paths: []string{o.run.Project}}) }
	case action.ID == report.ActionDoctor:
		return func() {
			u.wait("Reading its files…", func(ctx context.Context) func() {
				result, err := u.engine.Inspect.Doctor(ctx, inspect.DoctorOptions{Env: env, Deep: true})
				return func() { o.afterCure(flow{}, result, err) }
			})
		}
	}
	return nil
}

func (o outcome) afterCure(f flow, result *report.Report, err error) {
	if result == nil {
		result = job.Failure(err)
	}
	outcome{ui: o.ui, result: result, flow: f, run: o.run}.show()
}

// options repeat the run in the report's environment, which a cure may have built beside the run's own.
func (o outcome) options() runs.Options {
	options := o.run.Options
	if o.result.Env != nil && o.result.Error == "" {
		options.Env = o.result.Env.Path
	}
	return options
}

func (o outcome) runAgain() *widget.Button { return o.ui.runButton("Run Again", o.options) }
