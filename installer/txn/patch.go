package txn

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"metalready/installer/tree"
	"metalready/probes/base/stored"
	"metalready/probes/drift"
	"metalready/probes/model/manifest"

	"golang.org/x/sys/unix"
)

// Patch names the files that a change swaps, relative to the target.
type Patch struct {
	stored.Header
	From string   `json:"from,omitempty"` // the folder that In comes from
	Out  []string `json:"out"`            // leave the target, for Aside
	In   []string `json:"in"`
	// Packages names those whose files these are, for whoever takes the patch back.
	Packages []string `json:"packages,omitempty"`
}

// ReadPatch gives the patch that made a kept state.
func ReadPatch(kept string) (*Patch, error) {
	var patch Patch
	if err := stored.Read(filepath.Join(kept, manifest.PatchFile), &patch); err != nil {
		return nil, err
	}
	if !patch.local() {
		return nil, fmt.Errorf("%s names a file outside the environment", kept)
	}
	return &patch, nil
}

func (p *Patch) local() bool { return allLocal(p.Out) && allLocal(p.In) }

func allLocal(names []string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return !filepath.IsLocal(name) || name == "." })
}

// Borrow lends fill an empty folder at the target's own path, and then gives where that folder
// has gone. conda writes the path into what it installs, so it cannot work anywhere else.
func (t *Txn) Borrow(fill func() error) (string, error) {
	if err := t.steps(step{"aside", t.setAside}, step{"place", t.place}); err != nil {
		return "", err
	}
	if err := fill(); err != nil {
		return "", err
	}
	return t.withdrawn(), t.steps(step{"withdraw", t.withdraw}, step{"return", t.bringBack})
}

// Swap sets aside the files Out and whatever is in the way of In, and moves In in.
func (t *Txn) Swap(patch Patch) error {
	if !patch.local() {
		return errors.New("a package names a file outside the environment")
	}
	patch.Header, patch.Out = stored.Current(), t.obstacles(slices.Concat(patch.Out, patch.In))
	t.Patch = &patch
	return t.steps(step{"patch", t.flushAndSave}, step{"clear", t.clear}, step{"fill", t.fill})
}

// obstacles gives those of the paths that exist, none of them inside another. Where a folder
// has become a file, or a link that leads out of the environment, it gives that instead.
func (t *Txn) obstacles(paths []string) (found []string) {
	root, _ := filepath.EvalSymlinks(t.Target)
	blockers := map[string]string{".": ""}
	var blockerOf func(folder string) string
	blockerOf = func(folder string) string {
		blocker, known := blockers[folder]
		if !known {
			if blocker = blockerOf(filepath.Dir(folder)); blocker == "" && blocks(root, folder) {
				blocker = folder
			}
			blockers[folder] = blocker
		}
		return blocker
	}
	taken := map[string]bool{}
	for _, name := range paths {
		if name = cmp.Or(blockerOf(filepath.Dir(name)), name); !taken[name] && present(filepath.Join(t.Target, name)) {
			found, taken[name] = append(found, name), true
		}
	}
	return slices.DeleteFunc(found, func(name string) bool {
		for name = filepath.Dir(name); name != "." && !taken[name]; {
			name = filepath.Dir(name)
		}
		return name != "."
	})
}

// blocks reports whether files cannot be put into a folder. site-packages and the folders
// above it hold other packages too, so a link there is followed wherever it leads.
func blocks(root, folder string) bool {
	path := filepath.Join(root, folder)
	if info, err := os.Lstat(path); err != nil || info.IsDir() {
		return false
	}
	real, _ := filepath.EvalSymlinks(path)
	info, err := os.Stat(path)
	return err != nil || !info.IsDir() || strings.Contains(folder, "site-packages/") && !strings.HasPrefix(real, root+"/")
}

// cleared exists from when all of Out has left until a rollback has taken In out again.
// It is a file so that the rollback, which may follow a full disk, need only delete it.
func (t *Txn) cleared() string { return filepath.Join(t.Scratch(), "cleared") }

func (t *Txn) clear() error {
	kept := *t.Patch
	kept.From = ""
	if err := stored.Write(filepath.Join(t.Aside(), manifest.PatchFile), &kept); err != nil {
		return err
	}
	if err := t.moveAll(t.Target, t.Aside(), t.Patch.Out); err != nil {
		return err
	}
	return stored.WriteBytes(t.cleared(), nil)
}

func (t *Txn) fill() error {
	if err := t.moveAll(t.Patch.From, t.Target, t.Patch.In); err != nil {
		return err
	}
	prune(t.Target, t.Patch.Out)
	return nil
}

func (t *Txn) unplace() error {
	if !present(t.cleared()) {
		return nil
	}
	placed := slices.DeleteFunc(slices.Clone(t.Patch.In), func(name string) bool { return present(filepath.Join(t.Patch.From, name)) })
	if err := t.moveAll(t.Target, t.Patch.From, placed); err != nil {
		return err
	}
	prune(t.Target, t.Patch.In)
	return os.Remove(t.cleared())
}

func (t *Txn) unclear() error {
	if err := t.moveAll(t.Aside(), t.Target, t.Patch.Out); err != nil {
		return err
	}
	_ = os.Remove(filepath.Join(t.Aside(), manifest.PatchFile))
	prune(t.Aside(), t.Patch.Out)
	_ = os.Remove(t.Aside()) // only if it is empty
	return nil
}

// moveAll moves those of the paths that are still there.
func (t *Txn) moveAll(from, to string, paths []string) error {
	for _, name := range paths {
		if !present(filepath.Join(from, name)) {
			continue
		}
		if drift.Disposable(name) && unix.Access(filepath.Join(from, filepath.Dir(name)), unix.W_OK) != nil {
			continue // `sudo python` leaves such bytecode, and Python checks its age
		}
		if !present(filepath.Join(to, filepath.Dir(name))) {
			if err := makeFolder(from, to, filepath.Dir(name)); err != nil {
				return err
			}
		}
		move := func() error {
			if err := t.makeWay(filepath.Join(to, name), name); err != nil {
				return err
			}
			return tree.Move(filepath.Join(from, name), filepath.Join(to, name))
		}
		if err := t.steps(step{"move", move}); err != nil {
			return err
		}
	}
	return nil
}

// makeFolder makes a folder of one tree in another, with its mode.
func makeFolder(from, to, folder string) error {
	if !present(filepath.Join(to, filepath.Dir(folder))) && folder != "." {
		if err := makeFolder(from, to, filepath.Dir(folder)); err != nil {
			return err
		}
	}
	info, err := os.Stat(filepath.Join(from, folder))
	if err != nil {
		return err
	}
	return os.Mkdir(filepath.Join(to, folder), info.Mode().Perm()|0o700)
}

func moveFile(from, to string) error {
	if !present(from) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
		return err
	}
	return tree.Move(from, to)
}

// prune deletes the folders that the paths have left empty: Python would import them.
func prune(root string, paths []string) {
	folders := map[string]bool{}
	for _, name := range paths {
		for folder := filepath.Dir(name); folder != "." && !folders[folder]; folder = filepath.Dir(folder) {
			folders[folder] = true
		}
	}
	for _, folder := range slices.Backward(slices.Sorted(maps.Keys(folders))) {
		_ = syscall.Rmdir(filepath.Join(root, folder))
	}
}
