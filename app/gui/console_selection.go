package gui

import (
	"math"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/widget"

	"metalready/app/scrollback"
)

func (v *consoleView) selection() scrollback.Span { return scrollback.Between(v.anchor, v.head) }

func (v *consoleView) selectAll() {
	v.console.mu.Lock()
	all := v.console.screen.All()
	v.console.mu.Unlock()
	v.anchor, v.head = all.From, all.To
	v.Refresh()
}

// pointAt gives the gap between runes that is nearest to a position, among the rows in sight.
func (v *consoleView) pointAt(at fyne.Position) scrollback.Point {
	cell := v.grid().cell
	index := int(math.Floor(float64(at.Y / cell.Height)))
	if index < 0 || len(v.rows) == 0 {
		return scrollback.Point{Row: v.top}
	}
	column := at.X / cell.Width
	if index >= len(v.rows) {
		index, column = len(v.rows)-1, scrollback.Columns
	}
	point := scrollback.Point{Row: v.top + index}
	for _, r := range v.rows[index].Text {
		width := float32(scrollback.Width(r))
		if width > 0 && column < width/2 {
			break
		}
		column -= width
		point.Rune++
	}
	return point
}

func (v *consoleView) Cursor() desktop.Cursor { return desktop.TextCursor }

func (v *consoleView) MouseDown(event *desktop.MouseEvent) {
	v.console.ui.window.Canvas().Focus(v)
	v.onScrollBar = event.Position.X >= v.Size().Width-consoleScrollBar
	switch {
	case event.Button != desktop.MouseButtonPrimary:
	case v.onScrollBar:
		v.dragThumbTo(event.Position.Y)
	case event.Modifier&fyne.KeyModifierShift != 0:
		v.head = v.pointAt(event.Position)
	default:
		v.anchor = v.pointAt(event.Position)
		v.head = v.anchor
	}
	v.Refresh()
}

func (v *consoleView) MouseUp(*desktop.MouseEvent) {}

func (v *consoleView) Dragged(event *fyne.DragEvent) {
	y := event.Position.Y
	if v.onScrollBar {
		v.dragThumbTo(y)
		return
	}
	// The text holds still while it is selected, and scrolls when the mouse goes past an edge.
	v.following = false
	beyond := min(y, 0) + max(y-v.Size().Height, 0)
	v.top += int(beyond / v.grid().cell.Height)
	v.update()
	v.head = v.pointAt(event.Position)
}

// DragEnd follows again after what was only an unsteady click.
func (v *consoleView) DragEnd() {
	if v.selection().Empty() {
		v.scrollTo(v.top)
	}
}

func (v *consoleView) DoubleTapped(event *fyne.PointEvent) {
	if v.onScrollBar {
		return
	}
	v.console.mu.Lock()
	word := v.console.screen.Word(v.pointAt(event.Position))
	v.console.mu.Unlock()
	v.anchor, v.head = word.From, word.To
	v.Refresh()
}

func (v *consoleView) TappedSecondary(event *fyne.PointEvent) {
	copyItem := fyne.NewMenuItem("Copy", v.console.copy)
	copyItem.Disabled = v.selection().Empty()
	menu := fyne.NewMenu("", copyItem, fyne.NewMenuItem("Select All", v.selectAll))
	widget.ShowPopUpMenuAtPosition(menu, v.console.ui.window.Canvas(), event.AbsolutePosition)
}
