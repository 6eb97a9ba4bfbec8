package store

import (
	"errors"
	"os"

	"metalready/probes/base/flush"
)

// Delivery is several files that enter the store together, or not at all.
type Delivery struct {
	store   Store
	pending []string // hashes
}

// Deliver begins a delivery.
func (s Store) Deliver() *Delivery { return &Delivery{store: s} }

// Add has fill write the file with that hash, which fill must check.
func (d *Delivery) Add(sha256 string, fill func(*os.File) error) error {
	if err := os.MkdirAll(d.store.Dir, 0o755); err != nil {
		return err
	}
	file, err := os.Create(d.store.Path(sha256) + ".part")
	if err != nil {
		return err
	}
	d.pending = append(d.pending, sha256)
	return errors.Join(fill(file), file.Close())
}

// Commit gives the files their names, and flushes them: there may be no other place to get them.
func (d *Delivery) Commit() error {
	for ; len(d.pending) > 0; d.pending = d.pending[1:] {
		path := d.store.Path(d.pending[0])
		if err := os.Rename(path+".part", path); err != nil {
			return err
		}
	}
	return flush.Volumes(d.store.Dir)
}

// Abandon deletes what has not been committed.
func (d *Delivery) Abandon() {
	for _, sha256 := range d.pending {
		_ = os.Remove(d.store.Path(sha256) + ".part") // `clean` finds what stays
	}
}
