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
	"metalready/app/state"
	"metalready/probes/model/report"
)

// projectCard is the first screen's offer to start from a project.
func (u *ui) projectCard() fyne.CanvasObject {
	bring := func(path string) { u.planProject(path) }
	buttons := container.NewHBox(widget.NewButton("Choose a Folder…", func() { u.pickFolder(bring) }), widget.NewButton("A File…", func() { u.pickFile(bring) }))
	words := tight(strong("Have a project?"), muted("Drop a course, a repository, a zip or a notebook here, and get an environment in which it runs."))
	return card(container.NewBorder(nil, nil, nil, container.NewCenter(buttons), words), u.addressRow())
}

func (u *ui) planProject(paths ...string) {
	if len(paths) == 1 && strings.EqualFold(filepath.Ext(paths[0]), ".zip") {
		u.obtainProject(paths[0])
		return
	}
	u.driveProject(projectFlow, engine.ProjectOptions{Paths: paths})
}

var projectFlow = flow{guided: true, verb: "Install", title: "Installing", takesIndex: true, takesGuesses: true}

func (u *ui) driveProject(f flow, options engine.ProjectOptions) {
	f.request = &state.Request{
		Project: options.Paths, Name: options.Name, Stack: options.Stack,
		AsOf: options.AsOf, Python: options.Python, Part: options.Part, KeepFramework: options.KeepFramework,
	}
	f.form = func(f flow, proposal *report.Report) *planForm { return u.projectForm(f, options, proposal) }
	end := f.end
	if end == nil {
		end = u.showOutcome
	}
	f.end = func(f flow, result *report.Report, err error) {
		if result != nil && result.Plan == nil && len(result.Parts) > 0 {
			f.end = end
			u.showParts(f, options, result)
		} else {
			end(f, result, err)
		}
	}
	u.drive(f, func(ctx context.Context, choices engine.Choices) (*engine.Change, error) {
		chosen := options
		chosen.NoCheck, chosen.IndexChoices, chosen.Guesses = choices.NoCheck, choices.IndexChoices, choices.Guesses
		return u.engine.PlanProject(ctx, chosen)
	})
}

// projectForm lets the user choose another of the project's files, and its name, framework, Python, date and part.
func (u *ui) projectForm(f flow, options engine.ProjectOptions, proposal *report.Report) *planForm {
	read := proposal.Plan.Project
	if read == nil {
		return nil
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
		options.Paths, options.Part = []string{choices[picker.SelectedIndex()]}, ""
		f.choices = engine.Choices{} // they were about the other file
		u.driveProject(f, options)
	}
	if len(picker.Options) < 2 {
		picker.Disable()
	}
	name := u.newField(proposal.Env.Name, "")
	name.OnSubmitted = func(text string) {
		options.Name = strings.TrimSpace(text)
		u.driveProject(f, options)
	}
	framework := stackSelect(f.stacks, proposal.Plan.Stack, func(id string) {
		options.Stack = id
		u.driveProject(f, options)
	})
	grid := container.NewGridWithColumns(2, labelled("Read", picker), labelled("Name", name), labelled("With", framework))
	form := &planForm{fields: []*field{name}, content: grid}
	grid.Add(u.pythonSelect(f, options, proposal.Plan.Python))
	if proposal.Plan.AsOf != nil {
		date := u.dateField(f, options, proposal.Plan.AsOf)
		form.fields = append(form.fields, date)
		grid.Add(labelled("As of", date))
	}
	if release := read.Release; release != nil {
		grid.Add(releaseSelect(release, func(keep bool) {
			options.KeepFramework = &keep
			u.driveProject(f, options)
		}))
	}
	if len(proposal.Parts) > 0 {
		grid.Add(u.partSelect(f, options, proposal.Parts))
	}
	return form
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
	colour, _ := look(map[report.Fate]string{report.Manual: "fail", report.Dropped: "warn", report.Replaced: "warn", report.Moved: "warn", report.Added: "note", report.Kept: "pass"}[line.Outcome])
	asked, gets := clipped(paragraph(line.Line)), clipped(paragraph(line.Result()))
	cells := tight(container.NewGridWithColumns(2, asked, gets))
	if !line.IsPlain() {
		cells.Add(muted(inWindowWords(line.Reason)))
	}
	fate := unwrapped(styled(line.Outcome.Word(), theme.SizeNameText, colour, true))
	return container.NewBorder(widget.NewSeparator(), nil, sized(container.NewVBox(fate), 96, 0), nil, cells)
}
