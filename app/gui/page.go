package gui

import (
	"strconv"

	"metalready/probes/base/system"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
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

// page is what every screen consists of.
type page struct {
	step    step
	title   string
	body    fyne.CanvasObject
	back    *widget.Button // on the left; Escape presses it
	others  []*widget.Button
	leave   func()         // called when another page replaces it
	paste   func()         // what the paste shortcut does outside a text field
	primary *widget.Button // on the right; Return presses it
}

func (u *ui) show(p page) {
	if !u.working {
		u.abandon()
	}
	if u.page.leave != nil {
		u.page.leave()
	}
	u.page = p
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
		title = styled(p.title, theme.SizeNameHeadingText, theme.ColorNameForeground, true)
	}
	content := container.NewBorder(title, container.New(layout.NewCustomPaddedLayout(8, 0, 0, 0), buttons), nil, nil, p.body)
	u.window.SetPadded(false)
	u.window.SetContent(container.NewBorder(nil, nil, u.sidebar(p.step), nil, inset(content, 16, 20)))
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

func (u *ui) sidebar(current step) fyne.CanvasObject {
	icon := canvas.NewImageFromResource(u.app.Icon())
	icon.FillMode = canvas.ImageFillContain
	icon.SetMinSize(fyne.NewSquareSize(40))
	name := unwrapped(styled("MetalReady", theme.SizeNameSubHeadingText, theme.ColorNameForeground, true))
	rows := container.NewVBox(inset(container.NewHBox(icon, container.NewCenter(name)), 8, 0))
	if current == offPath {
		for _, place := range u.places() {
			rows.Add(&widget.Button{
				Text: place.label, Icon: place.icon, OnTapped: u.whenIdle(place.open),
				Alignment: widget.ButtonAlignLeading, Importance: widget.LowImportance,
			})
		}
	} else {
		for i, title := range []string{u.machineTitle(), "Plan", "Install", "Check", "Result"} {
			rows.Add(stepRow(step(i+1), current, title))
		}
	}
	return container.NewStack(newPanel(colorSidebar, 0xff, 0), sized(inset(rows, 8, 10), 196, 0))
}

func stepRow(this, current step, title string) fyne.CanvasObject {
	label := strconv.Itoa(int(this)) + "    " + title
	switch {
	case this == current:
		return container.NewStack(newPanel(theme.ColorNamePrimary, 0xff, 7),
			inset(unwrapped(styled(label, theme.SizeNameText, theme.ColorNameForegroundOnPrimary, true)), 0, 6))
	case this < current:
		return inset(unwrapped(paragraph(label)), 0, 6)
	}
	return inset(unwrapped(muted(label)), 0, 6)
}

func waitingPage(at step, message string) page {
	spinner := widget.NewActivity()
	spinner.Start()
	return page{step: at, leave: spinner.Stop, body: container.NewCenter(container.NewVBox(sized(spinner, 36, 36), unwrapped(muted(message))))}
}
