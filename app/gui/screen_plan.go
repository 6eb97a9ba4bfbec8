package gui

import (
	"context"
	"fmt"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"metalready/app/engine"
	"metalready/app/job"
	"metalready/probes/base/progress"
	"metalready/probes/model/report"
)

// flow is one way through plan, work and result.
type flow struct {
	guided   bool   // it is the guided path, whose steps the sidebar shows
	destroys bool   // it deletes for good, so Return must not set it off
	verb     string // on the button that goes ahead
	title    string // while it works
	then     func() // follows a success
	again    func() // starts it over
}

func (f flow) at(s step) step {
	if f.guided {
		return s
	}
	return offPath
}

// planChange plans in the background and asks; a change with nothing to ask runs at once.
func (u *ui) planChange(f flow, plan func(context.Context) (*engine.Change, error)) {
	f.again = func() { u.planChange(f, plan) }
	u.page.step = f.at(stepPlan)
	u.wait("Working out what has to be done…", func(ctx context.Context) func() {
		change, err := plan(ctx)
		return func() {
			u.log = nil
			switch {
			case err != nil:
				u.showResult(job.Failure(err), f)
			case change.Ask:
				u.show(u.planPage(f, change))
			default:
				u.applyChange(f, change)
			}
		}
	})
}

func (u *ui) applyChange(f flow, change *engine.Change) {
	u.work(f, change.Stages(), func(ctx context.Context, sink progress.Sink) (*report.Report, error) {
		return u.worker.Apply(ctx, change, sink)
	})
}

func (u *ui) planPage(f flow, change *engine.Change, above ...fyne.CanvasObject) page {
	plan := change.Report.Plan
	body := above
	for _, finding := range change.Report.Findings {
		words := tight(strong(finding.Title), muted(finding.Evidence))
		if finding.Kind != report.Environment {
			words.Add(paragraph(finding.Fix))
		}
		body = append(body, card(marked(string(finding.Severity), words)))
	}
	for _, warning := range plan.Warnings {
		body = append(body, notice("warn", warning))
	}
	if len(plan.InUseBy) > 0 {
		text := "These programs are using it, and may fail or lose work. Stop them first:"
		for _, process := range plan.InUseBy {
			text += "\n" + process.String()
		}
		body = append(body, notice("fail", text))
	}
	if body = append(body, planCard(plan, change.Report.Env)); len(plan.Requirements) > 0 {
		body = append(body, requirementsCard(plan.Requirements))
	}
	for _, note := range change.Report.Notes {
		body = append(body, notice("note", note))
	}
	p := page{step: f.at(stepPlan), title: plan.Title, body: scrolling(append(body, glossary(change.Report))...), back: widget.NewButton("Cancel", u.showHome)}
	if ahead := primary(f.verb, func() { u.applyChange(f, change) }); f.destroys {
		ahead.Importance, p.others = widget.DangerImportance, []*widget.Button{ahead}
	} else {
		p.primary = ahead
	}
	return p
}

func planCard(plan *report.Plan, env *report.Env) fyne.CanvasObject {
	pairs := [][2]string{{"Why", plan.Why}, {"Versions", report.List(plan.Pins)}, {"Size", plan.Size()}}
	if env != nil {
		pairs = append(pairs, [2]string{"Location", env.Path})
	}
	for i, step := range plan.Steps {
		pairs = append(pairs, [2]string{fmt.Sprintf("Step %d", i+1), step})
	}
	if len(plan.Packages) == 0 {
		return card(facts(pairs...))
	}
	return card(facts(pairs...), disclosure("All packages", func() fyne.CanvasObject { return code(report.List(plan.Packages)) }))
}

// planSetup is the guided path's plan, on which the stack and the name can be changed.
func (u *ui) planSetup(options engine.SetupOptions) {
	options.NoCheck = u.noCheck
	f := flow{guided: true, verb: "Install", title: "Installing", again: func() { u.planSetup(options) }}
	u.page.step = stepPlan
	u.wait("Looking for Miniforge…", func(ctx context.Context) func() {
		if options.Name == "" {
			options.Name = u.engine.FreeName(options.Stack)
		}
		change, err := u.engine.PlanSetup(ctx, options)
		stacks := u.engine.Inspect.Stacks.Survey(u.engine.Inspect.Machine())
		return func() { u.showSetupPlan(f, options, change, stacks, err) }
	})
}

func (u *ui) showSetupPlan(f flow, options engine.SetupOptions, change *engine.Change, stacks []report.Stack, err error) {
	if err == nil && change.Report.Form != report.Proposal { // the name is that of one which cannot be repaired
		u.showResult(change.Report, f)
		return
	}
	name, form := u.setupForm(options, stacks)
	p := page{step: stepPlan, title: "Plan", primary: primary("Try Again", func() { name.OnSubmitted(name.Text) })}
	if err != nil {
		p.body = scrolling(form, u.findingCard(job.Failure(err).Findings[0], nil))
	} else {
		p = u.planPage(f, change, form)
		replanOnEdit(p, name)
	}
	p.back = widget.NewButton("Back", u.showMachine)
	u.show(p)
}

func (u *ui) setupForm(options engine.SetupOptions, stacks []report.Stack) (*field, fyne.CanvasObject) {
	name := u.newField(options.Name, "")
	name.OnSubmitted = func(text string) {
		u.planSetup(engine.SetupOptions{Stack: options.Stack, Name: strings.TrimSpace(text)})
	}
	picker := stackSelect(stacks, options.Stack, func(id string) { u.planSetup(engine.SetupOptions{Stack: id}) })
	return name, container.NewGridWithColumns(2, labelled("Framework", picker), labelled("Name", name))
}

// stackSelect lists the stacks that suit this machine. chosen is one's id, or a framework.
func stackSelect(stacks []report.Stack, chosen string, pick func(id string)) *widget.Select {
	picker, ids := &widget.Select{}, map[string]string{}
	for _, stack := range stacks {
		if !stack.Suits {
			continue
		}
		picker.Options, ids[stack.Title] = append(picker.Options, stack.Title), stack.ID
		if stack.ID == chosen || stack.Framework == chosen && stack.Default {
			picker.Selected = stack.Title
		}
	}
	picker.OnChanged = func(title string) { pick(ids[title]) }
	return picker
}

// replanOnEdit keeps a plan from being applied once it is no longer the one asked for.
func replanOnEdit(p page, name *field) {
	name.OnChanged = func(string) {
		p.primary.OnTapped = func() { name.OnSubmitted(name.Text) }
		p.primary.SetText("Update Plan")
	}
}

func labelled(label string, field fyne.CanvasObject) fyne.CanvasObject {
	return container.NewBorder(nil, nil, unwrapped(muted(label)), nil, field)
}
