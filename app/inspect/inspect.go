// Package inspect holds the workflows that only look at an environment, or run it: detect,
// doctor, check, explain and the bundle. None of them changes its packages.
package inspect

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
	"metalready/assets"
	"metalready/installer/stack"
	"metalready/installer/store"
	"metalready/probes/base/system"
	"metalready/probes/machine"
)

// Inspector is safe for concurrent use.
type Inspector struct {
	job.Desk
	UserHome string
	Stacks   stack.Catalogue
	Dataset  Dataset
	// Recording gives this machine's raw probe output. The first call can take seconds.
	Recording func() machine.Recording
}

// Dataset is the archive that the whole sample trains on.
type Dataset struct {
	Name, URL, SHA256 string
	Size              int64
}

// New makes the inspector of the current user. It reads and writes nothing of theirs yet.
func New() (*Inspector, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return nil, fmt.Errorf("cannot find your home folder: %w", err)
	}
	home, homeErr := filepath.Abs(home)
	dir, dirErr := filepath.Abs(cmp.Or(os.Getenv("METALREADY_HOME"), filepath.Join(home, ".metalready")))
	stacks, stacksErr := stack.Load()
	e := &Inspector{Desk: job.Desk{System: system.Host(), State: state.Dir(dir)}, UserHome: home, Stacks: stacks}
	e.Txns.Journal = e.State.Journal()
	e.Recording = sync.OnceValue(func() machine.Recording { return machine.Record(context.Background(), home) })
	e.Machine = func() machine.Machine { return e.Recording().Describe() }
	datasetErr := assets.DecodeTOML("cifar100.toml", &e.Dataset)
	e.Dataset.URL = cmp.Or(os.Getenv("METALREADY_CIFAR_MIRROR"), e.Dataset.URL)
	return e, errors.Join(homeErr, dirErr, stacksErr, datasetErr)
}

// Store holds the downloads.
func (e *Inspector) Store() store.Store { return store.Store{Dir: e.State.Store()} }

func present(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
