package gui

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"metalready/app/scrollback"
	"metalready/probes/losses"
)

// console shows what a program writes to its terminal, and takes what the user types to it.
// Only Write may be called off the UI thread.
type console struct {
	ui      *ui
	content fyne.CanvasObject
	losses  *printedLossChart // hidden until the output gives a loss
	onInput func(text string) // without it there is no input field

	view   *consoleView
	search *consoleSearch
	input  *consoleInput
	ended  bool

	mu      sync.Mutex // guards the two below
	screen  *scrollback.Screen
	tracker losses.Tracker

	redrawDue atomic.Bool
}

func newConsole(u *ui) *console {
	c := &console{ui: u, screen: scrollback.New(), losses: newPrintedLossChart()}
	c.screen.OnLine = c.tracker.Read
	c.view, c.search, c.input = newConsoleView(c), newConsoleSearch(c), newConsoleInput(c)
	copyButton := widget.NewButtonWithIcon("Copy", theme.ContentCopyIcon(), c.copy)
	tools := container.NewBorder(nil, nil, nil, container.NewHBox(c.search.steps, copyButton), c.search.field)
	rows := container.NewBorder(tools, c.input.content, nil, nil, c.view)
	c.content = container.NewStack(newPanel(colorCard, 0xff, 10), inset(rows, 8, 8))
	c.redrawSoon() // a program may wait for input without a word
	return c
}

// Write takes the terminal's bytes, from any goroutine.
func (c *console) Write(p []byte) (int, error) {
	const piece = 32 << 10 // the UI thread waits for no more than one
	for part := range slices.Chunk(p, piece) {
		c.mu.Lock()
		_, err := c.screen.Write(part)
		c.mu.Unlock()
		if err != nil {
			return 0, err
		}
		c.redrawSoon()
	}
	return len(p), nil
}

func (c *console) redrawSoon() {
	const pause = 50 * time.Millisecond
	if c.redrawDue.CompareAndSwap(false, true) {
		time.AfterFunc(pause, func() { c.ui.post(c.redraw) })
	}
}

func (c *console) redraw() {
	c.redrawDue.Store(false)
	c.mu.Lock()
	prompt := c.screen.Unfinished()
	lines, training, heldOut := c.tracker.Lines(), c.tracker.Training(), c.tracker.HeldOut()
	c.mu.Unlock()

	hadChart := c.losses.Visible()
	c.losses.set(lines, training, heldOut)
	if c.losses.Visible() != hadChart {
		c.ui.window.Content().Refresh() // the page must make room
	}
	c.input.update(prompt)
	c.search.advance()
	c.view.update()
}

// setEnded says that the program takes no more input.
func (c *console) setEnded() {
	c.ended = true
	c.redraw()
}

func (c *console) focusSearch() {
	c.ui.window.Canvas().Focus(c.search.field)
	c.search.field.TypedShortcut(&fyne.ShortcutSelectAll{})
}

// scrollKey obeys the arrows, Page Up and Down, Home and End. It suits a page's arrows.
func (c *console) scrollKey(key fyne.KeyName) { c.view.scrollKey(key) }

// text is all the output that is kept, as it is shown.
func (c *console) text() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.screen.Text(c.screen.All())
}

// copy copies what is selected, or else everything.
func (c *console) copy() {
	c.mu.Lock()
	span := c.view.selection()
	if span.Empty() {
		span = c.screen.All()
	}
	text := c.screen.Text(span)
	c.mu.Unlock()
	c.ui.app.Clipboard().SetContent(text)
}

// consoleField is a field of the console, which leaves the paging keys to the output and Escape to the page.
type consoleField struct {
	widget.Entry
	console *console
	keys    map[fyne.KeyName]func() // that it has its own use for
}

func (c *console) newField(placeholder string) *consoleField {
	f := &consoleField{console: c}
	f.PlaceHolder = placeholder
	f.ExtendBaseWidget(f)
	return f
}

func (f *consoleField) TypedKey(key *fyne.KeyEvent) {
	switch {
	case f.keys[key.Name] != nil:
		f.keys[key.Name]()
	case key.Name == fyne.KeyPageUp || key.Name == fyne.KeyPageDown:
		f.console.scrollKey(key.Name)
	case key.Name == fyne.KeyEscape:
		f.console.ui.escape()
	default:
		f.Entry.TypedKey(key)
	}
}
