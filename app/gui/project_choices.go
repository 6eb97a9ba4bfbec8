package gui

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"metalready/app/engine"
	"metalready/installer/stack"
	"metalready/probes/model/report"
)

// obtainProject asks where a zip or a repository is to go, and then plans its environment.
func (u *ui) obtainProject(source string) {
	f := flow{guided: true, verb: "Get It", title: "Getting the project"}
	f.end = func(f flow, result *report.Report, err error) {
		if err != nil || result == nil || len(result.Files) == 0 {
			u.showOutcome(f, result, err)
			return
		}
		u.planProject(result.Files...)
	}
	u.pickFolderFor("Choose where to put the project", func(into string) {
		u.drive(f, func(context.Context, engine.Choices) (*engine.Change, error) {
			return u.engine.PlanObtain(source, into)
		})
	})
}

// addressRow takes a pasted git address.
func (u *ui) addressRow() fyne.CanvasObject {
	entry := u.newField("", "Or paste its git address")
	clone := widget.NewButton("Clone Into…", func() { entry.OnSubmitted(entry.Text) })
	clone.Disable()
	entry.OnChanged = func(text string) {
		if strings.TrimSpace(text) != "" {
			clone.Enable()
		} else {
			clone.Disable()
		}
	}
	entry.OnSubmitted = func(text string) {
		if !clone.Disabled() {
			u.obtainProject(strings.TrimSpace(text))
		}
	}
	return container.NewBorder(nil, nil, nil, clone, entry)
}

// showParts asks which of a collection's parts to build for.
func (u *ui) showParts(f flow, options engine.ProjectOptions, question *report.Report) {
	buttons := container.NewGridWithColumns(2)
	for _, part := range question.Parts {
		buttons.Add(widget.NewButton(part, func() {
			options.Part = part
			u.driveProject(f, options)
		}))
	}
	u.show(u.pageOf(f, question.Summary, card(muted("Each has needs of its own, and gets an environment of its own."), buttons)))
}

const wholeProject = "The whole project"

func (u *ui) partSelect(f flow, options engine.ProjectOptions, parts []string) fyne.CanvasObject {
	picker := &widget.Select{Options: slices.Concat([]string{wholeProject}, parts), Selected: wholeProject}
	if slices.Contains(parts, options.Part) {
		picker.Selected = options.Part
	}
	picker.OnChanged = func(part string) {
		options.Part = part
		if part == wholeProject {
			options.Part = engine.WholeProject
		}
		f.choices = engine.Choices{} // they were about the other part
		u.driveProject(f, options)
	}
	return labelled("Part", picker)
}

func (u *ui) pythonSelect(f flow, options engine.ProjectOptions, python *report.Python) fyne.CanvasObject {
	picker := &widget.Select{Options: stack.Pythons(), Selected: python.Version}
	picker.OnChanged = func(version string) {
		options.Python = version
		u.driveProject(f, options)
	}
	return labelled("Python", picker)
}

const newestRelease, ownRelease = "The newest that works", "The project's own"

func releaseSelect(release *report.Release, choose func(keep bool)) fyne.CanvasObject {
	picker := &widget.Select{Options: []string{newestRelease, ownRelease}, Selected: newestRelease}
	if release.Kept {
		picker.Selected = ownRelease
	}
	picker.OnChanged = func(chosen string) { choose(chosen == ownRelease) }
	return labelled(release.Framework, picker)
}

// dateField gives the project its own date again when it is emptied.
func (u *ui) dateField(f flow, options engine.ProjectOptions, asOf *report.AsOf) *field {
	entry := u.newField(asOf.Date, "2023-06-30, or now")
	entry.OnSubmitted = func(text string) {
		options.AsOf = cmp.Or(strings.TrimSpace(text), engine.Auto)
		u.driveProject(f, options)
	}
	return entry
}
