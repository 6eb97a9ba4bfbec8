package gui

import (
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/dialog"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/widget"

	"metalready/app/engine"
	"metalready/app/job"
	"metalready/probes/base/progress"
	"metalready/probes/model/report"
)

// sheet takes a small change of packages from the question to the yes, over the page that the user
// is on. The work then goes on behind. A plan that needs more reading gets its page after all.
type sheet struct {
	ui     *ui
	dialog dialog.Dialog
	task   *task // nil while nothing is planned
	form   *fyne.Container
	idle   fyne.CanvasObject // stands below the form until there is a plan
	submit func()            // plans what the form says
	answer *container.Scroll
	ahead  *widget.Button
}

func (u *ui) openSheet(title string) *sheet {
	if u.sheet != nil {
		u.sheet.close()
	}
	s := &sheet{ui: u, form: container.NewVBox(), answer: container.NewVScroll(column()), ahead: primary("Continue", nil)}
	buttons := container.NewHBox(sized(widget.NewButton("Cancel", s.close), 84, 32), layout.NewSpacer(), sized(s.ahead, 112, 32))
	body := container.NewBorder(s.form, buttons, nil, nil, sized(s.answer, 540, 170))
	s.dialog = dialog.NewCustomWithoutButtons(title, body, u.window)
	s.dialog.SetOnClosed(func() {
		u.sheet = nil
		s.dropPlan()
	})
	u.sheet = s
	u.open(s.dialog)
	return s
}

func (s *sheet) close() {
	if s.ui.sheet == s {
		s.dialog.Hide()
	}
}

func (s *sheet) dropPlan() {
	if s.task != nil {
		s.task.drop()
	}
}

// say shows something below the form, and gives the blue button its work, or with nil none.
func (s *sheet) say(content fyne.CanvasObject, label string, do func()) {
	s.answer.Content, s.answer.Offset = content, fyne.Position{}
	s.answer.Refresh()
	s.ahead.OnTapped = do
	s.ahead.SetText(label)
	if do == nil {
		s.ahead.Disable()
	} else {
		s.ahead.Enable()
	}
}

// outdate keeps a plan from being applied once it is no longer the one asked for.
func (s *sheet) outdate() {
	s.dropPlan()
	s.say(s.idle, "Continue", s.submit)
}

func (s *sheet) drive(f flow, plan planning) {
	s.dropPlan()
	s.task = s.ui.newTask(f.title)
	s.task.sheet = s
	s.task.drive(f, plan, s.showPlanning())
}

func (s *sheet) showPlanning() progress.Sink {
	doing := clipped(muted(""))
	s.say(tight(paragraph(planningWords), doing), s.ahead.Text, nil)
	return s.ui.activityInto(doing)
}

// isSmall reports whether a sheet can hold all that the user has to know of a change.
func isSmall(change *engine.Change) bool {
	const mostMoves = 20
	proposal, plan := change.Report, change.Report.Plan
	hasRemarks := slices.ContainsFunc(plan.Requirements, func(line report.Requirement) bool { return line.Guess || !line.IsPlain() })
	isPlain := len(proposal.Findings)+len(plan.Warnings)+len(plan.Deletes) == 0 && !hasRemarks
	return isPlain && change.Then == nil && len(plan.Moves) <= mostMoves
}

func (s *sheet) showPlan(f flow, proposal *report.Report, agree func()) {
	plan := proposal.Plan
	words := tight(strong(plan.Title))
	for _, line := range slices.Concat(plan.Steps, proposal.Notes) {
		words.Add(paragraph(inWindowWords(line)))
	}
	if size := plan.Size(); size != "" {
		words.Add(muted(size))
	}
	s.say(container.NewVBox(append(s.ui.inUseNotices(proposal), words)...), f.verb, func() {
		s.ahead.Disable() // the sheet stays until the work begins
		agree()
	})
}

// showAnswer shows why a change came to no plan, and reports false if that needs a page.
func (s *sheet) showAnswer(f flow, result *report.Report, err error) bool {
	if result == nil {
		result = job.Failure(err)
	}
	var cards []fyne.CanvasObject
	switch {
	case err != nil:
		for _, finding := range result.Findings {
			cards = append(cards, s.ui.findingCard(finding, result.Env, f))
		}
		s.say(column(cards...), "Try Again", func() { s.drive(f, f.plan) })
	case result.Verdict == report.Pass && result.Summary != "":
		for _, line := range append([]string{result.Summary}, result.Notes...) {
			cards = append(cards, paragraph(inWindowWords(line)))
		}
		s.say(tight(cards...), "Done", s.close)
	default:
		return false
	}
	return true
}
