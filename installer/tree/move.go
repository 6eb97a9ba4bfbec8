package tree

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"metalready/probes/base/flush"
)

// Move renames a file, link or folder. Across file systems it copies first, so that at every
// moment one whole copy has its proper name, and is on its drive.
func Move(from, to string) error {
	err := os.Rename(from, to)
	if !errors.Is(err, syscall.EXDEV) {
		return err
	}
	partial := to + ".metalready-moving"
	if err := Remove(partial); err != nil {
		return err
	}
	err = filepath.WalkDir(from, func(path string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		return copyEntry(path, partial+strings.TrimPrefix(path, from))
	})
	if err == nil {
		err = flush.Volumes(filepath.Dir(to))
	}
	if err == nil {
		err = os.Rename(partial, to)
	}
	if err != nil {
		return errors.Join(err, Remove(partial))
	}
	if err := flush.Folder(filepath.Dir(to)); err != nil {
		return err
	}
	return Remove(from)
}
