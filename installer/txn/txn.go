// Package txn changes a folder so that, however the process ends, the next launch finds the
// whole old state or the whole new one. It replaces the folder, or patches some of its files.
// Either way it only renames, and what it replaces stays beside the folder.
package txn

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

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
	// InPlace leaves Target where it is, for Swap to patch.
	InPlace bool `json:"in_place,omitempty"`
}

// Effects happen exactly when the transaction commits.
type Effects struct {
	Write  map[string][]byte `json:"write,omitempty"`
	Move   map[string]string `json:"move,omitempty"`   // from the scratch folder, for what is too large to journal
	Delete []string          `json:"delete,omitempty"` // paths that the app made and recorded
}

// Txn is a transaction under way, as its journal records it.
type Txn struct {
	stored.Header
	Intent
	ID      string   `json:"id"`
	Patch   *Patch   `json:"patch,omitempty"`   // set once Swap has begun
	Effects *Effects `json:"effects,omitempty"` // set once committed
	// Marked holds the markers of the folders to delete, so that a late recovery cannot
	// delete what the user has put there since.
	Marked map[string]string `json:"marked,omitempty"`

	manager Manager
}

// Aside is where the old state is, if there was one.
func (t *Txn) Aside() string {
	aside := t.beside(filepath.Base(t.Target) + "-" + t.ID)
	if aside == t.Scratch() { // format 1, for a target named work, which it could never set aside
		return aside + "-none"
	}
	return aside
}

// Scratch is a folder on the target's file system that is deleted when the transaction ends.
func (t *Txn) Scratch() string {
	if t.Format == 1 {
		return t.beside("work-" + t.ID)
	}
	return t.beside("_work-" + t.ID) // no environment's name begins so
}

func (t *Txn) beside(name string) string {
	return filepath.Join(filepath.Dir(t.Target), keptFolder, name)
}

// IsKept reports whether path has the form of a state that was set aside from target.
func IsKept(target, path string) bool {
	return filepath.Dir(path) == filepath.Join(filepath.Dir(target), keptFolder) &&
		strings.HasPrefix(filepath.Base(path), filepath.Base(target)+"-")
}

// markerPath holds the id of the transaction that made a folder.
func markerPath(folder string) string { return filepath.Join(folder, manifest.Marker) }

// MadeBy gives the id of the transaction that made a folder, or "".
func MadeBy(folder string) string {
	id, _ := os.ReadFile(markerPath(folder))
	return string(id)
}

func present(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// Begin journals the intent, sets the old state aside and puts the new one in its place.
// After an error nothing has changed.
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
		return nil, errors.Join(err, t.Rollback())
	}
	return t, nil
}

// Commit makes the new state the true one. If it fails before that point it rolls back.
func (t *Txn) Commit(effects Effects) error {
	t.Effects = &effects
	if err := t.steps(step{"carry", t.carry}, step{"commit", t.save}); err != nil {
		t.Effects = nil
		return errors.Join(err, t.Rollback())
	}
	return t.finish()
}

// Rollback restores the old state. It needs no free space, and may itself be interrupted.
func (t *Txn) Rollback() error {
	if t.Patch != nil {
		return t.steps(step{"unplace", t.unplace}, step{"unclear", t.unclear}, step{"sweep", t.sweep}, step{"close", t.close})
	}
	return t.steps(step{"withdraw", t.withdraw}, step{"return", t.bringBack}, step{"sweep", t.sweep}, step{"close", t.close})
}

func (t *Txn) finish() error {
	return t.steps(step{"effects", t.applyEffects}, step{"sweep", t.sweep}, step{"close", t.close})
}

// Apply makes effects happen, all of them even after a kill, without replacing any folder.
func (m Manager) Apply(operation string, effects Effects) error {
	t, err := m.prepare(Intent{Operation: operation, Target: m.Journal})
	if err != nil {
		return err
	}
	t.Effects, t.Marked = &effects, map[string]string{}
	for _, path := range effects.Delete {
		if id := MadeBy(path); id != "" {
			t.Marked[path] = id
		}
	}
	if err := t.steps(step{"commit", t.save}); err != nil {
		return err
	}
	return t.finish()
}

func (m Manager) prepare(intent Intent) (*Txn, error) {
	switch {
	case present(m.Journal):
		return nil, errors.New("an earlier change has not been recovered")
	case intent.Restore != "" && !present(intent.Restore):
		return nil, fmt.Errorf("the kept state %s is gone", intent.Restore)
	}
	return &Txn{Header: stored.Current(), Intent: intent, ID: strings.ToLower(rand.Text()[:10]), manager: m}, nil
}

// Recover completes or takes back an interrupted transaction, and says what it did.
func (m Manager) Recover() (string, error) {
	t := &Txn{manager: m}
	switch err := stored.Read(m.Journal, t); {
	case errors.Is(err, fs.ErrNotExist):
		return "", nil
	case err != nil:
		return "", err
	case !filepath.IsAbs(t.Target) || t.ID == "" || strings.ContainsAny(t.ID, "./"):
		return "", fmt.Errorf("the journal %s is malformed", m.Journal)
	case t.Patch != nil && !t.Patch.local():
		return "", fmt.Errorf("the journal %s names a file outside the environment", m.Journal)
	case t.Effects != nil:
		return "The " + t.Operation + " was interrupted at its very end, and has now been completed.", t.finish()
	}
	return "The " + t.Operation + " was interrupted. Everything is back as it was before it.", t.Rollback()
}
