package state

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"time"

	"metalready/installer/txn"
	"metalready/probes/base/lists"
	"metalready/probes/base/stored"
)

// Bases records what the app made outside environments: Miniforges and the command line.
type Bases struct {
	stored.Header
	Made []Base `json:"made"`
	// Command is the SHA-256 of the command line that the window installed.
	Command string `json:"command,omitempty"`
}

// Base is one of them.
type Base struct {
	Path string   `json:"path"`
	ID   string   `json:"id"`             // its marker
	Kept []string `json:"kept,omitempty"` // states that a repair or an undo set aside, the oldest first
	// Changed is when the last of them was.
	Changed time.Time `json:"changed,omitzero"`
}

// BasesPath is the file of Bases.
func (d Dir) BasesPath() string { return d.join("bases.json") }

// Bases reads the record, which is empty at first. A damaged one is made up again from the
// Miniforges that have the app's marker.
func (d Dir) Bases() (*Bases, error) {
	var bases Bases
	err := stored.Read(d.BasesPath(), &bases)
	if errors.Is(err, fs.ErrNotExist) {
		return &Bases{Header: stored.Current()}, nil
	}
	if err != nil && !errors.Is(err, stored.ErrNewer) && !errors.Is(err, fs.ErrPermission) {
		return d.markedBases(), nil
	}
	for i, base := range bases.Made {
		bases.Made[i].Kept = slices.DeleteFunc(base.Kept, func(path string) bool { return !txn.IsKept(base.Path, path) })
	}
	return &bases, err
}

func (d Dir) markedBases() *Bases {
	bases, paths := &Bases{Header: stored.Current()}, []string{d.join("miniforge3")}
	records, _ := d.Records()
	for _, record := range records {
		paths = append(paths, record.Base)
	}
	for _, path := range paths {
		if id := txn.MadeBy(path); id != "" {
			bases.Put(Base{Path: path, ID: id, Kept: txn.KeptFrom(path)})
		}
	}
	return bases
}

// Ours gives the record of the folder at path, if that is still the one that the app made.
func (b *Bases) Ours(path string) *Base {
	return lists.Find(b.Made, func(base Base) bool {
		return base.Path == path && filepath.IsAbs(path) && base.ID != "" && txn.MadeBy(path) == base.ID
	})
}

// Put adds or replaces the record of a path.
func (b *Bases) Put(base Base) {
	b.Made = append(slices.DeleteFunc(b.Made, func(other Base) bool { return other.Path == base.Path }), base)
}

// SameAs reports whether no change of a Miniforge lies between two readings.
func (b *Bases) SameAs(other *Bases) bool {
	return slices.EqualFunc(b.Made, other.Made, func(x, y Base) bool { return x.Path == y.Path && x.ID == y.ID && slices.Equal(x.Kept, y.Kept) })
}
