package txn

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"metalready/installer/tree"
	"metalready/probes/belongings"
	"metalready/probes/drift"
	"metalready/probes/model/report"
)

// rescue takes the user's files out of the scratch folder. They get there in a folder that
// stood at the target for a while, perhaps for days if the app was killed.
func (t *Txn) rescue() error {
	exposed := []string{t.withdrawn(), t.replaced()}
	if t.Patch != nil && t.Effects == nil && strings.HasPrefix(t.Patch.From, t.Scratch()+"/") && !slices.Contains(exposed, t.Patch.From) {
		exposed = append(exposed, t.Patch.From)
	}
	for _, folder := range exposed {
		if !isFolder(folder) {
			continue
		}
		found := belongings.InHalfBuilt(folder, t.Scratch()).NotIn(t.Target)
		if err := t.moveIn(found, t.Target); err != nil {
			return err
		}
	}
	return nil
}

// moveIn puts files where they were saved if that place is free, and beside the folder if not.
func (t *Txn) moveIn(found *belongings.Found, folder string) error {
	rest := &belongings.Found{Folder: found.Folder}
	var kept []string
	for _, name := range found.Files {
		to := filepath.Join(folder, name)
		if !present(folder) || present(to) || moveFile(filepath.Join(found.Folder, name), to) != nil {
			rest.Files = append(rest.Files, name)
		} else {
			kept = append(kept, name)
		}
	}
	if kept != nil {
		t.Notes = append(t.Notes, fmt.Sprintf("What you saved in %s meanwhile is still there: %s.", folder, report.Few(kept)))
	}
	return t.moveOut(rest, folder)
}

// moveOut puts files that have no place in a folder beside it, where the app never deletes.
func (t *Txn) moveOut(found *belongings.Found, folder string) error {
	haven := t.haven(folder)
	for _, name := range found.Files {
		if err := moveFile(filepath.Join(found.Folder, name), unused(filepath.Join(haven, name))); err != nil {
			return err
		}
	}
	t.noteMoved(haven, found.Files...)
	return nil
}

func (t *Txn) haven(folder string) string {
	return filepath.Join(strings.TrimSuffix(filepath.Dir(folder), "/"+keptFolder), filepath.Base(folder)+"-rescued-"+t.ID)
}

func (t *Txn) noteMoved(haven string, names ...string) {
	if len(names) > 0 {
		t.Notes = append(t.Notes, fmt.Sprintf("What was saved meanwhile is now in %s: %s.", haven, report.Few(names)))
	}
}

func unused(path string) string {
	for present(path) {
		path += ".2"
	}
	return path
}

// makeWay clears a place that should be free, since a rename would overwrite what is there.
func (t *Txn) makeWay(place, name string) error {
	if removeIfEmpty(place); !present(place) || drift.Disposable(name) {
		return nil
	}
	haven := t.haven(t.Target)
	t.noteMoved(haven, name)
	return moveFile(place, unused(filepath.Join(haven, name)))
}

// putBack returns something to its path, and keeps whatever was saved there while it was away.
func (t *Txn) putBack(from, path string) error {
	switch {
	case !present(from):
		return nil
	case !present(path):
		return os.Rename(from, path)
	case present(filepath.Join(path, drift.History)), present(filepath.Join(path, "pyvenv.cfg")):
		return fmt.Errorf("another environment is now at %s; move that away", path)
	}
	haven := unused(t.haven(path))
	if err := tree.Move(path, haven); err != nil {
		return err
	}
	if err := os.Rename(from, path); err != nil {
		return err
	}
	if !isFolder(haven) {
		t.noteMoved(haven, filepath.Base(path))
		return nil
	}
	saved := belongings.Except(haven, func(string) bool { return false })
	var left []string
	for _, name := range saved.Files {
		if present(filepath.Join(path, name)) || moveFile(filepath.Join(haven, name), filepath.Join(path, name)) != nil {
			left = append(left, name)
		}
	}
	removeIfEmpty(haven)
	t.noteMoved(haven, left...)
	return nil
}
