package gui

import (
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"metalready/probes/model/report"
)

const sidebarWidth = 208

// sidebar lists the environments, the work that goes on and the other places, and marks where the user is.
type sidebar struct {
	ui       *ui
	rows     []shelfRow
	showBare bool
	list     *widget.List
	activity *activity
	places   map[string]*widget.Button
	content  fyne.CanvasObject
}

// shelfRow is an environment, or without one a heading.
type shelfRow struct {
	env     *report.Env
	heading string
	folds   bool // it opens and closes the Pythons that have no framework
}

func newSidebar(u *ui) *sidebar {
	s := &sidebar{ui: u, places: map[string]*widget.Button{}, activity: newActivity(u)}
	s.list = widget.NewList(func() int { return len(s.rows) }, newSidebarRow, func(i widget.ListItemID, row fyne.CanvasObject) { s.draw(s.rows[i], row.(*sidebarRow)) })
	s.list.HideSeparators = true
	s.list.OnSelected = func(i widget.ListItemID) {
		s.list.UnselectAll() // the rows mark the current page themselves
		if row := s.rows[i]; row.folds {
			s.showBare = !s.showBare
			s.refresh()
		} else if row.env != nil {
			u.showEnvironment(row.env.Path)
		}
	}
	places := container.NewVBox(s.activity.content, widget.NewSeparator())
	for _, place := range u.places() {
		if place.icon != nil {
			s.places[place.label] = &widget.Button{Text: place.label, Icon: place.icon, OnTapped: place.open, Alignment: widget.ButtonAlignLeading, Importance: widget.LowImportance}
			places.Add(s.places[place.label])
		}
	}
	s.content = u.sidePanel(container.NewBorder(nil, places, nil, nil, s.list))
	return s
}

func (u *ui) sidePanel(content fyne.CanvasObject) fyne.CanvasObject {
	icon := canvas.NewImageFromResource(u.app.Icon())
	icon.FillMode = canvas.ImageFillContain
	icon.SetMinSize(fyne.NewSquareSize(36))
	name := unwrapped(styled("MetalReady", theme.SizeNameSubHeadingText, theme.ColorNameForeground, true))
	top := inset(container.NewHBox(icon, container.NewCenter(name)), 6, 0)
	return container.NewStack(newPanel(colorSidebar, 0xff, 0), sized(inset(container.NewBorder(top, nil, nil, nil, content), 8, 8), sidebarWidth, 0))
}

func (s *sidebar) refresh() {
	shelf := &s.ui.shelf
	s.rows = nil
	firstOther := slices.IndexFunc(shelf.envs, func(env report.Env) bool { return !env.Managed })
	firstBare := slices.IndexFunc(shelf.envs, isBare)
	for i := range shelf.envs {
		switch i {
		case firstBare:
			s.rows = append(s.rows, shelfRow{heading: report.Count(len(shelf.envs)-i, "other Python"), folds: true})
		case firstOther:
			s.rows = append(s.rows, shelfRow{heading: "Not made by MetalReady"})
		}
		if env := &shelf.envs[i]; !isBare(*env) || s.showBare || env.Path == s.ui.page.env {
			s.rows = append(s.rows, shelfRow{env: env})
		}
	}
	s.list.Refresh()
	s.activity.refresh()
	for label, button := range s.places {
		if importance := map[bool]widget.Importance{true: widget.HighImportance, false: widget.LowImportance}[label == s.ui.page.place]; button.Importance != importance {
			button.Importance = importance
			button.Refresh()
		}
	}
}

// step moves to the environment that many rows on.
func (s *sidebar) step(by int) {
	at := slices.IndexFunc(s.rows, func(row shelfRow) bool { return row.env != nil && row.env.Path == s.ui.shelf.chosen })
	for at += by; at >= 0 && at < len(s.rows); at += by {
		if env := s.rows[at].env; env != nil {
			s.ui.showEnvironment(env.Path)
			s.list.ScrollTo(at)
			return
		}
	}
}

func (s *sidebar) draw(row shelfRow, into *sidebarRow) {
	name, word, icon := "", row.heading, fyne.Resource(nil)
	switch {
	case row.folds && s.showBare:
		icon = theme.MenuDropDownIcon()
	case row.folds:
		icon = theme.MenuExpandIcon()
	case row.env != nil && !s.ui.shelf.listed && row.env.LastCheck == nil:
		name = row.env.Name // its state follows in a moment
	case row.env != nil:
		standing := s.ui.shelf.standingOf(*row.env)
		name, word = row.env.Name, standing.word
		_, icon = look(standing.status)
	}
	into.icon.Resource, into.mark.Hidden, into.name.Hidden = icon, row.env == nil || row.env.Path != s.ui.page.env || s.activity.marksThePage(), name == ""
	into.name.Segments[0].(*widget.TextSegment).Text, into.word.Segments[0].(*widget.TextSegment).Text = name, word
	into.Refresh()
}

type sidebarRow struct {
	widget.BaseWidget
	mark       *panel
	icon       *widget.Icon
	name, word *widget.RichText
}

func newSidebarRow() fyne.CanvasObject {
	r := &sidebarRow{mark: newPanel(theme.ColorNamePrimary, 0x38, 7), icon: widget.NewIcon(nil), name: clipped(strong("")), word: clipped(styled("", theme.SizeNameCaptionText, colorMuted, false))}
	r.ExtendBaseWidget(r)
	return r
}

func (r *sidebarRow) CreateRenderer() fyne.WidgetRenderer {
	words := container.New(layout.NewCustomPaddedVBoxLayout(-14), layout.NewSpacer(), r.name, r.word, layout.NewSpacer())
	return widget.NewSimpleRenderer(container.NewStack(r.mark, container.NewBorder(nil, nil, inset(r.icon, 0, 3), nil, words)))
}
