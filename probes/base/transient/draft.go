package transient

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"

	"metalready/probes/base/flush"
)

// Draft is a hidden file beside the one that it is to become.
type Draft struct {
	*os.File
	path string
	link string
}

// NewDraft begins a file, which gets the mode of one that it replaces. Until Discard, a link to
// it stands in register, a folder that Abandoned is asked about.
func NewDraft(path string, mode fs.FileMode, register string) (*Draft, error) {
	name := fmt.Sprint(prefix("draft"), rand.Uint32())
	hidden := filepath.Join(filepath.Dir(path), "."+name)
	absolute, err := filepath.Abs(hidden)
	if err != nil {
		return nil, err
	}
	d := &Draft{path: path, link: filepath.Join(register, name)}
	_ = os.Symlink(absolute, d.link) // a register that is full is no reason not to save
	replaced, err := os.Lstat(path)
	keepsMode := err == nil && replaced.Mode().IsRegular()
	if keepsMode {
		mode = replaced.Mode().Perm()
	}
	d.File, err = os.OpenFile(hidden, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		_ = os.Remove(d.link)
		return nil, &fs.PathError{Op: "open", Path: path, Err: errors.Unwrap(err)}
	}
	if keepsMode {
		_ = d.Chmod(mode) // in spite of the umask, where the disk has modes
	}
	return d, nil
}

// Commit puts the draft in its place. After a power cut, that holds the old file or the new one;
// once Commit has returned, the new one.
func (d *Draft) Commit() error {
	if err := errors.Join(d.Sync(), d.Close()); err != nil {
		return err
	}
	if err := os.Rename(d.Name(), d.path); err != nil {
		return err
	}
	return flush.Folder(filepath.Dir(d.Name()))
}

// Discard deletes what is left of a draft, committed or not.
func (d *Draft) Discard() {
	_ = d.Close()
	_ = os.Remove(d.Name())
	_ = os.Remove(d.link)
}
