package gui

import (
	"context"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"metalready/app/engine"
	"metalready/app/inspect"
	"metalready/probes/model/report"
)

// askForRecording explains what stands for another Mac, and takes its folder.
func (u *ui) askForRecording(then func(folder string)) {
	about := paragraph("Export a diagnostic bundle on the other Mac, bring it here and unzip it. Its folder named machine describes that Mac.")
	u.show(page{title: "Which Mac?", body: scrolling(card(about)), back: widget.NewButton("Cancel", u.showHome), primary: primary("Choose That Folder…", func() { u.pickFolder(then) })})
}

// otherMac plans and judges for a recorded machine, and changes nothing.
type otherMac struct {
	*ui
	recording string
}

func (u *ui) showOtherMac(recording string) { otherMac{u, recording}.showOffers() }

func (o otherMac) showOffers() {
	o.page.step = offPath
	o.wait("Reading about that Mac…", func(context.Context) func() {
		survey, err := o.engine.Inspect.Survey(o.recording)
		if err != nil {
			return o.thenShow(nil, err)
		}
		return func() { o.show(o.offersPage(survey)) }
	})
}

func (o otherMac) offersPage(survey *report.Report) page {
	stacks := stackSelect(survey.Stacks, "", o.planStack)
	stacks.PlaceHolder = "Choose one"
	offers := card(
		container.NewBorder(nil, nil, nil, container.NewCenter(sized(stacks, 280, 0)), muted("See what a framework would install there.")),
		offer(widget.NewButton("Plan a Folder…", func() { o.pickFolder(o.planPath) }), "See what would become of a project's packages there."),
		offer(widget.NewButton("Plan a File…", func() { o.pickFile(o.planPath) }), "The same for a list of packages, a notebook, a script, an export or a pack."),
		offer(widget.NewButton("Diagnose…", func() { o.pickFolder(o.diagnoseFolder) }), "Judge an environment's folder as that Mac would load it."),
		offer(widget.NewButton("Explain an Error", func() { o.showExplainFrom(o.recording) }), "Name the cause of an error that came from there."),
	)
	choices := disclosure("Why each choice does or does not suit it", func() fyne.CanvasObject { return choicesCard(survey.Stacks) })
	return page{title: "The other Mac", back: widget.NewButton("Back", o.showHome), body: scrolling(machineCard(survey), offers, choices)}
}

func (o otherMac) planStack(id string) {
	o.drive(o.flow(), func(ctx context.Context, _ engine.Choices) (*engine.Change, error) {
		return o.engine.PlanSetup(ctx, engine.SetupOptions{Stack: id, From: o.recording})
	})
}

func (o otherMac) planPath(path string) {
	o.drive(o.flow(), func(ctx context.Context, choices engine.Choices) (*engine.Change, error) {
		there := engine.SetupOptions{From: o.recording, DryRun: true, IndexChoices: choices.IndexChoices}
		if options, is := asHandOver(ctx, path); is {
			options.SetupOptions = there
			return o.engine.PlanRebuild(ctx, options)
		}
		return o.engine.PlanProject(ctx, engine.ProjectOptions{SetupOptions: there, Paths: []string{path}, Guesses: choices.Guesses})
	})
}

// flow ends at the plan.
func (o otherMac) flow() flow {
	end := func(f flow, result *report.Report, err error) {
		if err != nil || result.Plan == nil {
			o.showOutcome(f, result, err)
			return
		}
		o.show(o.planPage(f, result, notice("note", "This plan is for the other Mac. Nothing is installed here.")))
	}
	return flow{dryRun: true, takesIndex: true, takesGuesses: true, back: o.showOffers, end: end}
}

func (o otherMac) diagnoseFolder(env string) {
	o.look("Reading its files…", func(ctx context.Context) (*report.Report, error) {
		return o.engine.Inspect.Doctor(ctx, inspect.DoctorOptions{Env: env, From: o.recording, Deep: true})
	})
}
