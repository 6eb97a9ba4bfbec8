// Package build installs a lock's files with the real tools.
package build

import (
	"cmp"
	"context"
	"iter"
	"path/filepath"

	"metalready/installer/conda"
	"metalready/installer/miniforge"
	"metalready/installer/sources"
	"metalready/installer/store"
	"metalready/installer/tree"
	"metalready/installer/wheels"
	"metalready/probes/base/child"
	"metalready/probes/base/progress"
	"metalready/probes/base/system"
	"metalready/probes/base/transient"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/spec"
)

// Builder has the tools of one job.
type Builder struct {
	Run     child.Runner
	Base    miniforge.Base
	Store   store.Store
	Sources *sources.Sources
	Sink    progress.Sink
	// Donors gives the folders that may hold some of those wheels, the likeliest first. It may be nil.
	Donors func(wanted []lockfile.File) iter.Seq[Donor]
	// Unpacked is "" where conda's packages are to come anew from their archives.
	Unpacked conda.Unpacked
}

// Fetch brings archives into the store.
func (b Builder) Fetch(ctx context.Context, files []lockfile.File) error {
	return b.Sources.Fetch(ctx, b.Store, files, sources.NewMeter(b.Store, files, b.Sink))
}

// Notes says which of the user's sources were passed over.
func (b Builder) Notes() []string { return b.Sources.Notes() }

// LinkConda installs all of a lock's conda packages from the store.
func (b Builder) LinkConda(ctx context.Context, lock *lockfile.Lock, prefix, scratch string) error {
	b.Sink.Logf("Linking %d conda packages with %s", len(lock.Conda), b.Base.Tool)
	linker := b.condaLinker(lock)
	linker.Channel = b.Sources.ChannelAddress()
	return linker.Link(ctx, b.Store, lock.Conda, prefix, scratch)
}

// StandAlone reports whether a lock's conda packages, which are in the store, can be linked without any others.
func (b Builder) StandAlone(ctx context.Context, lock *lockfile.Lock, scratch string) (bool, error) {
	return b.condaLinker(lock).StandAlone(ctx, b.Store, lock.Conda, scratch)
}

func (b Builder) condaLinker(lock *lockfile.Lock) conda.Linker {
	return conda.Linker{Run: b.Run, Tool: b.Base.Tool, Platform: lock.Platform, Unpacked: b.Unpacked}
}

// InstallWheels installs stored wheels into a folder, for the Python at prefix.
func (b Builder) InstallWheels(ctx context.Context, lock *lockfile.Lock, files []lockfile.File, prefix, into, scratch string) error {
	rest, err := b.borrow(ctx, lock, files, prefix, into)
	if err != nil {
		return err
	}
	return b.unpackWheels(ctx, lock, rest, prefix, into, scratch)
}

func (b Builder) unpackWheels(ctx context.Context, lock *lockfile.Lock, files []lockfile.File, prefix, into, scratch string) error {
	if len(files) == 0 {
		return nil
	}
	uv, err := wheels.Unpack(b.Run, b.Store, *lock.UV, scratch)
	if err != nil {
		return err
	}
	return uv.Install(ctx, b.Store, files, prefix, into)
}

// BuildWheel builds a request from source for the lock's Python, and stores the wheel.
// python is such a Python, or "" to have one made.
func (b Builder) BuildWheel(ctx context.Context, lock *lockfile.Lock, request spec.Request, python string) (lockfile.File, error) {
	scratch, err := transient.Folder("", "build")
	if err != nil {
		return lockfile.File{}, err
	}
	defer func() { _ = tree.Remove(scratch) }()
	needed := []lockfile.File{*lock.UV}
	if python == "" {
		needed = append(needed, lock.Conda...)
	}
	if err := b.Fetch(ctx, needed); err != nil {
		return lockfile.File{}, err
	}
	if python == "" {
		python = filepath.Join(scratch, "env", "bin", "python")
		if err := b.LinkConda(ctx, lock, filepath.Join(scratch, "env"), scratch); err != nil {
			return lockfile.File{}, err
		}
	}
	workshop := wheels.Workshop{Python: python, Store: b.Store, NoDeveloperTools: wheels.LacksDeveloperTools(ctx, system.Host(), child.Runner{}.Output)}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	if request.Editable || b.Sources.NeedsRelay() { // uv fetches the build tools of an editable one
		workshop.Settings, err = b.Sources.Relayed(ctx, stop)
	} else {
		workshop.Settings, err = b.Sources.Pip()
	}
	if err != nil {
		return lockfile.File{}, err
	}
	if workshop.UV, err = wheels.Unpack(b.Run, b.Store, *lock.UV, scratch); err != nil {
		return lockfile.File{}, err
	}
	file, err := workshop.Build(ctx, request)
	return file, cmp.Or(context.Cause(ctx), err)
}
