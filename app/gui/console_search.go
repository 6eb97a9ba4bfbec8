package gui

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"
	"github.com/dustin/go-humanize"

	"metalready/app/scrollback"
)

// consoleSearch marks a text in the output, and steps from match to match.
type consoleSearch struct {
	console *console
	field   *consoleField
	count   *widget.RichText
	steps   *fyne.Container

	matches *scrollback.Search // to be used under the console's lock
	current scrollback.Span
	fresh   bool // the view is yet to go to a match of this text
}

func newConsoleSearch(c *console) *consoleSearch {
	s := &consoleSearch{console: c, field: c.newField("Search the output"), count: unwrapped(muted("")), matches: c.screen.Search("")}
	next, previous := func() { s.step(1) }, func() { s.step(-1) }
	s.field.OnChanged = s.start
	s.field.OnSubmitted = func(string) { next() }
	s.field.keys = map[fyne.KeyName]func(){fyne.KeyDown: next, fyne.KeyUp: previous, fyne.KeyEscape: s.leave}
	s.steps = container.NewHBox(s.count, widget.NewButton("Previous", previous), widget.NewButton("Next", next))
	s.steps.Hide()
	return s
}

func (s *consoleSearch) start(query string) {
	s.matches, s.current, s.fresh = s.console.screen.Search(query), scrollback.Span{}, true
	s.steps.Hidden = query == ""
	s.advance()
	if query == "" {
		s.console.view.scrollTo(s.console.view.top) // a match no longer holds it, so at the end it follows
	} else {
		s.console.view.update()
	}
	s.console.content.Refresh()
}

// leave ends the search. Only a second Escape leaves the page.
func (s *consoleSearch) leave() {
	s.field.SetText("")
	s.console.ui.window.Canvas().Focus(s.console.view)
}

// advance searches what is new. A long output takes several redraws, so that typing never waits.
func (s *consoleSearch) advance() {
	c := s.console
	c.mu.Lock()
	done := s.matches.Advance()
	arrived := s.fresh && done
	if arrived {
		// The first match in sight, or else the nearest one above.
		inSight := s.matches.Before(scrollback.Point{Row: c.view.top})
		aboveEnd := s.matches.Before(scrollback.Point{Row: c.view.top + c.view.grid().rows})
		s.current, s.fresh = s.matches.Match(max(0, min(inSight, aboveEnd-1))), false
	}
	index, count := s.matches.Before(s.current.From), s.matches.Count()
	c.mu.Unlock()

	words := humanize.Comma(int64(count)) + " found"
	switch {
	case s.fresh:
		words = "Searching…"
	case count == 0:
		words = "Not found"
	case !s.current.Empty():
		words = humanize.Comma(int64(min(index+1, count))) + " of " + humanize.Comma(int64(count))
	}
	if words != s.count.String() {
		setText(s.count, words)
	}
	if !done {
		c.redrawSoon()
	}
	if arrived && !s.current.Empty() {
		c.view.reveal(s.current.From.Row)
	}
}

func (s *consoleSearch) step(by int) {
	c := s.console
	c.mu.Lock()
	index := s.matches.Before(s.current.From)
	if by > 0 && s.matches.Match(index) != s.current {
		by-- // there is no current match, or no longer, so the index is already that of the next
	}
	s.current, s.fresh = s.matches.Match(index+by), false
	c.mu.Unlock()
	s.advance()
	if !s.current.Empty() {
		c.view.reveal(s.current.From.Row)
	}
}
