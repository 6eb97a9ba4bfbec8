package gui

import (
	"math"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"metalready/app/scrollback"
)

// consoleView is the part of the output that is in sight. It scrolls by rows, and by itself:
// a scroll container's offset would slip as old rows are let go.
type consoleView struct {
	widget.BaseWidget
	console *console
	toEnd   *widget.Button

	following  bool
	top        int              // the number of the first row in sight
	first, end int              // of the rows that are kept
	rows       []scrollback.Row // those in sight
	matches    []scrollback.Span
	wheel      float32 // what has been scrolled, short of a row

	anchor, head scrollback.Point // where the selection began, and where it has got to
	onScrollBar  bool             // the mouse went down there
}

func newConsoleView(c *console) *consoleView {
	v := &consoleView{console: c, following: true}
	v.toEnd = widget.NewButtonWithIcon("Go to End", theme.MoveDownIcon(), v.follow)
	v.toEnd.Hide()
	v.ExtendBaseWidget(v)
	return v
}

// consoleGrid is how the terminal's cells lie in the view.
type consoleGrid struct {
	cell fyne.Size
	rows int
}

const consoleScrollBar = 12

// grid sizes the letters so that all the terminal's columns fit.
func (v *consoleView) grid() consoleGrid {
	const narrowest, widest, tallness = 4, 8, 2
	width := min(max((v.Size().Width-consoleScrollBar)/scrollback.Columns, narrowest), widest)
	height := float32(math.Round(float64(width * tallness)))
	return consoleGrid{cell: fyne.NewSize(width, height), rows: max(1, int(v.Size().Height/height))}
}

func (v *consoleView) Resize(size fyne.Size) {
	if size != v.Size() {
		v.BaseWidget.Resize(size)
		v.update()
	}
}

func (v *consoleView) lastTop() int { return max(v.first, v.end-v.grid().rows) }

// update takes the rows in sight from the screen, and draws them.
func (v *consoleView) update() {
	c := v.console
	c.mu.Lock()
	v.first, v.end = c.screen.First(), c.screen.End()
	v.top = min(max(v.top, v.first), v.lastTop())
	if v.following {
		v.top = v.lastTop()
	}
	v.rows = v.rows[:0]
	for number := v.top; number < min(v.end, v.top+v.grid().rows); number++ {
		v.rows = append(v.rows, c.screen.Row(number))
	}
	v.matches = c.search.matches.Within(v.top, v.top+len(v.rows))
	c.mu.Unlock()
	v.Refresh()
}

func (v *consoleView) follow() { v.scrollTo(v.end) }

// scrollTo puts a row at the top. Reaching the end is what makes the view follow again.
func (v *consoleView) scrollTo(row int) {
	v.top, v.following = row, row >= v.lastTop()
	v.update()
}

// reveal brings a row into sight, and holds it there.
func (v *consoleView) reveal(row int) {
	if row < v.top || row >= v.top+v.grid().rows {
		v.top = row - v.grid().rows/2
	}
	v.following = false
	v.update()
}

func (v *consoleView) scrollKey(key fyne.KeyName) {
	page := max(1, v.grid().rows-1)
	switch key {
	case fyne.KeyUp:
		v.scrollTo(v.top - 1)
	case fyne.KeyDown:
		v.scrollTo(v.top + 1)
	case fyne.KeyPageUp:
		v.scrollTo(v.top - page)
	case fyne.KeyPageDown:
		v.scrollTo(v.top + page)
	case fyne.KeyHome:
		v.scrollTo(v.first)
	case fyne.KeyEnd:
		v.follow()
	}
}

func (v *consoleView) Scrolled(event *fyne.ScrollEvent) {
	v.wheel -= event.Scrolled.DY / v.grid().cell.Height
	rows := int(v.wheel)
	v.wheel -= float32(rows)
	if rows != 0 {
		v.scrollTo(v.top + rows)
	}
}

// thumb gives the scroll bar's handle, which has no height while everything is in sight.
func (v *consoleView) thumb() (top, height float32) {
	const shortest = 24
	hidden := v.lastTop() - v.first
	if hidden == 0 {
		return 0, 0
	}
	height = max(shortest, v.Size().Height*float32(v.grid().rows)/float32(v.end-v.first))
	return (v.Size().Height - height) * float32(v.top-v.first) / float32(hidden), height
}

func (v *consoleView) dragThumbTo(y float32) {
	_, height := v.thumb()
	share := (y - height/2) / max(1, v.Size().Height-height)
	v.scrollTo(v.first + int(share*float32(v.lastTop()-v.first)+0.5))
}

func (v *consoleView) FocusGained() {}
func (v *consoleView) FocusLost()   {}

func (v *consoleView) TypedKey(key *fyne.KeyEvent) {
	input := v.console.input
	switch key.Name {
	case fyne.KeyReturn, fyne.KeyEnter:
		if input.focus() {
			input.field.TypedKey(key)
		} else {
			v.console.ui.typedKey(key)
		}
	case fyne.KeyEscape:
		v.console.ui.escape()
	default:
		v.scrollKey(key.Name)
	}
}

// TypedRune starts a line to the program, as it would in a terminal.
func (v *consoleView) TypedRune(r rune) {
	if v.console.input.focus() {
		v.console.input.field.TypedRune(r)
	}
}

func (v *consoleView) TypedShortcut(shortcut fyne.Shortcut) {
	switch shortcut.(type) {
	case *fyne.ShortcutCopy:
		if !v.selection().Empty() {
			v.console.copy()
		}
	case *fyne.ShortcutSelectAll:
		v.selectAll()
	case *fyne.ShortcutPaste:
		if v.console.input.focus() {
			v.console.input.field.TypedShortcut(shortcut)
		}
	}
}
