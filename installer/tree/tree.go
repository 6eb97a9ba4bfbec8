// Package tree copies, measures and deletes folders without ever following a link.
package tree

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"metalready/probes/base/listing"
	"metalready/probes/base/plainfile"
	"metalready/probes/pyenv"
)

// Size adds up the files under root. A missing root has size 0.
func Size(root string) int64 {
	if info, err := os.Lstat(root); err != nil || info.Mode()&fs.ModeSymlink != 0 {
		return 0
	} else if info.Mode().IsRegular() {
		return info.Size()
	}
	return SizeOf(listing.Of(root))
}

// SizeOf is Size for files that are already listed.
func SizeOf(entries []listing.Entry) (total int64) {
	for _, entry := range entries {
		if entry.Mode().IsRegular() {
			total += entry.Size()
		}
	}
	return total
}

// Remove deletes root, read-only folders included. If root is a link, only the link goes.
func Remove(root string) error {
	if info, err := os.Lstat(root); err == nil && info.IsDir() {
		emptyOnEveryCore([]string{root})
	}
	if os.RemoveAll(root) == nil {
		return nil
	}
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(root)
}

// emptyOnEveryCore goes down until there are enough folders to share out, and deletes from there upwards.
func emptyOnEveryCore(folders []string) {
	const enough = 200
	var inner []string
	for _, folder := range folders {
		inner = append(inner, plainfile.List(folder, fs.DirEntry.IsDir)...)
	}
	if len(inner) > 0 && len(inner) < enough {
		emptyOnEveryCore(inner)
	}
	_ = pyenv.InParallel(context.Background(), len(inner), func(i int) { _ = os.RemoveAll(inner[i]) })
}

// Copy copies files, links and empty folders, named relative to from, with their modes and
// times. It never overwrites and never writes through a link: it passes over the paths that
// have no room or may not be read. The copies share nothing that a later write could reach.
func Copy(ctx context.Context, from, to string, paths []string) error {
	folders := folderMaker{from: from, to: to, made: map[string]error{".": nil}}
	var ready []string
	for _, path := range paths {
		err := folders.make(filepath.Dir(path))
		if err == nil {
			ready = append(ready, path)
		} else if !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	const neighbours = 64 // two cores in one folder would wait for each other
	batches := slices.Collect(slices.Chunk(ready, neighbours))
	return pyenv.InParallel(ctx, len(batches), func(i int) {
		for _, path := range batches[i] {
			err := copyEntry(filepath.Join(from, path), filepath.Join(to, path))
			if err != nil && !errors.Is(err, fs.ErrExist) && !errors.Is(err, fs.ErrPermission) {
				fail(err)
			}
		}
	})
}

// CopyFile copies one file with its mode, and makes its folder first. Unlike Copy it passes nothing over.
func CopyFile(from, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
		return err
	}
	if err := copyEntry(from, to); err != nil {
		return err
	}
	_, err := os.Lstat(to)
	return err
}

type folderMaker struct {
	from, to string
	made     map[string]error
}

func (m folderMaker) make(folder string) error {
	err, known := m.made[folder]
	if known {
		return err
	}
	if err = m.make(filepath.Dir(folder)); err == nil {
		mode := fs.FileMode(0o755)
		if info, err := os.Stat(filepath.Join(m.from, folder)); err == nil {
			mode = info.Mode().Perm() // a private folder stays private
		}
		err = makeFolder(filepath.Join(m.to, folder), mode)
	}
	m.made[folder] = err
	return err
}

func makeFolder(path string, mode fs.FileMode) error {
	err := os.Mkdir(path, mode|0o700)
	if err != nil {
		if info, statErr := os.Lstat(path); statErr == nil && info.IsDir() {
			return nil
		}
	}
	return err
}

func copyEntry(from, to string) error {
	info, err := os.Lstat(from)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil // deleted meanwhile; verification notices if it mattered
	case err != nil:
		return err
	case info.IsDir():
		return makeFolder(to, info.Mode().Perm())
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := os.Readlink(from)
		if err != nil {
			return err
		}
		return os.Symlink(target, to)
	case !info.Mode().IsRegular():
		return nil // a socket or pipe holds no data
	}
	if clone(from, to, info) != nil {
		if err := copyBytes(from, to, info.Mode().Perm()); err != nil {
			return err
		}
	}
	// Python discards bytecode whose source has another time.
	return os.Chtimes(to, info.ModTime(), info.ModTime())
}

func copyBytes(from, to string, mode fs.FileMode) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Chmod(mode), target.Close())
}
