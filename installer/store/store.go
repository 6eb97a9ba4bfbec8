// Package store keeps downloaded files by SHA-256. Installs, retries and repairs all
// work from it, and each process hashes a file before it uses it.
package store

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"metalready/installer/tree"
	"metalready/probes/base/flush"
	"metalready/probes/pyenv"
)

// Store is a folder of files named by their hashes.
type Store struct {
	Dir string
	// Stall is how long a download may deliver nothing. Zero means 45 seconds.
	Stall time.Duration
}

// Item is a file to have in the store.
type Item struct {
	Name   string
	Size   int64 // 0 if it is not published
	SHA256 string
	// Locate is called only when the file has to be downloaded.
	Locate func(context.Context) (Location, error)
}

// Location is where a file can be had: http, https or file addresses, best first.
type Location struct {
	Client *http.Client
	URLs   []string
}

// Path is where the file with that hash is kept.
func (s Store) Path(sha256 string) string { return filepath.Join(s.Dir, sha256) }

// Has reports whether a file seems present, without reading it. It is for estimates.
func (s Store) Has(sha256 string, size int64) bool {
	info, err := os.Stat(s.Path(sha256))
	return err == nil && (size == 0 || info.Size() == size)
}

// Ensure returns once the store holds a file with the item's hash. It calls onSize with
// the number of the item's bytes that are on disk.
func (s Store) Ensure(ctx context.Context, item Item, onSize func(int64)) error {
	path := s.Path(item.SHA256)
	if s.Holds(item.SHA256) {
		return nil
	}
	if err := os.MkdirAll(s.Dir, 0o755); err != nil {
		return err
	}
	if info, err := os.Lstat(path); err == nil && info.IsDir() { // a file is simply replaced
		if err := os.RemoveAll(path); err != nil {
			return err
		}
	}
	var location Location
	err := Retry(ctx, func() (err error) {
		location, err = item.Locate(ctx)
		return err
	})
	if err != nil {
		return Describe(ctx, item.Name, err)
	}
	first, stall := ErrNotOffered, cmp.Or(s.Stall, 45*time.Second)
	for _, address := range location.URLs {
		transfer := download{item: item, client: location.Client, address: address, path: path, stall: stall, onSize: onSize}
		if err = transfer.run(ctx); err == nil {
			return nil
		}
		if errors.Is(first, ErrNotOffered) { // any other cause says more
			first = err
		}
	}
	return Describe(ctx, item.Name, first)
}

// LinkInto gives a stored file its real name inside dir, for a client to install from.
func (s Store) LinkInto(dir, name, sha256 string) (string, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	path := filepath.Join(dir, name)
	_ = os.Remove(path) // an earlier link
	return path, os.Symlink(s.Path(sha256), path)
}

// Put moves a file that was made here into the store. It cannot be fetched again, so it is flushed.
func (s Store) Put(path string) (sha256 string, size int64, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", 0, err
	}
	if sha256, err = pyenv.HashFile(path); err != nil {
		return "", 0, err
	}
	if err := os.MkdirAll(s.Dir, 0o755); err != nil {
		return "", 0, err
	}
	if err := tree.Move(path, s.Path(sha256)); err != nil {
		return "", 0, err
	}
	return sha256, info.Size(), flush.Volumes(s.Dir)
}

// Holds reports whether the store has a sound file with that hash.
func (s Store) Holds(sha256 string) bool {
	return IsSound(s.Path(sha256), func() bool {
		sum, err := pyenv.HashFile(s.Path(sha256))
		return err == nil && sum == sha256
	})
}
