package gui

import (
	"metalready/probes/base/system"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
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
	leave        func()         // called when another page replaces it
	find         func()         // what the find shortcut does on a page with no log
	paste        func()         // what the paste shortcut does outside a text field
	drop         func(string)   // takes a dropped file that is to be explained
	primary      *widget.Button // on the right; Return presses it
}

// show goes to another page, which ends what the last one was waiting for.
func (u *ui) show(p page) {
	if !u.working {
		u.abandon()
	}
	u.draw(p)
}

// draw shows a page that belongs to the background task.
func (u *ui) draw(p page) {
	if u.page.leave != nil {
		u.page.leave()
	}
	if p.env == "" && p.place == "" {
		p.env, p.place = u.page.env, u.page.place
	}
	u.page = p
	side := u.sidebar.content
	if u.sidebar.refresh(); p.step != offPath {
		side = u.steps(p.step)
	}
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
	var title fyne.CanvasObject
	if p.title != "" {
		title = heading(p.title)
	}
	content := container.NewBorder(title, container.New(layout.NewCustomPaddedLayout(8, 0, 0, 0), buttons), nil, nil, p.body)
	u.window.SetPadded(false)
	u.window.SetContent(container.NewBorder(nil, nil, side, nil, sized(inset(content, 16, 20), smallestPage, smallestHeight)))
	u.window.Canvas().Unfocus()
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

// goBack shows a page again. An environment's is made anew, since its background work was abandoned.
func (u *ui) goBack(p page) {
	if p.shelfChanged != nil {
		u.showChosen()
	} else {
		u.show(p)
	}
}
