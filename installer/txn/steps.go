package txn

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"metalready/installer/tree"
	"metalready/probes/base/stored"
)

// step is durable once done, and harmless to do again.
type step struct {
	name string
	do   func() error
}

func (t *Txn) steps(steps ...step) error {
	for _, s := range steps {
		if err := s.do(); err != nil {
			return err
		}
		if t.manager.AfterStep != nil {
			t.manager.AfterStep(s.name)
		}
	}
	return nil
}

func (t *Txn) save() error { return stored.Write(t.manager.Journal, t) }

func (t *Txn) makeScratch() error { return os.MkdirAll(t.Scratch(), 0o755) }

func (t *Txn) setAside() error { return moveIfPresent(t.Target, t.Aside()) }

func (t *Txn) place() error {
	switch {
	case t.Vacate:
		return nil
	case t.Restore != "":
		return os.Rename(t.Restore, t.Target)
	}
	// Marked before it appears, so that a rollback can tell it from a folder of the user's.
	fresh := filepath.Join(t.Scratch(), "new")
	if err := stored.WriteBytes(markerPath(fresh), []byte(t.ID)); err != nil {
		return err
	}
	return os.Rename(fresh, t.Target)
}

func (t *Txn) carry() error {
	old := filepath.Join(t.Aside(), t.Carry)
	if t.Carry == "" || !present(old) {
		return nil
	}
	carried := filepath.Join(t.Target, t.Carry)
	if err := moveIfPresent(carried, filepath.Join(t.Scratch(), "replaced")); err != nil {
		return err
	}
	return os.Rename(old, carried)
}

// withdraw takes the new state away from the target.
func (t *Txn) withdraw() error {
	if t.Restore != "" && !present(t.Restore) {
		return moveIfPresent(t.Target, t.Restore)
	}
	if MadeBy(t.Target) != t.ID {
		return nil
	}
	if old := filepath.Join(t.Aside(), t.Carry); t.Carry != "" && present(t.Aside()) && !present(old) {
		if err := moveIfPresent(filepath.Join(t.Target, t.Carry), old); err != nil {
			return err
		}
	}
	if err := t.makeScratch(); err != nil {
		return err
	}
	return os.Rename(t.Target, t.withdrawn())
}

func (t *Txn) withdrawn() string { return filepath.Join(t.Scratch(), "withdrawn") }

func (t *Txn) bringBack() error {
	if present(t.Aside()) && present(t.Target) {
		return fmt.Errorf("cannot put the earlier state back, because something else is now at %s; move that away and start MetalReady again", t.Target)
	}
	return moveIfPresent(t.Aside(), t.Target)
}

func (t *Txn) applyEffects() error {
	for path, data := range t.Effects.Write {
		if err := stored.WriteBytes(path, data); err != nil {
			return err
		}
	}
	for from, to := range t.Effects.Move {
		if err := moveFile(from, to); err != nil {
			return err
		}
	}
	for _, path := range t.Effects.Delete {
		if err := t.delete(path); err != nil {
			return err
		}
		if filepath.Base(filepath.Dir(path)) == keptFolder {
			_ = os.Remove(filepath.Dir(path)) // only if that was the last
		}
	}
	return nil
}

// delete renames a marked folder first, so that it is never seen half deleted.
func (t *Txn) delete(path string) error {
	id, marked := t.Marked[path]
	if !marked {
		return tree.Remove(path)
	}
	trash := filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+"-deleting-"+t.ID)
	if MadeBy(path) == id {
		if err := os.Rename(path, trash); err != nil {
			return err
		}
	}
	return tree.Remove(trash)
}

func (t *Txn) sweep() error {
	err := tree.Remove(t.Scratch())
	_ = os.Remove(filepath.Dir(t.Scratch())) // only if no old state is kept there
	return err
}

func (t *Txn) close() error {
	if err := os.Remove(t.manager.Journal); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func moveIfPresent(from, to string) error {
	if !present(from) {
		return nil
	}
	return os.Rename(from, to)
}
