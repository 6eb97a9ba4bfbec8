package scrollback

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Point is the place before one rune of a row.
type Point struct{ Row, Rune int }

// Compare orders points as they are read.
func (p Point) Compare(other Point) int {
	return cmp.Or(cmp.Compare(p.Row, other.Row), cmp.Compare(p.Rune, other.Rune))
}

// Span is the text between two points.
type Span struct{ From, To Point }

// Between gives the span of two points in either order.
func Between(a, b Point) Span {
	if a.Compare(b) > 0 {
		return Span{b, a}
	}
	return Span{a, b}
}

// Empty reports whether the span holds nothing.
func (s Span) Empty() bool { return s.From == s.To }

// In gives the runes that the span covers in a row of that length.
func (s Span) In(row, length int) (from, to int) {
	if row < s.From.Row || row > s.To.Row {
		return 0, 0
	}
	from, to = 0, length
	if row == s.From.Row {
		from = min(s.From.Rune, length)
	}
	if row == s.To.Row {
		to = min(s.To.Rune, length)
	}
	return from, to
}

// All is everything that is kept.
func (s *Screen) All() Span {
	last := s.End() - 1
	return Span{Point{Row: s.First()}, Point{last, len([]rune(s.Row(last).Text))}}
}

// Text gives a span with its lines whole, however they were cut into rows.
func (s *Screen) Text(span Span) string {
	var text strings.Builder
	last := min(span.To.Row, s.End()-1)
	for number := max(span.From.Row, s.First()); number <= last; number++ {
		row := s.Row(number)
		if number == span.From.Row || number == span.To.Row {
			runes := []rune(row.Text)
			from, to := span.In(number, len(runes))
			row.Text = string(runes[from:to])
		}
		text.WriteString(row.Text)
		if number < last && !row.Continues {
			text.WriteByte('\n')
		}
	}
	return text.String()
}

// Word gives the word, number or path at a point, however it was cut into rows.
func (s *Screen) Word(at Point) Span {
	const reach = longestLine / Columns
	first := at.Row
	for first > at.Row-reach && s.Row(first-1).Continues {
		first--
	}
	var runes []rune
	var from int
	for number := first; number <= at.Row+reach; number++ {
		row := s.Row(number)
		if number == at.Row {
			from = len(runes) + min(at.Rune, utf8.RuneCountInString(row.Text))
		}
		runes = append(runes, []rune(row.Text)...)
		if !row.Continues {
			break
		}
	}
	to := from
	for from > 0 && inWord(runes[from-1]) {
		from--
	}
	for to < len(runes) && inWord(runes[to]) {
		to++
	}
	return Span{s.wrapped(Point{first, from}), s.wrapped(Point{first, to})}
}

func inWord(r rune) bool {
	return unicode.In(r, unicode.L, unicode.N, unicode.M) || strings.ContainsRune("_-+./~", r)
}
