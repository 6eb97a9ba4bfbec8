package scrollback

import (
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/displaywidth"

	"metalready/probes/plaintext"
)

// Row is at most Columns of a line.
type Row struct {
	Text      string
	Colours   []Colour // one for each rune, or nil if all are Plain
	Continues bool     // the next row is more of the same line
}

// Width is how many columns a rune takes: two for most Asian letters, and none for an accent.
func Width(r rune) int {
	if ' ' <= r && r <= '~' {
		return 1
	}
	if unicode.Is(unicode.Mn, r) {
		return 0
	}
	return displaywidth.Rune(r)
}

type cell struct {
	char   rune    // 0 in the right half of a wide one
	marks  [2]rune // accents and the like
	colour Colour
}

var space = cell{char: ' '}

// line is one that the cursor can still reach.
type line struct {
	cells     []cell
	continues bool // it grew to longestLine, and the next line is more of it
	written   bool // since it was last reported
	reported  bool
}

func (l *line) put(column int, c cell, width int) {
	l.written = true
	if column == len(l.cells) && width == 1 {
		l.cells = append(l.cells, c)
		return
	}
	for len(l.cells) < column+width {
		l.cells = append(l.cells, space)
	}
	l.part(column)
	l.part(column + width)
	l.cells[column] = c
	if width == 2 {
		l.cells[column+1] = cell{}
	}
}

// part wipes a wide character that lies across the left edge of a column, before half of it changes.
func (l *line) part(column int) {
	if column < len(l.cells) && l.cells[column].char == 0 {
		l.cells[column-1], l.cells[column] = space, space
	}
}

func (l *line) mark(column int, r rune) {
	if column < 0 || column >= len(l.cells) || plaintext.IsUnprintable(r) {
		return
	}
	if l.cells[column].char == 0 {
		column--
	}
	marks := l.cells[column].marks[:]
	free := slices.Index(marks, 0)
	if free >= 0 {
		marks[free] = r
	}
}

func (l *line) erase(from, to int) {
	l.part(from)
	l.part(to)
	if to >= len(l.cells) {
		l.cells, l.continues = l.cells[:min(from, len(l.cells))], false
		return
	}
	for column := from; column < to; column++ {
		l.cells[column] = space
	}
}

// visible leaves out the spaces at the end, with which bars wipe what they drew before.
func (l *line) visible() []cell {
	cells := l.cells
	for !l.continues && len(cells) > 0 && cells[len(cells)-1].char == ' ' {
		cells = cells[:len(cells)-1]
	}
	return cells
}

func (l *line) blank() bool { return len(l.visible()) == 0 }

func (l *line) rows(yield func(Row) bool) {
	cells := l.visible()
	for len(cells) > Columns {
		cut := Columns
		if cells[cut].char == 0 {
			cut--
		}
		if !yield(newRow(cells[:cut], true)) {
			return
		}
		cells = cells[cut:]
	}
	yield(newRow(cells, l.continues))
}

func newRow(cells []cell, continues bool) Row {
	var buffer [4 * Columns]byte
	row := Row{Text: string(appendText(buffer[:0], cells)), Continues: continues}
	if !slices.ContainsFunc(cells, func(c cell) bool { return c.colour != Plain }) {
		return row
	}
	row.Colours = make([]Colour, 0, len(cells))
	for _, c := range cells {
		for _, r := range [...]rune{c.char, c.marks[0], c.marks[1]} {
			if r != 0 {
				row.Colours = append(row.Colours, c.colour)
			}
		}
	}
	return row
}

func appendText(text []byte, cells []cell) []byte {
	for i := range cells {
		c := &cells[i]
		if c.char != 0 {
			text = utf8.AppendRune(text, c.char)
		}
		for m := 0; m < len(c.marks) && c.marks[m] != 0; m++ {
			text = utf8.AppendRune(text, c.marks[m])
		}
	}
	return text
}
