// Package txn changes a folder so that, however the process ends or the power fails, the next
// launch finds the whole old state or the whole new one. It replaces the folder, or patches some files.
// Either way it only renames, and what it replaces stays beside the folder.
package txn

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"metalready/probes/base/plainfile"
	"metalready/probes/base/stored"
	"metalready/probes/model/manifest"
)

// keptFolder stands beside a target, on its file system, and holds its old states.
const keptFolder = ".metalready-kept"

// Manager runs one transaction at a time. The caller holds the Turn.
type Manager struct {
	Journal string // path of the journal file
	// AfterStep, if set, is called after each durable step. Tests stop there.
	AfterStep func(step string)
}

// Intent is what a transaction will do.
type Intent struct {
	Operation string `json:"operation"` // in words, such as "repair of tensorflow"
	Target    string `json:"target"`
	// Restore is an old state to put at Target. With Vacate, Target ends up absent.
	// With neither, Target starts as an empty folder for the caller to fill.
	Restore string `json:"restore,omitempty"`
	Vacate  bool   `json:"vacate,omitempty"`
	// Carry names a child of the old folder that moves into the new one.
	Carry string `json:"carry,omitempty"`
	// CarryToo names more of them.
	CarryToo []string `json:"carry_too,omitempty"`
	// Discard lists what to delete. A transaction that does more than that calls Trash.
	Discard []Doomed `json:"discard,omitzero"`
	// InPlace leaves Target where it is, for Swap to patch.
	InPlace bool `json:"in_place,omitempty"`
}

// Effects happen exactly when the transaction commits.
type Effects struct {
	Write  map[string][]byte `json:"write,omitempty"`
	Move   map[string]string `json:"move,omitempty"`   // from the scratch folder, for what is too large to journal
	Place  string            `json:"place,omitempty"`  // a folder in the scratch folder that becomes Target
	Delete []string          `json:"delete,omitempty"` // single files of the app's; earlier releases put folders here
	Prune  []string          `json:"prune,omitempty"`  // folders to remove if nothing but empty folders is left in them
}

// Txn is a transaction under way, as its journal records it.
type Txn struct {
	stored.Header
	Intent
	ID      string   `json:"id"`
	Patch   *Patch   `json:"patch,omitempty"`   // set once Swap has begun
	Effects *Effects `json:"effects,omitempty"` // set once committed
	// Marked holds the markers of the folders in Delete, in a journal of an earlier release.
	Marked map[string]string `json:"marked,omitempty"`

	// Notes tells the user of files that were rescued, or could not be deleted.
	Notes []string `json:"-"`

	manager Manager
}

// Aside is where the old state is, if there was one.
func (t *Txn) Aside() string {
	return t.apartFromScratch(t.beside(filepath.Base(t.Target) + "-" + t.ID))
}

// Scratch is a folder on the target's file system that is deleted when the transaction ends.
func (t *Txn) Scratch() string { return t.beside(t.workFolder() + t.ID) }

func (t *Txn) beside(name string) string {
	return filepath.Join(filepath.Dir(t.Target), keptFolder, name)
}

// KeptFrom lists the folders that were set aside from target, whether or not a record has them.
func KeptFrom(target string) []string {
	return plainfile.List(filepath.Join(filepath.Dir(target), keptFolder), func(entry os.DirEntry) bool {
		id, isOfTarget := strings.CutPrefix(entry.Name(), filepath.Base(target)+"-")
		return isOfTarget && idPattern.MatchString(id)
	})
}

var idPattern = regexp.MustCompile(`^[a-z2-7]{10}$`)

// IsKept reports whether path has the form of a state that was set aside from target.
func IsKept(target, path string) bool {
	return filepath.Dir(path) == filepath.Join(filepath.Dir(target), keptFolder) &&
		strings.HasPrefix(filepath.Base(path), filepath.Base(target)+"-")
}

// markerPath holds the id of the transaction that made a folder.
func markerPath(folder string) string { return filepath.Join(folder, manifest.Marker) }

// MadeBy gives the id of the transaction that made a folder, or "".
func MadeBy(folder string) string {
	id, _ := plainfile.Start(markerPath(folder), 100)
	return string(id)
}

func present(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// Begin journals the intent, sets the old state aside and puts the new one in its place.
// After an error nothing has changed, unless that is a failure to roll back.
func (m Manager) Begin(intent Intent) (*Txn, error) {
	t, err := m.prepare(intent)
	if err != nil {
		return nil, err
	}
	steps := []step{{"journal", t.save}, {"scratch", t.makeScratch}}
	if !intent.InPlace {
		steps = append(steps, step{"aside", t.setAside}, step{"place", t.place})
	}
	if err := t.steps(steps...); err != nil {
		return nil, t.Abandon(err)
	}
	return t, nil
}

// Commit makes the new state the true one. If it fails before that point it rolls back.
func (t *Txn) Commit(effects Effects) error {
	t.Effects = &effects
	if err := t.steps(step{"carry", t.carry}, step{"commit", t.flushAndSave}); err != nil {
		t.Effects = nil
		return t.Abandon(err)
	}
	return t.finish()
}

// Abandon rolls back because of an error, and gives that error. If the rollback fails it gives
// that alone, so that nobody is told that the change was taken back.
func (t *Txn) Abandon(cause error) error {
	if err := t.rollback(); err != nil {
		return t.stuck(fmt.Errorf("%w (after: %s)", err, cause.Error()))
	}
	return cause
}

// rollback restores the old state. It needs no free space, and may itself be interrupted.
func (t *Txn) rollback() error {
	switch {
	case t.Discard != nil && !t.InPlace:
		return t.steps(step{"return", t.emptyTrashBack}, step{"close", t.close})
	case t.Discard != nil:
		if err := t.steps(step{"untrash", t.emptyTrashBack}); err != nil {
			return err
		}
	case t.Patch != nil:
		return t.steps(step{"unplace", t.unplace}, step{"unclear", t.unclear}, step{"rescue", t.rescue}, step{"sweep", t.sweep}, step{"close", t.close})
	}
	return t.steps(step{"withdraw", t.withdraw}, step{"return", t.bringBack}, step{"rescue", t.rescue}, step{"sweep", t.sweep}, step{"close", t.close})
}

func (t *Txn) finish() error {
	return t.stuck(t.steps(step{"effects", t.applyEffects}, step{"rescue", t.rescue}, step{"sweep", t.sweep}, step{"close", t.close}))
}

func (m Manager) prepare(intent Intent) (*Txn, error) {
	switch {
	case present(m.Journal):
		return nil, errors.New("an earlier change has not been recovered")
	case intent.Restore != "" && !present(intent.Restore):
		return nil, fmt.Errorf("the copy kept for Undo, %s, is gone", intent.Restore)
	}
	return &Txn{Header: stored.Current(), Intent: intent, ID: strings.ToLower(rand.Text()[:10]), manager: m}, nil
}
