package scrollback

import (
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"metalready/probes/plaintext"
)

func showing(output string) *Screen {
	s := New()
	_, _ = io.WriteString(s, output)
	return s
}

func (s *Screen) allRows() []Row {
	var rows []Row
	for number := s.First(); number < s.End(); number++ {
		rows = append(rows, s.Row(number))
	}
	return rows
}

func TestTheScreenIsWhatATerminalShows(t *testing.T) {
	wide := strings.Repeat("=", Columns+20)
	for name, c := range map[string]struct{ output, want string }{
		"lines":                       {"one\r\ntwo\nthree", "one\ntwo\nthree"},
		"a bar":                       {"\r 0%\r50%\r99%\r\ndone", "99%\ndone"},
		"a shorter text":              {"abcdef\rxy", "xycdef"},
		"a bar that is wiped":         {"\r50%\r   \rdone", "done"},
		"a bar wider than the screen": {"1" + wide + "\r2" + wide, "2" + wide},
		"backspaces":                  {"1/9\b\b\b\b\b2/9", "2/9"},
		"nested bars":                 {"\rout 0\n\rin 0\x1b[A\n\rin 1\x1b[A\rout 1", "out 1\nin 1"},
		"a block that is redrawn":     {"a 10\nb 10\r\x1b[2K\x1b[1A\x1b[2Ka 2\nb 2", "a 2\nb 2"},
		"erasing after":               {"abcdef\x1b[3D\x1b[K", "abc"},
		"erasing before":              {"abcdef\x1b[3G\x1b[1K", "   def"},
		"erasing some":                {"abcdef\r\x1b[2X", "  cdef"},
		"erasing below":               {"a\nb\nc\x1b[2F\x1b[Jd", "d\n\n"},
		"clearing keeps the past":     {"past\n\x1b[H\x1b[2Jnow", "past\nnow\n"},
		"a saved cursor":              {"a\x1b7bc\x1b8X", "aXc"},
		"tabs":                        {"a\tb", "a       b"},
		"a title":                     {"\x1b]0;title\aa", "a"},
		"a title with a tick":         {"\x1b]0;✓ done\aa", "a"},
		"a link":                      {"\x1b]8;;file:///Über/本.py\x1b\\a.py\x1b]8;;\x1b\\:3", "a.py:3"},
		"a sequence never closed":     {"a\x1b]0;title\nb", "a\nb"},
		"modes, a bell and a query":   {"\x1b[?25la\a\x1b[6n\x1b[?2Jb", "ab"},
		"Latin-1":                     {"caf\xe9 au lait\nnext", "caf� au lait\nnext"},
		"a byte that starts a string": {"a\x9db\x90c\x9b2Jd", "a�b�c�2Jd"},
		"half a letter":               {"a\xe2\x96\nb", "a�\nb"},
		"what turns text around":      {"a\u202eb\u0085c\x00d\x7f", "abcd"},
		"wide letters":                {"训练 1\r训练 2", "训练 2"},
		"over a wide letter's left":   {"训练\rx", "x 练"},
		"over a wide letter's right":  {"训练\x1b[2Gx", " x练"},
		"accents take no column":      {"e\u0301a\x1b[2Gb", "e\u0301b"},
	} {
		s := showing(c.output)
		got := s.Text(s.All())
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestBarsRedrawInPlaceAtTheFootOfAFullScreen(t *testing.T) {
	past := strings.Repeat("log\n", 3*Lines)
	s := showing(past)
	for step := range 1000 {
		fmt.Fprintf(s, "\router %d\n\rinner %d\x1b[A", step, step)
	}
	diff := cmp.Diff(past+"outer 999\ninner 999", s.Text(s.All()))
	if diff != "" {
		t.Error(diff)
	}
}

func TestAWideLetterIsNotCutBetweenRows(t *testing.T) {
	start := strings.Repeat("x", Columns-1)
	diff := cmp.Diff([]Row{{Text: start, Continues: true}, {Text: "训y"}}, showing(start+"训y").allRows())
	if diff != "" {
		t.Error(diff)
	}
}

func TestColoursAreHues(t *testing.T) {
	row := showing("a\x1b[1;31mb\x1b[92m训\x1b[38;5;21md\x1b[38;2;255;0;255me\x1b[0;48;5;31mf\x1b[37mg\x1b[mh").Row(0)
	want := []Colour{Plain, Red, Green, Blue, Magenta, Plain, Grey, Plain}
	if !slices.Equal(row.Colours, want) {
		t.Errorf("got %v, want %v", row.Colours, want)
	}
}

func TestUnfinishedIsWhatTheCursorStandsAfter(t *testing.T) {
	for output, want := range map[string]string{
		"log\nName? ":                   "Name? ",
		"Name? me\r\n":                  "",
		"50%\r":                         "",
		"\r50%\r   \rPassword: ":        "Password: ",
		"out\n\rin\x1b[A\nPassword: ":   "Password: ",
		"Password:\x1b[9D\x1b[10C":      "Password:",
		"outer: 1 of 2\n\rinner:\x1b[A": "",
	} {
		got := showing(output).Unfinished()
		if got != want {
			t.Errorf("%q: got %q, want %q", output, got, want)
		}
	}
}

func reportsOf(s *Screen) *[]string {
	var reports []string
	s.OnLine = func(text []byte, redrawn bool) { reports = append(reports, fmt.Sprintf("%s %t", text, redrawn)) }
	return &reports
}

func TestEachDrawingOfALineIsReportedOnce(t *testing.T) {
	s := New()
	reports := reportsOf(s)
	fmt.Fprint(s, "\x1b[32mlog\x1b[0m\r\n\r0.125\r0.5\r\nnot yet")
	diff := cmp.Diff([]string{"log false", "0.125 false", "0.5 true"}, *reports)
	if diff != "" {
		t.Error(diff)
	}
}

func randomOutput(random *rand.Rand) []byte {
	pieces := []string{
		"loss 0.5", " ", "\n", "\r\n", "\r", "\b", "\t", "训练", "█", "🚀", "\u0301", "\u200d", "\u202e", "\u009b", "\xff", "\xe2\x96",
		"\x1b", "\x1b[", "\x1b]0;", "\x1bP", "\a", "\x1b\\", "\x1b7", "\x1b8", "\x1bM", "\x1bc", "\x1b[31m", "\x1b[38;5m", "\x1b[38:2:1m", "\x1b[38;2;1;2;3m",
		"\x1b[99999999999999999999", "\x1b[" + strings.Repeat("1;", 40), strings.Repeat("long", longestLine/6),
	}
	const commands = "ABCDEFGHJKXdfmsu"
	var output []byte
	for range random.IntN(150) {
		switch random.IntN(6) {
		case 0:
			output = append(output, byte(random.Uint32()))
		case 1:
			output = fmt.Appendf(output, "\x1b[%d%c", random.IntN(1+random.IntN(40)), commands[random.IntN(len(commands))])
		default:
			output = append(output, pieces[random.IntN(len(pieces))]...)
		}
	}
	return output
}

func TestOutputMayBeCutAtAnyByte(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		output, whole, cut := randomOutput(random), New(), New()
		wholeReports, cutReports := reportsOf(whole), reportsOf(cut)
		_, _ = whole.Write(output)
		for part := range slices.Chunk(output, 1+int(seed%7)) {
			_, _ = cut.Write(part)
			if random.IntN(200) == 0 {
				cut.End() // looking must change nothing
			}
		}
		diff := cmp.Diff(whole.allRows(), cut.allRows())
		if diff != "" || !slices.Equal(*wholeReports, *cutReports) {
			t.Fatalf("seed %d differs when it is cut:\n%s", seed, diff)
		}
	}
}

func TestAnyOutputGivesRowsThatCanBeDrawn(t *testing.T) {
	for seed := range uint64(1000) {
		for _, row := range showing(string(randomOutput(rand.New(rand.NewPCG(seed, 1))))).allRows() {
			columns := 0
			for _, r := range row.Text {
				columns += Width(r)
			}
			coloured := row.Colours == nil || len(row.Colours) == utf8.RuneCountInString(row.Text)
			if columns > Columns || !coloured || strings.ContainsFunc(row.Text, plaintext.IsUnprintable) {
				t.Fatalf("seed %d gives %q, of %d columns and %d colours", seed, row.Text, columns, len(row.Colours))
			}
		}
	}
}
