package gui

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"metalready/app/engine"
	"metalready/app/state"
	"metalready/probes/model/report"
)

// planForm is what can be edited above a plan.
type planForm struct {
	fields  []*field
	content fyne.CanvasObject
}

// consentPage is a plan with the button that agrees to it.
func (u *ui) consentPage(f flow, change *engine.Change, agree func()) page {
	ahead := primary(f.verb, nil)
	ahead.OnTapped = func() {
		ahead.Disable() // the page stays until the driver shows the next
		agree()
	}
	if change.OnlyAsks() {
		plan := change.Report.Plan
		p := u.pageOf(f, plan.Title, planCard(plan, nil), u.myIndexCard(f, change.Report.Next))
		ahead.Text, p.primary = "Contact", ahead
		return p
	}
	var form *planForm
	var above []fyne.CanvasObject
	if f.form != nil && change.Report.Env != nil {
		form = f.form(f, change.Report)
	}
	if form != nil {
		above = append(above, form.content)
	}
	p := u.planPage(f, change.Report, above...)
	if f.destroys {
		ahead.Importance, p.others = widget.DangerImportance, []*widget.Button{ahead}
	} else {
		p.primary = ahead
	}
	if form != nil {
		for _, typed := range form.fields {
			replanOnEdit(ahead, typed)
		}
	}
	return p
}

// pageOf is a page at the plan's step of a flow.
func (u *ui) pageOf(f flow, title string, body ...fyne.CanvasObject) page {
	back := widget.NewButton("Cancel", u.showHome)
	if f.guided && !u.shelf.hasOurs() {
		back.OnTapped = u.showMachine
	}
	if f.back != nil {
		back = widget.NewButton("Back", f.back)
	}
	return page{step: f.at(stepPlan), title: title, body: scrolling(body...), back: back}
}

func (u *ui) planPage(f flow, proposal *report.Report, above ...fyne.CanvasObject) page {
	plan := proposal.Plan
	body := slices.Concat(above, u.guessCards(f, plan))
	for _, finding := range proposal.Findings {
		words := tight(strong(finding.Title), muted(finding.Evidence))
		if finding.Kind != report.Environment {
			words.Add(paragraph(inWindowWords(finding.Fix)))
		} else if finding.ID == report.NeedsCompiler {
			words.Add(paragraph(inWindowWords(finding.Fix)))
			words.Add(u.cureButtons(finding))
		}
		body = append(body, card(marked(string(finding.Severity), words)))
	}
	for _, warning := range plan.Warnings {
		body = append(body, notice("warn", warning))
	}
	body = append(body, u.inUseNotices(proposal)...)
	if body = append(body, planCard(plan, proposal.Env)); len(plan.Requirements) > 0 {
		body = append(body, requirementsCard(plan.Requirements))
	}
	for _, note := range proposal.Notes {
		body = append(body, notice("note", note))
	}
	return u.pageOf(f, plan.Title, append(body, glossary(proposal))...)
}

// inUseNotices tells of the programs that are using the environment of a plan.
func (u *ui) inUseNotices(proposal *report.Report) []fyne.CanvasObject {
	if runs := u.runsIn(pathOf(proposal.Env)); proposal.Env != nil && len(runs) > 0 {
		text := runs[0].Name() + " is running in this environment. If you go ahead, the change waits until that has ended."
		return []fyne.CanvasObject{notice("warn", text)}
	}
	if len(proposal.Plan.InUseBy) == 0 {
		return nil
	}
	text := "These programs are using it, and may fail or lose work. Stop them first:"
	for _, process := range proposal.Plan.InUseBy {
		text += "\n" + process.String()
	}
	return []fyne.CanvasObject{notice("fail", text)}
}

func planCard(plan *report.Plan, env *report.Env) fyne.CanvasObject {
	pairs := [][2]string{{"As of", plan.AsOf.String()}, {"Python", plan.Python.String()}}
	if plan.Project != nil {
		pairs = append(pairs, [2]string{"Release", inWindowWords(plan.Project.Release.String())})
	}
	pairs = append(pairs, [][2]string{{"Why", inWindowWords(plan.Why)}, {"Versions", report.List(plan.Pins)}, {"Size", plan.Size()}}...)
	if env != nil {
		pairs = append(pairs, [2]string{"Location", env.Path})
	}
	for i, step := range plan.Steps {
		pairs = append(pairs, [2]string{fmt.Sprintf("Step %d", i+1), inWindowWords(step)})
	}
	if len(plan.Packages) == 0 {
		return card(facts(pairs...))
	}
	return card(facts(pairs...), disclosure("The "+report.Count(len(plan.Packages), "package")+" in it", func() fyne.CanvasObject { return code(report.List(plan.Packages)) }))
}

// planSetup is the guided path's plan, on which the stack and the name can be changed.
func (u *ui) planSetup(options engine.SetupOptions) {
	f := flow{guided: true, verb: "Install", title: "Installing", back: u.showMachine}
	f.request = &state.Request{Stack: options.Stack}
	f.form = func(f flow, proposal *report.Report) *planForm {
		return u.setupForm(f, options.Stack, proposal.Env.Name)
	}
	f.end = func(f flow, result *report.Report, err error) {
		if result != nil || errors.Is(err, context.Canceled) {
			u.showOutcome(f, result, err)
			return
		}
		form := u.setupForm(f, options.Stack, options.Name)
		p := u.pageOf(f, "Plan", form.content, u.errorCard(err))
		p.primary = primary("Try Again", func() { form.fields[0].OnSubmitted(form.fields[0].Text) })
		u.show(p)
	}
	u.drive(f, func(ctx context.Context, choices engine.Choices) (*engine.Change, error) {
		chosen := engine.SetupOptions{Stack: options.Stack, Name: options.Name, NoCheck: choices.NoCheck}
		if chosen.Name == "" {
			chosen.Name = u.engine.FreeName(options.Stack)
		}
		return u.engine.PlanSetup(ctx, chosen)
	})
}

func (u *ui) setupForm(f flow, stack, name string) *planForm {
	instead := func(options engine.SetupOptions) {
		u.planSetup(options)
		u.page.task.takeOver(f.task)
	}
	entry := u.newField(name, "")
	entry.OnSubmitted = func(text string) { instead(engine.SetupOptions{Stack: stack, Name: strings.TrimSpace(text)}) }
	picker := stackSelect(f.stacks, stack, func(id string) { instead(engine.SetupOptions{Stack: id}) })
	return &planForm{[]*field{entry}, container.NewGridWithColumns(2, labelled("Framework", picker), labelled("Name", entry))}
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
func replanOnEdit(ahead *widget.Button, name *field) {
	name.OnChanged = func(string) {
		ahead.OnTapped = func() { name.OnSubmitted(name.Text) }
		ahead.SetText("Update Plan")
	}
}

func labelled(label string, field fyne.CanvasObject) fyne.CanvasObject {
	return container.NewBorder(nil, nil, unwrapped(muted(label)), nil, field)
}
