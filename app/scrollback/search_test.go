package scrollback

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func finish(search *Search) *Search {
	for !search.Advance() {
		continue
	}
	return search
}

func TestSearchFindsEitherCaseAndAcrossRows(t *testing.T) {
	s := showing("Ärger and ärger\n训练 ÄRGER\n" + strings.Repeat("x", Columns-2) + "ärger\när\nger")
	search := finish(s.Search("äRGer"))
	want := []Span{{Point{0, 0}, Point{0, 5}}, {Point{0, 10}, Point{0, 15}}, {Point{1, 3}, Point{1, 8}}, {Point{2, Columns - 2}, Point{3, 3}}}
	if search.Count() != len(want) || !slices.Equal(search.Within(0, s.End()), want) {
		t.Fatalf("%d found: %v", search.Count(), search.Within(0, s.End()))
	}
	for index, match := range want {
		if search.Match(index) != match || search.Before(match.From) != index {
			t.Errorf("match %d is %v, and %d are before it", index, search.Match(index), search.Before(match.From))
		}
	}
	if search.Match(-1) != want[3] || search.Match(4) != want[0] {
		t.Error("the matches do not go round")
	}
	if !slices.Contains(search.Within(3, 4), want[3]) {
		t.Error("a match that starts above the rows in sight is not marked")
	}
}

func TestASearchMayFindNothing(t *testing.T) {
	for _, query := range []string{"", "absent"} {
		search := finish(showing("text").Search(query))
		if search.Count() != 0 || !search.Match(0).Empty() || search.Before(Point{0, 4}) != 0 || len(search.Within(0, 1)) != 0 {
			t.Errorf("%q was found", query)
		}
	}
}

func TestSearchForgetsWhatIsRedrawn(t *testing.T) {
	s := showing("step 1")
	search := finish(s.Search("step 1"))
	fmt.Fprint(s, "\rstep 2")
	if !search.Match(0).Empty() || finish(search).Count() != 0 {
		t.Error("a match outlived its text")
	}
}

func TestSearchKeepsUpAsRowsComeAndGo(t *testing.T) {
	s := withRoom(8 << 10)
	search := s.Search("out") // which the note of what is left out has too
	for round := range 200 {
		fmt.Fprint(s, strings.Repeat(strings.Repeat("x", round)+"out\n", 1+round%40))
		want := strings.Count(strings.TrimPrefix(s.Text(s.All()), leftOut.Text), "out")
		if finish(search).Count() != want {
			t.Fatalf("round %d: %d found, want %d", round, search.Count(), want)
		}
	}
}

func TestALongOutputIsSearchedInSteps(t *testing.T) {
	const count = 50_000
	search := showing(strings.Repeat("a\n", count)).Search("a")
	if search.Advance() || finish(search).Count() != count {
		t.Errorf("it was searched at once, or only %d were found", search.Count())
	}
}
