// Package history reads from a git repository when some files were last changed. It needs no git program.
package history

import (
	"bytes"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/plumbing/storer"
	"github.com/go-git/go-git/v5/storage/filesystem"
	"github.com/go-git/go-git/v5/storage/filesystem/dotgit"
)

// maxCommits bounds the walk. Beyond it, the oldest commit that was seen stands for the change.
const maxCommits = 500

// ErrNotCommitted says that the present commit has none of the files.
var ErrNotCommitted = errors.New("none of the files is committed")

// Change is the last commit that touched some files.
type Change struct {
	When   time.Time
	Commit string // its short name
	Edited string // a script or a list that differs from the present commit, or ""
}

// Last looks at the repository whose working folder is top. Files are named from there, with slashes.
func Last(top string, files []string) (Change, error) {
	repository, err := git.PlainOpenWithOptions(top, &git.PlainOpenOptions{EnableDotGitCommonDir: true})
	if err != nil {
		return Change{}, err
	}
	head, err := repository.Head()
	if err != nil {
		return Change{}, err
	}
	commit, err := object.GetCommit(objectsOf(repository), head.Hash())
	if err != nil {
		return Change{}, err
	}
	present, err := blobsIn(commit, files)
	if err != nil {
		return Change{}, err
	}
	if len(present) == 0 {
		return Change{}, ErrNotCommitted
	}
	last := oldestWith(commit, present)
	return Change{When: last.Committer.When, Commit: last.Hash.String()[:7], Edited: firstEdited(top, files, present)}, nil
}

// objects finds git's objects in a repository, and in those that a clone made with --shared or --reference
// borrows from. The library would read the index of those anew for every object.
type objects struct {
	storer.EncodedObjectStorer
	borrowed []*filesystem.ObjectStorage
}

func objectsOf(repository *git.Repository) objects {
	files := repository.Storer.(*filesystem.Storage).Filesystem()
	found := objects{EncodedObjectStorer: repository.Storer}
	lenders, _ := dotgit.NewWithOptions(files, dotgit.Options{AlternatesFS: osfs.New("/")}).Alternates() // most have none
	for _, lender := range lenders {
		found.borrowed = append(found.borrowed, filesystem.NewObjectStorage(lender, cache.NewObjectLRUDefault()))
	}
	return found
}

func (o objects) EncodedObject(kind plumbing.ObjectType, hash plumbing.Hash) (plumbing.EncodedObject, error) {
	for _, lender := range o.borrowed {
		if found, err := lender.EncodedObject(kind, hash); err == nil {
			return found, nil
		}
	}
	return o.EncodedObjectStorer.EncodedObject(kind, hash)
}

// blobs names the content of each file.
type blobs map[string]plumbing.Hash

func blobsIn(commit *object.Commit, files []string) (blobs, error) {
	tree, err := commit.Tree()
	if err != nil {
		return nil, err
	}
	found := blobs{}
	for _, file := range files {
		entry, err := tree.FindEntry(file)
		if err == nil && entry.Mode.IsFile() && entry.Mode != filemode.Symlink {
			found[file] = entry.Hash
		}
	}
	return found, nil
}

// oldestWith goes back for as long as a parent has the same files. A shallow clone ends at a parent that is missing.
func oldestWith(commit *object.Commit, present blobs) *object.Commit {
	for range maxCommits {
		parent := parentWith(commit, present)
		if parent == nil {
			break
		}
		commit = parent
	}
	return commit
}

func parentWith(commit *object.Commit, present blobs) *object.Commit {
	for i := range commit.NumParents() {
		parent, err := commit.Parent(i)
		if err == nil && !differ(parent, commit, present) {
			return parent
		}
	}
	return nil
}

func differ(parent, commit *object.Commit, present blobs) bool {
	before, beforeErr := parent.Tree()
	after, afterErr := commit.Tree()
	if beforeErr != nil || afterErr != nil {
		return true
	}
	changes, err := object.DiffTree(before, after)
	return err != nil || slices.ContainsFunc(changes, func(change *object.Change) bool {
		_, matters := present[change.To.Name]
		return matters
	})
}

// firstEdited passes over notebooks, which change by being run, and over line ends, which git may convert.
func firstEdited(top string, files []string, present blobs) string {
	for _, file := range files {
		committed, isCommitted := present[file]
		if !isCommitted || path.Ext(file) == ".ipynb" {
			continue
		}
		content, err := os.ReadFile(filepath.Join(top, file))
		if err != nil || plumbing.ComputeHash(plumbing.BlobObject, content) == committed {
			continue
		}
		if plumbing.ComputeHash(plumbing.BlobObject, bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n"))) != committed {
			return file
		}
	}
	return ""
}
