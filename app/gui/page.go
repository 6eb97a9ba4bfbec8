package gui

import (
	"slices"

	"metalready/probes/base/system"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
)

// step is a place on the guided path.
type step int

const (
	offPath step = iota
	stepMachine
	stepPlan
	stepInstall
	stepCheck
	stepResult
)

// The least room that every page has to work in.
const smallestPage, smallestHeight = 620, 552

// page is what every screen consists of.
type page struct {
	step step
	// env or place is what the sidebar marks: an environment's path, or a place's label. A page
	// with neither belongs where the last one did.
	env, place   string
	shelfChanged func()             // called when more is known of the environments
	onRuns       func()             // called when the list of runs has changed
	run          string             // the id of the run that it shows, whose row the sidebar marks
	arrows       func(fyne.KeyName) // what the arrow keys do
	title        string
	body         fyne.CanvasObject
	back         *widget.Button // on the left; Escape presses it
	others       []*widget.Button
	task         *task          // that it belongs to, if any
	enter        func()         // called each time that it comes into view
	leave        func()         // called when another page replaces it
	find         func()         // what the find shortcut does on a page with no log
	paste        func()         // what the paste shortcut does outside a text field
	drop         func(string)   // takes a dropped file that is to be explained
	primary      *widget.Button // on the right; Return presses it
}

// show goes to another page, which ends what the last one was waiting for.
func (u *ui) show(p page) {
	u.abandon()
	u.draw(p)
}

// draw shows a page, and leaves the background work alone.
func (u *ui) draw(p page) {
	if u.sheet != nil {
		u.sheet.close()
	}
	if left := u.page.task; left != nil && left != p.task && left.phase == unbegun {
		left.drop()
	}
	if u.page.leave != nil {
		u.page.leave()
	}
	if p.env == "" && p.place == "" {
		p.env, p.place = u.page.env, u.page.place
	}
	u.page = p
	u.rememberPlace()
	u.unseen = slices.DeleteFunc(u.unseen, func(id string) bool { return id == p.run })
	u.sidebar.refresh()
	buttons := container.NewHBox()
	if p.back != nil {
		buttons.Add(sized(p.back, 84, 32))
	}
	buttons.Add(layout.NewSpacer())
	for _, button := range p.others {
		buttons.Add(button)
	}
	if p.primary != nil {
		buttons.Add(sized(p.primary, 112, 32))
	}
	title := tight()
	if p.step != offPath {
		title.Add(u.steps(p.step))
	}
	if p.title != "" {
		title.Add(heading(p.title))
	}
	content := container.NewBorder(title, container.New(layout.NewCustomPaddedLayout(8, 0, 0, 0), buttons), nil, nil, p.body)
	u.window.SetPadded(false)
	whole := container.NewBorder(nil, nil, u.sidebar.content, nil, sized(inset(content, 16, 20), smallestPage, smallestHeight))
	u.window.Canvas().Unfocus()
	u.window.SetContent(container.NewStack(u.keys, whole))
	if p.enter != nil {
		p.enter()
	}
}

// steps says how far along the guided path a page is.
func (u *ui) steps(current step) fyne.CanvasObject {
	line := &widget.RichText{}
	for i, title := range []string{u.machineTitle(), "Plan", "Install", "Check", "Result"} {
		style := widget.RichTextStyle{Inline: true, SizeName: theme.SizeNameCaptionText, ColorName: colorMuted}
		if i > 0 {
			line.Segments = append(line.Segments, &widget.TextSegment{Text: "   ›   ", Style: style})
		}
		if step(i+1) == current {
			style.ColorName, style.TextStyle.Bold = theme.ColorNameForeground, true
		}
		line.Segments = append(line.Segments, &widget.TextSegment{Text: title, Style: style})
	}
	return line
}

func scrolling(objects ...fyne.CanvasObject) fyne.CanvasObject {
	return container.NewVScroll(column(objects...))
}

func (u *ui) machineTitle() string {
	if u.engine.Inspect.System == system.Mac {
		return "Your Mac"
	}
	return "Your computer"
}

// goBack shows a page again. One that keeps itself up to date is made anew.
func (u *ui) goBack(p page) {
	switch {
	case p.shelfChanged != nil:
		u.showChosen()
	case p.run != "":
		u.showRun(p.run)
	case p.task == nil:
		u.show(p)
	case slices.Contains(u.tasks, p.task):
		p.task.open()
	default:
		u.showHome()
	}
}
