package state

import (
	"time"

	"metalready/probes/model/report"
)

// Kind is a kind of change. Records store it.
type Kind string

// Kinds.
const (
	Setup       Kind = "setup"
	Repair      Kind = "repair"
	Addition    Kind = "addition"
	Uninstall   Kind = "uninstall"
	Upgrade     Kind = "upgrade"
	PinsUpgrade Kind = "upgrade of the pins"
	Adoption    Kind = "adoption"
	GuardUpdate Kind = "update of the guard"
	Sync        Kind = "update from the project"
	Undo        Kind = "undo"
	Rename      Kind = "rename"
	Unknown     Kind = "change" // its record was lost
)

// Noun is what a sentence calls it.
func (k Kind) Noun() string {
	if k == PinsUpgrade {
		return "upgrade of the framework"
	}
	return string(k)
}

// VoidsCheck reports whether the last check says nothing after such a change. After the
// others it only goes out of date.
func (k Kind) VoidsCheck() bool {
	return k == Repair || k == PinsUpgrade || k == GuardUpdate || k == Sync || k == Undo
}

// Note adds a change to the history.
func (r *Record) Note(kind Kind, summary string, moves []report.Move) {
	r.History = append(r.History, report.Event{Time: time.Now(), Kind: string(kind), Summary: summary, Moves: moves})
	if r.Futile = ""; kind.VoidsCheck() {
		r.LastCheck = nil
	}
}
