package scrollback

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// Search finds a text in a screen, in upper or lower case, and keeps up as the screen is written to.
type Search struct {
	screen *Screen
	query  string // in lower case
	// hits has counts and not places, of which one letter could have millions.
	hits []hit
	next int // the first row that is yet to be searched, or that may have changed since
}

type hit struct{ row, count int }

// Search starts a search, which has found nothing until it is advanced.
func (s *Screen) Search(query string) *Search {
	return &Search{screen: s, query: strings.ToLower(query)}
}

// Advance searches some more of what is new, and reports whether it has reached the end.
func (s *Search) Advance() (done bool) {
	const rowsAtOnce = 20_000
	if s.query == "" {
		return true
	}
	// The oldest row may have become the note of what is left out.
	oldest := s.screen.First() + min(1, s.screen.First())
	s.next = max(s.next, oldest)
	s.hits = s.hits[s.firstHit(oldest):s.firstHit(s.next)]
	end := min(s.screen.End(), s.next+rowsAtOnce)
	for row := s.next; row < end; row++ {
		count := strings.Count(s.haystack(row), s.query)
		if count > 0 {
			s.hits = append(s.hits, hit{row, count})
		}
	}
	s.next = min(end, s.screen.history.end()-s.reach())
	return end == s.screen.End()
}

// reach is how many rows a match can go on past its first.
func (s *Search) reach() int { return 2*len(s.query)/Columns + 1 }

func (s *Search) firstHit(row int) int {
	index, _ := slices.BinarySearchFunc(s.hits, row, func(h hit, row int) int { return h.row - row })
	return index
}

// haystack is a row in lower case, with as much more of its line as a match that starts in it can need.
func (s *Search) haystack(number int) string {
	row := s.screen.Row(number)
	text := strings.ToLower(row.Text)
	enough := len(text) + len(s.query) - 1
	for row.Continues && len(text) < enough {
		number++
		row = s.screen.Row(number)
		text += strings.ToLower(row.Text)
	}
	return text[:min(enough, len(text))]
}

// Within gives the matches that touch the rows from one number up to another.
func (s *Search) Within(from, to int) []Span {
	var matches []Span
	for _, hit := range s.hits[s.firstHit(from-s.reach()):s.firstHit(to)] {
		matches = append(matches, s.startingIn(hit.row)...)
	}
	return matches
}

func (s *Search) startingIn(row int) []Span {
	var matches []Span
	length, offset := utf8.RuneCountInString(s.query), 0
	between := strings.Split(s.haystack(row), s.query)
	for _, before := range between[:len(between)-1] {
		offset += utf8.RuneCountInString(before)
		matches = append(matches, Span{Point{row, offset}, s.screen.wrapped(Point{row, offset + length})})
		offset += length
	}
	return matches
}

// wrapped moves a point that lies past the end of its row into the rows that continue it.
func (s *Screen) wrapped(p Point) Point {
	for {
		row := s.Row(p.Row)
		length := utf8.RuneCountInString(row.Text)
		if p.Rune <= length || !row.Continues {
			return p
		}
		p = Point{p.Row + 1, p.Rune - length}
	}
}

// Count is how many matches have been found.
func (s *Search) Count() int { return total(s.hits) }

func total(hits []hit) (count int) {
	for _, hit := range hits {
		count += hit.count
	}
	return count
}

// Before is how many matches start before a point.
func (s *Search) Before(p Point) int {
	if s.query == "" {
		return 0
	}
	count := total(s.hits[:s.firstHit(p.Row)])
	for _, match := range s.startingIn(p.Row) {
		if match.From.Rune < p.Rune {
			count++
		}
	}
	return count
}

// Match gives a match by its index, which goes round at both ends. With no match it is empty.
func (s *Search) Match(index int) Span {
	count := max(1, s.Count())
	index = (index%count + count) % count
	for _, hit := range s.hits {
		if index >= hit.count {
			index -= hit.count
			continue
		}
		matches := s.startingIn(hit.row)
		if index < len(matches) { // the row may have been redrawn since it was searched
			return matches[index]
		}
		break
	}
	return Span{}
}
