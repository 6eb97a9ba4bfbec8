package scrollback

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func heapBytes() int {
	runtime.GC()
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	return int(memory.HeapAlloc)
}

// withRoom gives a screen whose history is soon full.
func withRoom(bytes int) *Screen {
	s := New()
	s.history.room = bytes
	return s
}

func TestMemoryIsBounded(t *testing.T) {
	const room = 128 << 10
	for name, c := range map[string]struct{ start, repeated string }{
		"lines":                   {"", "iter 10: loss 2.5000, time 135.21ms\r\n"},
		"empty lines":             {"", "        \n"},
		"coloured lines":          {"", "\x1b[31m训练 went wrong\x1b[0m\n"},
		"one endless line":        {"", "."},
		"a bar":                   {"", "\r50%|█████     |"},
		"accents on one letter":   {"e", "\u0301"},
		"a title never closed":    {"\x1b]0;", "x"},
		"parameters never closed": {"\x1b[", "1;"},
	} {
		output := []byte(c.start + strings.Repeat(c.repeated, 32*room/len(c.repeated)))
		s, before := withRoom(room), heapBytes()
		_, _ = s.Write(output)
		const reachable = Lines * longestLine * 24 // the cells of the live lines
		grown := heapBytes() - before
		if grown > 2*room+reachable {
			t.Errorf("%s: %d bytes of output hold %d", name, len(output), grown)
		}
		runtime.KeepAlive(s)
		runtime.KeepAlive(output)
	}
}

func TestRowsKeepTheirNumbersAsOldOnesGo(t *testing.T) {
	const count = 1000
	s := withRoom(4 << 10)
	for number := range count {
		fmt.Fprintln(s, number)
	}
	if s.First() == 0 || s.Row(s.First()).Text != leftOut.Text || s.Row(s.First()-1).Text != "" {
		t.Errorf("the oldest row is %d, %q", s.First(), s.Row(s.First()).Text)
	}
	for number := s.First() + 1; number < count; number++ {
		if s.Row(number).Text != fmt.Sprint(number) {
			t.Fatalf("row %d is %q", number, s.Row(number).Text)
		}
	}
}

func TestHistoryGivesBackWhatItTook(t *testing.T) {
	kinds := []Row{{}, {Text: "plain", Continues: true}, {Text: "训x", Colours: []Colour{Red, Plain}}}
	h := history{room: historyBytes}
	for number := range 2*pageRows + 5 {
		h.add(kinds[number%len(kinds)])
	}
	for number := range 2*pageRows + 5 {
		diff := cmp.Diff(kinds[number%len(kinds)], h.row(number))
		if diff != "" {
			t.Fatalf("row %d: %s", number, diff)
		}
	}
}
