// Package tree copies, measures and deletes folders without ever following a link.
package tree

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"metalready/probes/pyenv"
)

// Size adds up the files under root. A missing root has size 0.
func Size(root string) (total int64) {
	_ = filepath.WalkDir(root, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if info, err := entry.Info(); err == nil {
				total += info.Size()
			}
		}
		return nil
	})
	return total
}

// Remove deletes root, read-only folders included. If root is a link, only the link goes.
func Remove(root string) error {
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
	return pyenv.InParallel(ctx, len(ready), func(i int) {
		err := copyEntry(filepath.Join(from, ready[i]), filepath.Join(to, ready[i]))
		if err != nil && !errors.Is(err, fs.ErrExist) && !errors.Is(err, fs.ErrPermission) {
			fail(err)
		}
	})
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
	if clone(from, to) != nil {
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
