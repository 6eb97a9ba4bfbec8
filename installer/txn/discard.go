package txn

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"al.essio.dev/pkg/shellescape"

	"metalready/installer/tree"
	"metalready/probes/base/listing"
	"metalready/probes/belongings"
	"metalready/probes/drift"
)

// Doomed is a path that the user has agreed to delete.
type Doomed struct {
	Path string `json:"path"`
	// Inventory is that of a folder when the plan was made. Without one, only a file or a link goes.
	Inventory string `json:"inventory,omitempty"`
	// Cache marks a folder that only the app's tools write to, and that goes whatever it holds.
	Cache bool `json:"cache,omitempty"`
	// Bytes is the size of a folder that has an Inventory.
	Bytes int64 `json:"-"`
}

// Doom takes stock of a path. Call it before looking for the user's things there, so that
// whatever that look misses also stops the deletion.
func Doom(path string) Doomed {
	if isFolder(path) {
		entries := listing.Of(path)
		return Doomed{Path: path, Inventory: drift.InventoryOf(entries), Bytes: tree.SizeOf(entries)}
	}
	return Doomed{Path: path}
}

// unchanged reports whether what is now at a path is what was agreed to.
func (d Doomed) unchanged(at string) bool {
	return d.Cache || !present(at) || Doom(at).Inventory == d.Inventory
}

// ErrChanged stops a deletion of more than the user has seen.
var ErrChanged = errors.New("its files have changed since the plan was made")

// Discard is the one way to delete what may hold the user's files. It moves everything out
// of reach, makes sure that it is still what was agreed to, and only then commits. So a
// deletion that fails or is interrupted earlier is taken back, and never resumed later.
func (m Manager) Discard(intent Intent, effects Effects) (notes []string, err error) {
	if err := requireUnchanged(intent.Discard); err != nil {
		return nil, err
	}
	intent.Target, intent.Discard = m.Journal, outermost(intent.Discard)
	t, err := m.prepare(intent)
	if err != nil {
		return nil, err
	}
	if err = t.steps(step{"journal", t.save}); errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		err = t.makeRoom()
	}
	if err == nil {
		err = t.steps(step{"trash", t.moveToTrash})
	}
	if err != nil {
		return nil, t.Abandon(err)
	}
	err = t.Commit(effects)
	return t.Notes, err
}

// Trash moves what an InPlace transaction discards out of reach, if it is still what was agreed to. The commit deletes it.
func (t *Txn) Trash() error { return t.steps(step{"trash", t.moveToTrash}) }

// RequireUnchanged gives ErrChanged if Trash would.
func (t *Txn) RequireUnchanged() error { return requireUnchanged(t.Discard) }

func outermost(all []Doomed) []Doomed {
	folders := slices.DeleteFunc(slices.Clone(all), func(d Doomed) bool { return d.Inventory == "" })
	return slices.DeleteFunc(append([]Doomed{}, all...), func(d Doomed) bool {
		return slices.ContainsFunc(folders, func(outer Doomed) bool { return strings.HasPrefix(d.Path, outer.Path+"/") })
	})
}

// requireUnchanged covers what lies inside another doomed folder too, since that one's
// inventory may be the later of the two.
func requireUnchanged(all []Doomed) error {
	for _, doomed := range all {
		if !doomed.unchanged(doomed.Path) {
			return fmt.Errorf("%s: %w", doomed.Path, ErrChanged)
		}
	}
	return nil
}

// makeRoom deletes without a journal, for which a full disk has no room.
func (t *Txn) makeRoom() error {
	for _, doomed := range t.Discard {
		t.remove(doomed.Path)
	}
	return t.save()
}

func (t *Txn) trash(path string) string {
	return filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+"-deleting-"+t.ID)
}

func (t *Txn) moveToTrash() error {
	for _, doomed := range t.Discard {
		if err := t.steps(step{"move", func() error { return moveIfPresent(doomed.Path, t.trash(doomed.Path)) }}); err != nil {
			return err
		}
		if !doomed.unchanged(t.trash(doomed.Path)) {
			return fmt.Errorf("%s: %w", doomed.Path, ErrChanged)
		}
	}
	return nil
}

func (t *Txn) emptyTrashBack() error {
	for _, doomed := range t.Discard {
		if err := t.putBack(t.trash(doomed.Path), doomed.Path); err != nil {
			return err
		}
	}
	return nil
}

func (t *Txn) emptyTrash() error {
	for _, doomed := range t.Discard {
		if doomed.Inventory == "" {
			t.remove(t.trash(doomed.Path))
		} else if err := t.erase(t.trash(doomed.Path), doomed.Path); err != nil {
			return err
		}
	}
	for _, path := range t.Effects.Delete {
		if present(path) && t.isStillMarked(path) {
			if err := os.Rename(path, t.trash(path)); err != nil {
				t.Notes = append(t.Notes, fmt.Sprintf("%s was not deleted: %v.", path, errors.Unwrap(err)))
			}
		}
		if err := t.erase(t.trash(path), path); err != nil {
			return err
		}
	}
	return nil
}

// erase deletes what was at a path, except for files saved there after the commit.
func (t *Txn) erase(trash, path string) error {
	journal, err := os.Stat(t.manager.Journal)
	if err != nil {
		return err
	}
	if isFolder(trash) {
		later := belongings.Except(trash, func(name string) bool {
			info, err := os.Lstat(filepath.Join(trash, name))
			return err != nil || !info.ModTime().After(journal.ModTime())
		})
		later.Files = slices.DeleteFunc(later.Files, func(name string) bool { return isFolder(filepath.Join(trash, name)) })
		if err := t.moveOut(later, path); err != nil {
			return err
		}
	}
	t.remove(trash)
	return nil
}

// remove never fails: what cannot be deleted only takes room, and must not block later changes.
func (t *Txn) remove(path string) {
	if err := tree.Remove(path); errors.Is(err, fs.ErrPermission) {
		t.Notes = append(t.Notes, "Some files belong to another user, and are left. To delete them, run `sudo rm -rf "+shellescape.Quote(path)+"`.")
	} else if err != nil {
		t.Notes = append(t.Notes, fmt.Sprintf("%s could not be deleted: %v.", path, err))
	}
}

// removeIfEmpty removes a folder that holds nothing but empty folders and Finder's files.
func removeIfEmpty(folder string) {
	if !isFolder(folder) {
		return
	}
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if entry.IsDir() {
			removeIfEmpty(filepath.Join(folder, entry.Name()))
		}
	}
	removeIfBare(folder)
}

func removeIfBare(folder string) {
	if entries, _ := os.ReadDir(folder); len(entries) == 1 && entries[0].Name() == ".DS_Store" {
		_ = os.Remove(filepath.Join(folder, ".DS_Store"))
	}
	_ = syscall.Rmdir(folder)
}

func isFolder(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}
