package gui

import (
	"strings"
	"sync"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"github.com/charmbracelet/x/ansi"
)

// console shows what a program writes to its terminal, and takes what the user types to it.
type console struct {
	ui      *ui
	content fyne.CanvasObject
	losses  fyne.CanvasObject // hidden until the output gives a loss
	onInput func(text string) // without it there is no input field

	log   *logView
	input *field
	ended bool

	mu      sync.Mutex
	pending []byte
}

func newConsole(u *ui) *console {
	c := &console{ui: u, log: newLogView(u), input: u.newField("", "Type to the program"), losses: container.NewStack()}
	c.losses.Hide()
	c.input.OnSubmitted = func(text string) {
		if c.onInput != nil {
			c.onInput(text + "\n")
		}
		c.input.SetText("")
	}
	c.content = container.NewBorder(nil, c.input, nil, nil, c.log.content)
	return c
}

// Write may be called from any goroutine.
func (c *console) Write(p []byte) (int, error) {
	c.mu.Lock()
	first := len(c.pending) == 0
	c.pending = append(c.pending, p...)
	c.mu.Unlock()
	if first {
		c.ui.post(c.redraw)
	}
	return len(p), nil
}

func (c *console) redraw() {
	c.mu.Lock()
	text := ansi.Strip(string(c.pending))
	c.pending = nil
	c.mu.Unlock()
	c.log.append(strings.FieldsFunc(text, func(r rune) bool { return r == '\r' || r == '\n' })...)
	c.input.Hidden = c.ended || c.onInput == nil
}

func (c *console) setEnded() {
	c.ended = true
	c.input.Hide()
}

func (c *console) focusSearch() { c.log.focusSearch() }
