package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"metalready/probes/explain/logfacts"
)

// rank is how near a rule comes to the cause. A lower one is nearer.
type rank int

const (
	root    rank = iota - 1 // a fault that makes other things fail, with messages of their own
	exact                   // one message or package with one cause; a rule that gives no rank has this
	typical                 // a cause that an exact rule may know better
	broad                   // a cause that many packages share
	kind                    // only the kind of failure, such as a missing module
	guess                   // from no more than the exception's words or package
	crash                   // only how the program ended
	symptom                 // only that it ended
	notice                  // no failure, but worth knowing
	noise                   // no failure at all
	hint                    // no finding: a note on an error that is no fault of the environment
)

var ranks = map[string]rank{
	"root": root, "exact": exact, "typical": typical, "broad": broad, "kind": kind, "guess": guess,
	"crash": crash, "symptom": symptom, "notice": notice, "noise": noise, "hint": hint,
}

// UnmarshalText reads a rank by its name.
func (r *rank) UnmarshalText(name []byte) error {
	named, isKnown := ranks[string(name)]
	if !isKnown {
		return fmt.Errorf("there is no rank %q", name)
	}
	*r = named
	return nil
}

// precedence is the one order of matches: by rank, and then the sign that asks for more.
// The last two comparisons only keep the order of the files from mattering.
func precedence(a, b match) int {
	return cmp.Or(cmp.Compare(a.Rank, b.Rank), narrowerFirst(a.sign, b.sign), strings.Compare(a.ID, b.ID), strings.Compare(a.Title, b.Title))
}

func narrowerFirst(a, b sign) int {
	return cmp.Or(cmp.Compare(b.demands(), a.demands()), cmp.Compare(len(b.terms()), len(a.terms())), cmp.Compare(len(b), len(a)))
}

// demands counts the terms that have to be there.
func (s sign) demands() int {
	return len(slices.DeleteFunc(s.terms(), func(term string) bool { return term[0] == '!' }))
}

// hides reports whether another match is only a symptom of this one, or a vaguer account of it.
func (m match) hides(other match) bool {
	switch {
	case m.Rank >= other.Rank:
		return false
	case other.sign.subject() == logfacts.Install: // each package has a cause of its own
		return m.Rank == root && m.late
	}
	// An earlier failure says nothing against a later one that has a name of its own.
	return m.late || !other.late || other.Rank >= guess
}
