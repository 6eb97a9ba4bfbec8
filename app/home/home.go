// Package home is what the app knows of one user: their folders, their machine and their
// environments. Looking, changing and running all start from it.
package home

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"metalready/app/job"
	"metalready/app/state"
	"metalready/installer/stack"
	"metalready/installer/store"
	"metalready/probes/base/system"
	"metalready/probes/machine"
)

// Home is safe for concurrent use.
type Home struct {
	job.Desk
	UserHome string
	Stacks   stack.Catalogue
	// Recording gives this machine's raw probe output. The first call can take seconds.
	Recording func() machine.Recording
}

// New gives that of the current user. It reads and writes nothing of theirs yet.
func New() (*Home, error) {
	folder, err := os.UserHomeDir()
	if err != nil {
		return nil, fmt.Errorf("cannot find your home folder: %w", err)
	}
	folder, folderErr := filepath.Abs(folder)
	dir, dirErr := filepath.Abs(cmp.Or(os.Getenv("METALREADY_HOME"), filepath.Join(folder, ".metalready")))
	stacks, stacksErr := stack.Load()
	h := &Home{Desk: job.Desk{System: system.Host(), State: state.Dir(dir)}, UserHome: folder, Stacks: stacks}
	h.Txns.Journal = h.State.Journal()
	h.Recording = sync.OnceValue(func() machine.Recording { return machine.Record(context.Background(), folder) })
	h.Machine = func() machine.Machine { return h.Recording().Describe() }
	return h, errors.Join(folderErr, dirErr, stacksErr)
}

// Store holds the downloads.
func (h *Home) Store() store.Store { return store.Store{Dir: h.State.Store()} }
