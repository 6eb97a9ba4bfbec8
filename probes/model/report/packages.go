package report

import (
	"slices"
	"strings"
	"time"
)

// Move is one package's change. It is new without From, and goes without To.
type Move struct {
	Name    string `json:"name"`
	Manager string `json:"manager"`
	From    string `json:"from,omitempty"`
	To      string `json:"to,omitempty"`
}

// Reversed is the move that takes this one back.
func (m Move) Reversed() Move { return Move{m.Name, m.Manager, m.To, m.From} }

// DescribeMoves words moves, a line for each kind.
func DescribeMoves(moves []Move) (lines []string) {
	var install, move, again, remove []string
	for _, m := range moves {
		if slices.ContainsFunc(moves, func(other Move) bool { return other.Name == m.Name && other.Manager != m.Manager }) {
			m.Name = m.Manager + "'s " + m.Name
		}
		switch {
		case m.From == "":
			install = append(install, m.Name+" "+m.To)
		case m.To == "":
			remove = append(remove, m.Name+" "+m.From)
		case m.From == m.To:
			again = append(again, m.Name+" "+m.To)
		default:
			move = append(move, m.Name+" from "+m.From+" to "+m.To)
		}
	}
	for i, list := range [][]string{install, move, again, remove} {
		if len(list) > 0 {
			lines = append(lines, []string{"Install", "Move", "Replace", "Remove"}[i]+": "+strings.Join(list, ", "))
		}
	}
	return lines
}

// Origin says why a package is in an environment.
type Origin string

// Origins.
const (
	OfStack Origin = "stack"
	Asked   Origin = "asked"
	Needed  Origin = "needed"
	ByHand  Origin = "by-hand"
)

// Installed is a package in an environment.
type Installed struct {
	Name      string   `json:"name"`
	Version   string   `json:"version"`
	Manager   string   `json:"manager"`
	Origin    Origin   `json:"origin"`
	Request   string   `json:"request,omitempty"`   // as the user asked for it
	Protected string   `json:"protected,omitempty"` // the versions that it is held to
	NeededBy  []string `json:"needed_by,omitempty"`
}

// Why words the reason for which the package is there.
func (p Installed) Why() string {
	why := map[Origin]string{OfStack: "comes with the framework", Asked: "you asked for " + p.Request, ByHand: "installed by hand", Needed: "needed"}[p.Origin]
	if p.Origin == Needed && len(p.NeededBy) > 0 {
		why += " by " + Few(p.NeededBy)
	}
	if p.Protected != "" {
		why += ", held to " + p.Protected
	}
	return why
}

// Event is a change that was made to an environment.
type Event struct {
	Time    time.Time `json:"time"`
	Kind    string    `json:"kind"`
	Summary string    `json:"summary"`
	Moves   []Move    `json:"moves,omitempty"`
	// Number counts from 1, the setup. CanReturn says that the state after this change is still kept.
	Number    int  `json:"number,omitempty"`
	CanReturn bool `json:"can_return,omitempty"`
	// State is the id of that state. Only a record has it.
	State string `json:"state,omitempty"`
}
