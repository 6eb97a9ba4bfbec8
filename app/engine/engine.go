// Package engine holds the workflows. The window and the command line are two views of it.
package engine

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"metalready/app/state"
	"metalready/assets"
	"metalready/installer/miniforge"
	"metalready/installer/stack"
	"metalready/installer/store"
	"metalready/installer/txn"
	"metalready/probes/base/child"
	"metalready/probes/base/system"
	"metalready/probes/machine"
	"metalready/probes/model/report"
)

// Engine is safe for concurrent use; its jobs exclude each other through a lock on disk.
type Engine struct {
	System   system.System
	UserHome string
	State    state.Dir
	Stacks   stack.Catalogue
	Release  miniforge.Release
	Dataset  Dataset
	Txns     txn.Manager

	recording func() machine.Recording
}

// Dataset is the archive that the whole sample trains on.
type Dataset struct {
	Name, URL, SHA256 string
	Size              int64
}

// New makes the engine of the current user. It reads and writes nothing of theirs yet.
func New() (*Engine, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return nil, fmt.Errorf("cannot find your home folder: %w", err)
	}
	home, homeErr := filepath.Abs(home)
	dir, dirErr := filepath.Abs(cmp.Or(os.Getenv("METALREADY_HOME"), filepath.Join(home, ".metalready")))
	stacks, stacksErr := stack.Load()
	release, releaseErr := miniforge.LoadRelease()
	e := &Engine{System: system.Host(), UserHome: home, State: state.Dir(dir), Stacks: stacks, Release: release}
	e.Txns.Journal = e.State.Journal()
	e.recording = sync.OnceValue(func() machine.Recording { return machine.Record(context.Background(), home) })
	datasetErr := assets.DecodeTOML("cifar100.toml", &e.Dataset)
	e.Dataset.URL = cmp.Or(os.Getenv("METALREADY_CIFAR_MIRROR"), e.Dataset.URL)
	return e, cmp.Or(homeErr, dirErr, stacksErr, releaseErr, datasetErr)
}

// Recording is this machine's raw probe output. The first call can take seconds.
func (e *Engine) Recording() machine.Recording { return e.recording() }

// Machine describes this machine. The first call can take seconds.
func (e *Engine) Machine() machine.Machine { return e.recording().Describe() }

// MachineFrom describes the machine recorded in a folder, or this one if from is "".
func (e *Engine) MachineFrom(from string) (machine.Machine, error) {
	result, err := e.Detect(from)
	if err != nil {
		return machine.Machine{}, err
	}
	return *result.Machine, nil
}

// Detect reports on this machine, or on the one recorded in a folder.
func (e *Engine) Detect(from string) (*report.Report, error) {
	result := report.New(report.Pass, "")
	if from == "" {
		result.Machine = new(e.Machine())
		return result, nil
	}
	recording, err := machine.Load(from)
	if err != nil {
		return nil, report.BadRequest("The recording cannot be read: "+err.Error(),
			"Give a folder of probe output, such as the machine folder of a diagnostic bundle.")
	}
	result.Machine = new(recording.Describe())
	for _, name := range recording.Unread() {
		result.Notes = append(result.Notes, name+" holds no fact that could be read. It may be empty or damaged.")
	}
	return result, nil
}

// Survey reports on a machine and on how each stack stands to it.
func (e *Engine) Survey(from string) (*report.Report, error) {
	result, err := e.Detect(from)
	if err != nil {
		return nil, err
	}
	result.Stacks = e.Stacks.Survey(*result.Machine)
	if _, err := e.Stacks.Choose("", *result.Machine); err != nil {
		result.Verdict, result.Findings = report.Warn, Failure(err).Findings
	}
	return result, nil
}

func (e *Engine) store() store.Store { return store.Store{Dir: e.State.Store()} }

func (e *Engine) runner() child.Runner {
	return child.Runner{Translated: machine.Is(e.Machine().Translated)}
}
