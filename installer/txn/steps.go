package txn

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"metalready/probes/base/flush"
	"metalready/probes/base/stored"
)

// step is harmless to do again.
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

// flushAndSave lets the journal speak only of files that are on the drive. Installers flush nothing,
// so a power cut would leave their files with the right names, and empty.
func (t *Txn) flushAndSave() error {
	if err := flush.Volumes(t.places()...); err != nil {
		return err
	}
	return t.save()
}

// places lists the folders in which the transaction renames. Links may put them on several volumes.
func (t *Txn) places() []string {
	places := map[string]bool{}
	for _, folder := range t.Folders() {
		places[filepath.Dir(folder)] = true
	}
	if t.Patch != nil {
		for _, name := range slices.Concat(t.Patch.In, t.Patch.Out) {
			places[filepath.Join(t.Target, filepath.Dir(name))] = true
		}
	}
	return slices.Collect(maps.Keys(places))
}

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

func (i Intent) carried() []string {
	if i.Carry == "" {
		return i.CarryToo
	}
	return append([]string{i.Carry}, i.CarryToo...)
}

func (t *Txn) replaced() string { return filepath.Join(t.Scratch(), "replaced") }

func (t *Txn) carry() error {
	for _, name := range t.carried() {
		old, carried := filepath.Join(t.Aside(), name), filepath.Join(t.Target, name)
		if !present(old) {
			continue
		}
		if err := moveFile(carried, filepath.Join(t.replaced(), name)); err != nil {
			return err
		}
		if err := os.Rename(old, carried); err != nil {
			return err
		}
	}
	return nil
}

// withdraw takes the new state away from the target.
func (t *Txn) withdraw() error {
	restored := t.Restore != "" && !present(t.Restore)
	if !restored && MadeBy(t.Target) != t.ID {
		return nil
	}
	for _, name := range t.carried() {
		if old := filepath.Join(t.Aside(), name); present(t.Aside()) && !present(old) {
			if err := moveIfPresent(filepath.Join(t.Target, name), old); err != nil {
				return err
			}
		}
	}
	if restored {
		return moveIfPresent(t.Target, t.Restore)
	}
	if err := t.makeScratch(); err != nil {
		return err
	}
	return os.Rename(t.Target, t.withdrawn())
}

func (t *Txn) withdrawn() string { return filepath.Join(t.Scratch(), "withdrawn") }

func (t *Txn) bringBack() error { return t.putBack(t.Aside(), t.Target) }

func (t *Txn) applyEffects() error {
	if t.Effects.Place != "" {
		if err := t.putBack(t.Effects.Place, t.Target); err != nil {
			return err
		}
	}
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
	if err := t.emptyTrash(); err != nil {
		return err
	}
	for _, folder := range t.Effects.Prune {
		removeIfEmpty(folder)
	}
	for _, path := range slices.Concat(t.Folders(), t.Effects.Delete, t.Effects.Prune) {
		if filepath.Base(filepath.Dir(path)) == keptFolder {
			removeIfBare(filepath.Dir(path))
		}
	}
	return nil
}

func (t *Txn) sweep() error {
	t.remove(t.Scratch())
	removeIfBare(filepath.Dir(t.Scratch()))
	return nil
}

// close deletes the journal. A volume keeps its own renames in order, so only the others are
// flushed first. A full disk fails that, and must not keep a rollback from ending.
func (t *Txn) close() error {
	home := filepath.Dir(t.manager.Journal)
	_ = flush.Volumes(slices.DeleteFunc(t.places(), func(place string) bool { return flush.SameVolume(place, home) })...)
	if err := os.Remove(t.manager.Journal); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	_ = flush.Folder(home) // or else the next launch finds the journal, and only does its last steps again
	return nil
}

func moveIfPresent(from, to string) error {
	if !present(from) {
		return nil
	}
	return os.Rename(from, to)
}
