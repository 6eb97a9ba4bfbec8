// Package build fills an environment's folder from its lock.
package build

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"golang.org/x/sync/errgroup"

	"metalready/installer/conda"
	"metalready/installer/miniforge"
	"metalready/installer/sources"
	"metalready/installer/store"
	"metalready/installer/wheels"
	"metalready/probes/base/child"
	"metalready/probes/base/progress"
	"metalready/probes/base/stored"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/manifest"
	"metalready/probes/pyenv"
)

// Builder has the tools of one job.
type Builder struct {
	Run     child.Runner
	Base    miniforge.Base
	Store   store.Store
	Sources *sources.Sources
	Sink    progress.Sink
}

// Order is what to install from archives. For a new environment that is the whole lock.
type Order struct {
	Lock          *lockfile.Lock
	Conda, Wheels []lockfile.File
}

// Whole orders everything in a lock.
func Whole(lock *lockfile.Lock) Order { return Order{lock, lock.Conda, lock.Wheels} }

// Files lists the archives that the order needs.
func (o Order) Files() []lockfile.File { return slices.Concat(o.Conda, o.wheelFiles()) }

func (o Order) wheelFiles() []lockfile.File {
	if len(o.Wheels) == 0 {
		return nil
	}
	return append(slices.Clone(o.Wheels), *o.Lock.UV)
}

// Fetch brings the order's archives into the store.
func (b Builder) Fetch(ctx context.Context, order Order) error {
	b.Sink(progress.Stage{ID: progress.StageDownload, Title: "Download and check the packages"})
	return b.Sources.Fetch(ctx, b.Store, order.Files(), sources.NewMeter(b.Store, order.Files(), b.Sink))
}

// FetchAndInstall builds a new environment. Conda's packages are linked while the wheels,
// which are ten times their size, still download or are copied from donor, which may be nil.
func (b Builder) FetchAndInstall(ctx context.Context, lock *lockfile.Lock, donor *Donor, prefix, scratch string) error {
	b.Sink(progress.Stage{ID: progress.StageDownload, Title: "Download and check the packages"})
	whole, rest := Whole(lock), Whole(lock)
	meter := sources.NewMeter(b.Store, whole.Files(), b.Sink)
	var uv wheels.UV
	group, both := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		if donor != nil {
			if rest.Wheels, err = donor.lend(both, lock, prefix); err != nil {
				return err
			}
			b.Sink.Logf("Copied %d verified packages from %s", len(lock.Wheels)-len(rest.Wheels), donor.Prefix)
		}
		// The store gets the copied ones too, for a repair without a network.
		needed := slices.DeleteFunc(whole.wheelFiles(), func(file lockfile.File) bool {
			return b.Store.Has(file.SHA256, file.Size) && !slices.Contains(rest.wheelFiles(), file)
		})
		if err := b.Sources.Fetch(both, b.Store, needed, meter); err != nil {
			return err
		}
		uv, err = b.unpackUV(rest, scratch)
		return err
	})
	group.Go(func() error {
		if err := b.Sources.Fetch(both, b.Store, lock.Conda, meter); err != nil {
			return err
		}
		return b.LinkConda(both, whole, prefix, scratch)
	})
	if err := group.Wait(); err != nil {
		return err
	}
	b.Sink(progress.Stage{ID: progress.StageInstall, Title: "Install the packages"})
	return uv.Install(ctx, b.Store, rest.Wheels, prefix)
}

// LinkConda installs the order's conda packages from the store.
func (b Builder) LinkConda(ctx context.Context, order Order, prefix, scratch string) error {
	if len(order.Conda) == 0 {
		return nil
	}
	b.Sink.Logf("Linking %d conda packages with %s", len(order.Conda), b.Base.Tool)
	linker := conda.Linker{Run: b.Run, Tool: b.Base.Tool, Platform: order.Lock.Platform, Channel: b.Sources.ChannelAddress()}
	return linker.Link(ctx, b.Store, order.Conda, prefix, scratch)
}

// InstallWheels installs the order's wheels from the store.
func (b Builder) InstallWheels(ctx context.Context, order Order, prefix, scratch string) error {
	uv, err := b.unpackUV(order, scratch)
	if err != nil {
		return err
	}
	return uv.Install(ctx, b.Store, order.Wheels, prefix)
}

// unpackUV does nothing for an order without wheels, whose installation needs no uv.
func (b Builder) unpackUV(order Order, scratch string) (wheels.UV, error) {
	if len(order.Wheels) == 0 {
		return wheels.UV{}, nil
	}
	return wheels.Unpack(b.Run, b.Store, *order.Lock.UV, scratch)
}

// Seal adds the packages that the order installed to the manifest, after making sure
// that each of them is there.
func Seal(ctx context.Context, m *manifest.Manifest, order Order, prefix string) error {
	env := pyenv.Read(prefix)
	var installed []pyenv.Package
	for _, file := range slices.Concat(order.Conda, order.Wheels) {
		pkg := env.Find(manifest.ManagerOf(file), file.Name)
		if pkg == nil {
			return fmt.Errorf("%s was not installed", file.File)
		}
		installed = append(installed, *pkg)
	}
	sealed, err := manifest.Seal(ctx, prefix, installed)
	m.Packages = append(m.Packages, sealed...)
	return err
}

// AddFiles writes files of the app's own into the environment, as a package of the manifest.
func AddFiles(ctx context.Context, m *manifest.Manifest, prefix, name string, contents map[string][]byte) error {
	pkg := pyenv.Package{Name: name, Manager: manifest.App}
	for _, path := range slices.Sorted(maps.Keys(contents)) {
		if err := stored.WriteBytes(filepath.Join(prefix, path), contents[path]); err != nil {
			return err
		}
		pkg.Files = append(pkg.Files, pyenv.File{Path: path})
	}
	sealed, err := manifest.Seal(ctx, prefix, []pyenv.Package{pkg})
	m.Packages = append(m.Packages, sealed...)
	return err
}

// Finish adds the guard, and leaves the environment its own copy of its lock and manifest.
func Finish(ctx context.Context, m *manifest.Manifest, prefix string) error {
	if m.Guard {
		if err := addGuard(ctx, m, prefix); err != nil {
			return err
		}
	}
	lock, err := stored.Encode(m.Lock)
	if err := errors.Join(err, AddFiles(ctx, m, prefix, "lock", map[string][]byte{manifest.LockCopy: lock})); err != nil {
		return err
	}
	return stored.Write(filepath.Join(prefix, manifest.OwnCopy), m)
}
