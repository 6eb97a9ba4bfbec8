package scrollback

import (
	"strings"
	"testing"
)

func TestASpansTextHasWholeLines(t *testing.T) {
	long := strings.Repeat("word ", Columns/2) + "end"
	s := showing("训练 one   \n" + long + "\nlast")
	for want, span := range map[string]Span{
		"练 o":                        Between(Point{0, 4}, Point{0, 1}),
		"one\n" + long + "\nla":      {Point{0, 3}, Point{4, 2}},
		"last":                       {Point{4, 0}, Point{99, 99}},
		"":                           {Point{0, 50}, Point{0, 60}},
		"训练 one\n" + long + "\nlast": s.All(),
	} {
		if s.Text(span) != want {
			t.Errorf("%v: got %q, want %q", span, s.Text(span), want)
		}
	}
}

func TestAWordIsANumberOrAPathToo(t *testing.T) {
	path := "~/" + strings.Repeat("folder/", 30) + "model.pt"
	s := showing("lr=-1.5e-4, (naïve)  x\nsaved " + path + " now\nnext")
	for at, want := range map[Point]string{
		{0, 0}: "lr", {0, 6}: "-1.5e-4", {0, 15}: "naïve", {0, 20}: "", {0, 99}: "x",
		{1, 10}: path, {2, 50}: path, {3, 2}: path, {4, 0}: "next",
	} {
		got := s.Text(s.Word(at))
		if got != want {
			t.Errorf("%v: got %q, want %q", at, got, want)
		}
	}
}
