package gui

import (
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"metalready/app/job"
	"metalready/app/runs"
	"metalready/probes/base/lists"
	"metalready/probes/model/report"
)

// outcome is a report on show.
type outcome struct {
	ui     *ui
	result *report.Report
	flow   flow
	lead   []fyne.CanvasObject // cards that come before its own
	run    *runs.Kept          // that it is the report of, or a cure for; nil if there is none
}

// showResult shows a report, with any cards that should lead it.
func (u *ui) showResult(result *report.Report, f flow, lead ...fyne.CanvasObject) {
	outcome{ui: u, result: result, flow: f, lead: lead}.show()
}

func (o outcome) show() {
	u, result := o.ui, o.result
	if result.Env != nil && result.Env.Managed {
		u.shelf.choose(*result.Env)
		u.page.env, u.page.place = result.Env.Path, ""
	}
	content := scrolling(o.cards()...)
	if u.log != nil && len(u.log.lines) > 0 {
		content = container.NewAppTabs(container.NewTabItem("Details", inset(content, 4, 0)), container.NewTabItem("Log", inset(u.log.content, 4, 0)))
	}
	p := page{step: o.flow.at(stepResult), body: container.NewBorder(inset(banner(result, o.flow), 4, 0), nil, nil, nil, content)}
	o.addNextSteps(&p)
	u.show(p)
}

func (o outcome) env() string {
	if o.result.Env == nil && o.run != nil {
		return o.run.Env
	}
	return pathOf(o.result.Env)
}

func (o outcome) cards() []fyne.CanvasObject {
	u, result := o.ui, o.result
	body := slices.Clone(o.lead)
	if len(result.Before) > 0 {
		body = append(body, beforeAndAfter(result))
	}
	const quickChecks = 2
	if len(result.Checks) > quickChecks {
		body = append(body, matrix(result.Checks))
	}
	if len(result.LastLines) > 0 {
		body = append(body, card(strong("Its last lines"), code(strings.Join(result.LastLines, "\n"))))
	}
	var exception []fyne.CanvasObject
	if result.Exception != nil {
		exception = append(exception, card(facts([2]string{"The error", result.Exception.String()}, [2]string{"Where", result.Exception.Place()})))
	}
	if result.Run != nil { // a run's findings may be about other lines than the one that it died at
		body, exception = append(body, exception...), nil
	}
	for _, finding := range result.Findings {
		// Beside checks, one that changes nothing is a limit, which its own row shows.
		if finding.Severity != report.Pass || len(result.Checks) == 0 {
			body = append(body, o.findingCard(finding))
		}
	}
	unticked := o.flow
	unticked.choices.Guesses = nil // what was ticked is installed by now
	body = append(body, u.guessCards(unticked, result.Plan)...)
	body = append(body, exception...)
	if result.Run != nil {
		body = append(body, u.runCard(result))
	}
	if stacks := stacksToTry(result); len(stacks) > 1 {
		body = append(body, o.stacksCard(stacks))
	}
	isUsable := result.Env != nil && result.Env.Activate != "" && result.Verdict != report.Fail
	if isUsable && o.lead == nil && result.Run == nil && o.run == nil {
		body = append(body, u.useCard(*result.Env))
	}
	body = append(body, lists.Map(result.Checks, u.checkCard)...)
	for _, note := range result.Notes {
		body = append(body, notice("note", note))
	}
	for _, file := range result.Files {
		body = append(body, card(u.fileRow(file, file)))
	}
	return append(body, glossary(result))
}

// runCard gives the facts of a finished run, and saves its report as `run --report` does.
func (u *ui) runCard(result *report.Report) fyne.CanvasObject {
	save := widget.NewButton("Save Report…", func() { u.saveAs("run.json", result.WriteJSON, nil) })
	return card(container.NewBorder(nil, nil, nil, container.NewVBox(save), facts(result.Run.Facts()...)))
}

// banner is the verdict, in words as well as colour.
// Pass is only for what a check or a run has measured.
func banner(result *report.Report, f flow) fyne.CanvasObject {
	summary := inWindowWords(result.Summary)
	if summary == "" && result.Plan != nil {
		summary = result.Plan.Title + "."
	}
	switch {
	case result.Error == job.Cancelled:
		return verdictBanner("note", "Cancelled", strings.TrimPrefix(summary, "Cancelled. "))
	case result.Verdict != report.Pass || result.Measured():
		return verdictBanner(string(result.Verdict), result.Verdict.Word(), summary)
	case awaitsCheck(result, f):
		return verdictBanner("note", "Not checked", summary)
	}
	return verdictBanner("note", "Done", summary)
}

// awaitsCheck reports whether a result is that of a change to an environment, with no check after it.
func awaitsCheck(result *report.Report, f flow) bool {
	changed := f.verb != "" && !f.destroys && result.Files == nil && result.Verdict != report.Fail
	return changed && !result.Measured() && result.Env != nil && result.Env.Managed
}

func verdictBanner(status, word, summary string) fyne.CanvasObject {
	name, icon := look(status)
	words := tight(styled(word, theme.SizeNameHeadingText, name, true), styled(summary, theme.SizeNameSubHeadingText, theme.ColorNameForeground, false))
	return tinted(name, inset(container.NewBorder(nil, nil, sized(widget.NewIcon(icon), 48, 48), nil, words), 4, 4))
}

// nextButtons are the report's next steps, the best first.
func (o outcome) nextButtons() (buttons []*widget.Button) {
	for _, action := range o.result.Next {
		if action.ID == report.ActionSetup && action.Stack != stacksToTry(o.result)[0].Stack {
			continue // the others are in a card
		}
		if action.ID == report.ActionBundle || action.ID == report.ActionCommand {
			continue // the page has these anyway
		}
		if button := o.button(action); button != nil {
			buttons = append(buttons, button)
		}
	}
	return buttons
}

// addNextSteps makes the best next step the default button.
func (o outcome) addNextSteps(p *page) {
	u, result, f, env := o.ui, o.result, o.flow, o.env()
	var buttons []*widget.Button
	if result.Error != "" && f.again != nil {
		buttons = append(buttons, widget.NewButton("Try Again", f.again))
	}
	leave := u.showHome
	if o.run != nil {
		leave = func() { u.showRun(o.run.ID) }
		if result.Error == "" && result.Verdict != report.Fail {
			buttons = append(buttons, o.runAgain())
		}
	} else if f.guided && result.Env != nil && result.Env.Project != nil {
		u.shelf.tab = projectTab
	}
	buttons = append(buttons, o.nextButtons()...)
	if len(buttons) == 0 {
		buttons = append(buttons, widget.NewButton("Done", leave))
	} else {
		p.back = widget.NewButton("Close", leave)
	}
	export := widget.NewButton("Export Bundle…", func() { u.showBundle(env, result, o.show) })
	// There is room for one more way out.
	p.primary, p.others = buttons[0], append([]*widget.Button{export}, buttons[max(1, len(buttons)-1):]...)
	if awaitsCheck(result, f) {
		p.others = append(p.others, u.actionButton(report.ActionCheck, env))
	}
	p.primary.Importance = widget.HighImportance
}

func stacksToTry(result *report.Report) []report.Action {
	return slices.DeleteFunc(slices.Clone(result.Next), func(a report.Action) bool { return a.ID != report.ActionSetup })
}

// stacksCard offers each stack with its reason.
func (o outcome) stacksCard(actions []report.Action) fyne.CanvasObject {
	rows := []fyne.CanvasObject{strong("Other ways to train")}
	for _, action := range actions {
		button := sized(container.NewVBox(o.button(action)), 230, 56)
		rows = append(rows, container.NewBorder(nil, nil, nil, button, muted(action.Why)))
	}
	return card(rows...)
}

func (u *ui) errorCard(err error) fyne.CanvasObject {
	return u.findingCard(job.Failure(err).Findings[0], nil, flow{})
}

// findingCard shows a finding apart from any report.
func (u *ui) findingCard(finding report.Finding, env *report.Env, f flow) fyne.CanvasObject {
	return outcome{ui: u, result: &report.Report{Env: env}, flow: f}.findingCard(finding)
}

func (o outcome) findingCard(finding report.Finding) fyne.CanvasObject {
	status, title, others := string(finding.Severity), inWindowWords(finding.Title), "It may be"
	if finding.Kind == report.Harmless {
		status = "note"
	}
	if finding.Certainty != "" {
		others = "Or else"
	}
	if finding.Certainty == report.Likely {
		title += " (likely, but not certain)"
	}
	parts := container.NewVBox(tight(strong(title), facts(
		[2]string{"Why", inWindowWords(finding.Cause)},
		[2]string{"What to do", inWindowWords(finding.Fix)},
		[2]string{others, inWindowWords(strings.Join(finding.Alternatives(), "\n"))},
		[2]string{"Evidence", finding.Evidence},
		[2]string{"Source", finding.Source},
	)))
	buttons := container.NewHBox()
	for _, cure := range curesOf(finding, o.result.Env) {
		if cure.ID == report.ActionCommand {
			parts.Add(o.ui.copyable(cure.Command))
		} else if button := o.button(cure); button != nil {
			buttons.Add(button)
		}
	}
	if len(buttons.Objects) > 0 {
		parts.Add(inset(container.NewHScroll(buttons), 2, 6)) // many would otherwise widen the window
	}
	return card(marked(status, parts))
}

func pathOf(env *report.Env) string {
	if env == nil {
		return ""
	}
	return env.Path
}

// matrix shows every row at a glance, above their cards.
func matrix(checks []report.Check) fyne.CanvasObject {
	rows := tight()
	for _, check := range checks {
		rows.Add(withStatus(check, paragraph(check.Heading())))
	}
	return card(rows)
}

func withStatus(check report.Check, content fyne.CanvasObject) fyne.CanvasObject {
	name, _ := look(string(check.Status))
	status := unwrapped(styled(string(check.Status), theme.SizeNameText, name, true))
	return marked(string(check.Status), container.NewBorder(nil, nil, nil, status, content))
}

func (u *ui) checkCard(check report.Check) fyne.CanvasObject {
	parts := []fyne.CanvasObject{withStatus(check, tight(strong(check.Heading()), muted(inWindowWords(check.Detail))))}
	if len(check.Losses) > 1 {
		parts = append(parts, newLossChart(check.Losses))
	}
	if len(check.Measurements) > 0 {
		parts = append(parts, disclosure("Errors and tolerances", func() fyne.CanvasObject {
			return code(strings.Join(check.ErrorTable(), "\n"))
		}))
	}
	if check.Workaround != nil {
		parts = append(parts, paragraph("This worked here: "+check.Workaround.Title), u.copyable(check.Workaround.Code))
	}
	return card(parts...)
}

func beforeAndAfter(result *report.Report) fyne.CanvasObject {
	var before []string
	for _, finding := range result.Before {
		before = append(before, finding.Title)
	}
	return card(facts([2]string{"Before", strings.Join(before, "\n")}, [2]string{"After", result.Summary}))
}
