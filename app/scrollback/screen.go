// Package scrollback keeps what a terminal would show of a program's output, in bounded memory.
//
// It differs from a terminal in one way: the cursor moves over whole lines, which are cut into rows
// only to be shown. So a progress bar that is wider than the terminal still redraws in place.
package scrollback

import (
	"io"
	"slices"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/ansi/parser"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The size of the terminal that a program is given.
const (
	Columns = 100
	Lines   = 30
)

// longestLine is how many cells the cursor can go back over. A longer line goes on in another.
const longestLine = 20 * Columns

// Screen is written a terminal's bytes, and gives rows. It is not safe for concurrent use.
type Screen struct {
	// OnLine, if set, is given each line once it is complete, and again each time that it has been
	// redrawn. The text is valid only during the call.
	OnLine func(text []byte, redrawn bool)

	decoder io.Writer
	parser  *ansi.Parser
	cursor  cursor
	saved   cursor
	colour  Colour

	live    []*line // those that the cursor can reach, at most Lines
	history history
	rows    []Row // of the live lines; nil after a write
	scratch []byte
}

type cursor struct{ line, column int }

// New gives an empty screen.
func New() *Screen {
	s := &Screen{parser: ansi.NewParser(), live: []*line{{}}, history: history{room: historyBytes}}
	s.parser.SetHandler(ansi.Handler{Print: s.print, Execute: s.control, HandleCsi: s.command, HandleEsc: s.escape})
	// The parser would take a byte that is not UTF-8 for the start of something, and swallow what follows.
	s.decoder = transform.NewWriter(parsing{s.parser}, unicode.UTF8.NewDecoder())
	return s
}

// Write takes output, which may be cut anywhere.
func (s *Screen) Write(p []byte) (int, error) {
	s.rows = nil
	return s.decoder.Write(p)
}

type parsing struct{ *ansi.Parser }

func (p parsing) Write(text []byte) (int, error) {
	for _, b := range text {
		if b == '\n' && p.State() != parser.GroundState {
			p.Reset() // a sequence that is never closed must not hide the rest of the output
		}
		p.Advance(b)
	}
	return len(text), nil
}

// First is the number of the oldest row that is kept. A row keeps its number while older ones are let go.
func (s *Screen) First() int { return s.history.first }

// End is the number after the last row's.
func (s *Screen) End() int { return s.history.end() + len(s.liveRows()) }

// Row gives a row by its number, or an empty one.
func (s *Screen) Row(number int) Row {
	switch {
	case number < s.First() || number >= s.End():
		return Row{}
	case number == s.First() && number > 0:
		return leftOut
	case number < s.history.end():
		return s.history.row(number)
	}
	return s.liveRows()[number-s.history.end()]
}

// Unfinished gives the line that the cursor stands after, such as a prompt, or else nothing.
func (s *Screen) Unfinished() string {
	current := s.current()
	if s.cursor.column < len(current.visible()) {
		return ""
	}
	return string(appendText(nil, current.cells[:min(s.cursor.column, len(current.cells))]))
}

func (s *Screen) liveRows() []Row {
	if s.rows != nil {
		return s.rows
	}
	// A nested bar is wiped and drawn again. A little blank room keeps the rest from jumping meanwhile.
	const room = 2
	last := len(s.live) - 1
	for last > s.cursor.line && s.live[last].blank() {
		last--
	}
	for _, line := range s.live[:min(len(s.live), last+1+room)] {
		for row := range line.rows {
			s.rows = append(s.rows, row)
		}
	}
	return s.rows
}

func (s *Screen) current() *line { return s.live[s.cursor.line] }

func (s *Screen) print(r rune) {
	width := Width(r)
	if width == 0 {
		s.current().mark(s.cursor.column-1, r)
		return
	}
	if s.cursor.column+width > longestLine {
		s.current().continues = true
		s.newLine()
	}
	s.current().put(s.cursor.column, cell{char: r, colour: s.colour}, width)
	s.cursor.column += width
}

func (s *Screen) newLine() {
	if s.cursor.line == Lines-1 {
		s.report()
		s.scroll()
	}
	s.moveTo(s.cursor.line+1, 0)
}

// scroll moves the top line out of the cursor's reach, and uses its memory for a new last one.
func (s *Screen) scroll() {
	top := s.live[0]
	for row := range top.rows {
		s.history.add(row)
	}
	*top = line{cells: top.cells[:0]}
	s.live = append(slices.Delete(s.live, 0, 1), top)
	s.cursor.line = max(0, s.cursor.line-1)
	s.saved.line = max(0, s.saved.line-1)
}

func (s *Screen) moveTo(number, column int) {
	s.report()
	s.cursor = cursor{line: min(max(number, 0), Lines-1), column: min(max(column, 0), longestLine)}
	for len(s.live) <= s.cursor.line {
		s.live = append(s.live, &line{})
	}
}

// report tells OnLine of what has been written to the cursor's line. What lies past the cursor is
// left out, since it is the end of an older, longer text.
func (s *Screen) report() {
	current := s.current()
	if !current.written {
		return
	}
	if s.OnLine != nil {
		s.scratch = appendText(s.scratch[:0], current.cells[:min(s.cursor.column, len(current.cells))])
		s.OnLine(s.scratch, current.reported)
	}
	current.written, current.reported = false, true
}
