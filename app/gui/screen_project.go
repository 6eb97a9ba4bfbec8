package gui

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"metalready/app/engine"
	"metalready/app/job"
	"metalready/probes/model/report"
)

// projectCard is the first screen's offer to start from a project.
func (u *ui) projectCard() fyne.CanvasObject {
	bring := func(path string) { u.planProject(engine.ProjectOptions{Paths: []string{path}}) }
	buttons := container.NewHBox(widget.NewButton("Choose a Folder…", func() { u.pickFolder(bring) }), widget.NewButton("A File…", func() { u.pickFile(bring) }))
	words := tight(strong("Have a project?"), muted("Drop a course, a repository or a notebook here, and get an environment in which it runs."))
	return card(container.NewBorder(nil, nil, nil, container.NewCenter(buttons), words))
}

func (u *ui) planProject(options engine.ProjectOptions) {
	options.NoCheck = u.noCheck
	f := flow{guided: true, verb: "Install", title: "Installing", again: func() { u.planProject(options) }}
	u.planSlowly(f, options, func(ctx context.Context) (*engine.Change, error) {
		return u.engine.PlanProject(ctx, options)
	})
}

func (u *ui) sync(env string) {
	options := engine.SyncOptions{PackageOptions: u.packageOptions(env)}
	f := flow{verb: "Apply", title: "Applying the project's changes", again: func() { u.sync(env) }}
	u.planSlowly(f, engine.ProjectOptions{}, func(ctx context.Context) (*engine.Change, error) {
		return u.engine.PlanSync(ctx, options)
	})
}

// planSlowly says what it is doing while it plans, and can be cancelled. options is empty
// where there is nothing to choose.
func (u *ui) planSlowly(f flow, options engine.ProjectOptions, plan engine.Planning) {
	u.page.step = f.at(stepPlan)
	u.wait("Working out what it needs here…", func(ctx context.Context) func() {
		change, err := plan(ctx)
		return func() {
			switch u.log = nil; {
			case err != nil:
				u.showResult(job.Failure(err), f)
			case !change.Ask:
				u.applyChange(f, change)
			case change.Then != nil:
				first := f
				first.then = func() { u.planSlowly(f, options, change.Then) }
				u.show(u.planPage(first, change))
			default:
				u.showProjectPlan(f, options, change)
			}
		}
	})
}

// showProjectPlan lets the user choose another of the project's files, or another name.
func (u *ui) showProjectPlan(f flow, options engine.ProjectOptions, change *engine.Change) {
	read := change.Report.Plan.Project
	if read == nil || options.Paths == nil {
		u.show(u.planPage(f, change))
		return
	}
	choices := slices.Concat(read.Files, read.Others)
	short := func(path string) string { return strings.TrimPrefix(path, read.Folder+string(filepath.Separator)) }
	picker := &widget.Select{PlaceHolder: "What its code imports"}
	for _, path := range choices {
		picker.Options = append(picker.Options, short(path))
	}
	if len(read.Files) > 0 {
		picker.Selected = short(read.Files[0])
	}
	picker.OnChanged = func(string) {
		options.Paths = []string{choices[picker.SelectedIndex()]}
		u.planProject(options)
	}
	if len(picker.Options) < 2 {
		picker.Disable()
	}
	name := u.newField(change.Report.Env.Name, "")
	name.OnSubmitted = func(text string) {
		options.Name = strings.TrimSpace(text)
		u.planProject(options)
	}
	framework := stackSelect(u.engine.Inspect.Stacks.Survey(u.engine.Inspect.Machine()), change.Report.Plan.Stack, func(id string) {
		options.Stack = id
		u.planProject(options)
	})
	p := u.planPage(f, change, container.NewGridWithColumns(2, labelled("Read", picker), labelled("Name", name), labelled("With", framework)))
	replanOnEdit(p, name)
	u.show(p)
}

// requirementsCard is the table of a project's lines, changes first.
func requirementsCard(lines []report.Requirement) fyne.CanvasObject {
	const atFirst = 30 // a freeze has hundreds, and each row takes a moment to lay out
	lines = report.ChangesFirst(lines)
	table := func(lines []report.Requirement) fyne.CanvasObject {
		rows := container.NewVBox()
		for _, line := range lines {
			rows.Add(requirementRow(line))
		}
		return rows
	}
	shown := min(len(lines), atFirst)
	if plain := slices.IndexFunc(lines, func(line report.Requirement) bool { return line.Outcome == report.Kept }); plain > 0 && len(lines) > atFirst {
		shown = min(shown, plain)
	}
	parts := []fyne.CanvasObject{strong(report.Tally(lines)), table(lines[:shown])}
	if shown < len(lines) {
		parts = append(parts, disclosure("The other "+report.Count(len(lines)-shown, "line"), func() fyne.CanvasObject { return table(lines[shown:]) }))
	}
	return card(parts...)
}

func requirementRow(line report.Requirement) fyne.CanvasObject {
	colour, _ := look(map[report.Fate]string{report.Manual: "fail", report.Dropped: "warn", report.Replaced: "warn", report.Moved: "warn", report.Kept: "pass"}[line.Outcome])
	asked, gets := clipped(paragraph(line.Line)), clipped(paragraph(line.Result()))
	cells := tight(container.NewGridWithColumns(2, asked, gets))
	if !line.IsPlain() {
		cells.Add(muted(line.Reason))
	}
	fate := unwrapped(styled(line.Outcome.Word(), theme.SizeNameText, colour, true))
	return container.NewBorder(widget.NewSeparator(), nil, sized(container.NewVBox(fate), 96, 0), nil, cells)
}
