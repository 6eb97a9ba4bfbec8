// Package obtain brings a project from a zip or a git address into a new folder.
package obtain

import (
	"fmt"
	"os"
	"path/filepath"

	"metalready/installer/tree"
	"metalready/probes/base/transient"
)

// intoNew has fill write a draft beside the folder, which takes its name only once it is whole.
// Nothing that is there already is written over.
func intoNew(folder string, fill func(draft string) error) error {
	if err := os.MkdirAll(filepath.Dir(folder), 0o755); err != nil {
		return err
	}
	scratch, err := transient.Folder(filepath.Dir(folder), "project")
	if err != nil {
		return err
	}
	defer func() { _ = tree.Remove(scratch) }()
	draft := filepath.Join(scratch, "draft")
	if err := os.Mkdir(draft, 0o755); err != nil {
		return err
	}
	if err := fill(draft); err != nil {
		return err
	}
	if _, err := os.Lstat(folder); err == nil {
		return fmt.Errorf("%s is there already", folder)
	}
	return os.Rename(draft, folder)
}
