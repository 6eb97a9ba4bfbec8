package scrollback

import "github.com/charmbracelet/x/ansi"

func (s *Screen) control(b byte) {
	const tab = 8
	switch b {
	case ansi.LF, ansi.VT, ansi.FF:
		s.newLine()
	case ansi.CR:
		s.moveTo(s.cursor.line, 0)
	case ansi.BS:
		s.moveTo(s.cursor.line, s.cursor.column-1)
	case ansi.HT:
		s.cursor.column = min(longestLine, (s.cursor.column/tab+1)*tab)
	}
}

func (s *Screen) escape(command ansi.Cmd) {
	switch command {
	case '7':
		s.saved = s.cursor
	case '8':
		s.moveTo(s.saved.line, s.saved.column)
	case 'M':
		s.moveTo(s.cursor.line-1, s.cursor.column)
	case 'c':
		s.clear()
		s.moveTo(0, 0)
		s.colour = Plain
	}
}

// command obeys the sequences that move the cursor, erase and colour. Others are dropped.
func (s *Screen) command(command ansi.Cmd, params ansi.Params) {
	first, _, _ := params.Param(0, 0)
	second, _, _ := params.Param(1, 0)
	count := min(max(first, 1), longestLine)
	line, column := s.cursor.line, s.cursor.column
	switch command {
	case 'm':
		s.colour = s.colour.after(params)
	case 'A':
		s.moveTo(line-count, column)
	case 'B':
		s.moveTo(line+count, column)
	case 'C':
		s.cursor.column = min(column+count, max(column, Columns-1))
	case 'D':
		s.moveTo(line, column-count)
	case 'E':
		s.moveTo(line+count, 0)
	case 'F':
		s.moveTo(line-count, 0)
	case 'G':
		s.moveTo(line, min(count, Columns)-1)
	case 'd':
		s.moveTo(count-1, column)
	case 'H', 'f':
		s.moveTo(count-1, min(second, Columns)-1)
	case 's':
		s.escape('7')
	case 'u':
		s.escape('8')
	case 'X':
		s.current().erase(column, column+count)
	case 'K':
		s.eraseInLine(first)
	case 'J':
		s.eraseInScreen(first)
	}
}

// What a command to erase may ask for.
const (
	eraseAfter = iota
	eraseBefore
	eraseAll
)

func (s *Screen) eraseInLine(part int) {
	switch part {
	case eraseAfter:
		s.current().erase(s.cursor.column, longestLine)
	case eraseBefore:
		s.report()
		s.current().erase(0, s.cursor.column+1)
	case eraseAll:
		s.report()
		s.current().erase(0, longestLine)
	}
}

func (s *Screen) eraseInScreen(part int) {
	var others []*line
	switch part {
	case eraseAfter:
		others = s.live[s.cursor.line+1:]
	case eraseBefore:
		others = s.live[:s.cursor.line]
	case eraseAll:
		s.clear()
	}
	for _, line := range others {
		line.erase(0, longestLine)
	}
	s.eraseInLine(part)
}

// clear empties the screen by scrolling, so that a program which clears it loses no output.
func (s *Screen) clear() {
	s.report()
	at, used := s.cursor, len(s.live)
	for used > 0 && s.live[used-1].blank() {
		used--
	}
	for range used {
		s.scroll()
	}
	s.cursor = at
}
