package build

import (
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"metalready/installer/sources"
	"metalready/installer/wheels"
	"metalready/probes/base/progress"
	"metalready/probes/model/lockfile"
)

// patience is how long wheels may still take to arrive once there is a Python for them. Those that
// come by then are unpacked from the disk, where uv can use every core on one wheel.
const patience = time.Second

// Create fetches and installs a whole lock. Conda's packages are linked while the wheels,
// which are ten times their size, are still downloaded or copied from donors.
func (b Builder) Create(ctx context.Context, lock *lockfile.Lock, prefix, scratch string) error {
	meter := sources.NewMeter(b.Store, lock.Files(), b.Sink)
	group, all := errgroup.WithContext(ctx)
	linked := make(chan struct{})
	group.Go(func() error {
		if err := b.Sources.Fetch(all, b.Store, lock.Conda, meter); err != nil {
			return err
		}
		if err := b.LinkConda(all, lock, prefix, scratch); err != nil {
			return err
		}
		close(linked)
		return nil
	})
	var left []lockfile.File
	group.Go(func() (err error) {
		if left, err = b.borrow(all, lock, lock.Wheels, prefix, prefix); err != nil {
			return err
		}
		arriving := arrival{Builder: b, lock: lock, prefix: prefix, scratch: scratch, meter: meter, linked: linked}
		left, err = arriving.fetchAndInstall(all, left)
		return err
	})
	if err := group.Wait(); err != nil {
		return err
	}
	b.Sink(progress.Stage{ID: progress.StageInstall, Title: "Install the packages"})
	return b.unpackWheels(ctx, lock, left, prefix, prefix, scratch)
}

// arrival is the download of a new environment's wheels.
type arrival struct {
	Builder
	lock            *lockfile.Lock
	prefix, scratch string
	meter           *sources.Meter
	linked          chan struct{} // closed once the environment has its Python
}

// fetchAndInstall brings the lock's wheels into the store. On a slow link it installs the wanted
// ones meanwhile. It gives those that are still to be installed.
func (a arrival) fetchAndInstall(ctx context.Context, wanted []lockfile.File) (left []lockfile.File, err error) {
	// The store gets the copied ones too, for a repair without a network.
	needed := slices.DeleteFunc(slices.Clone(a.lock.Wheels), func(file lockfile.File) bool {
		return a.Store.Has(file.SHA256, file.Size) && !slices.Contains(wanted, file)
	})
	group, ctx := errgroup.WithContext(ctx)
	fetched := make(chan struct{})
	group.Go(func() error {
		defer close(fetched)
		return a.Sources.Fetch(ctx, a.Store, needed, a.meter)
	})
	left = wanted
	group.Go(func() error {
		tool := a.lock.UV
		if tool == nil || len(wanted) == 0 && a.Store.Has(tool.SHA256, tool.Size) {
			return nil
		}
		if err := a.Sources.Fetch(ctx, a.Store, []lockfile.File{*tool}, a.meter); err != nil {
			return err
		}
		uv, err := wheels.Unpack(a.Run, a.Store, *tool, a.scratch)
		if err == nil && a.isSlow(ctx, fetched) && a.installArriving(ctx, uv, wanted) {
			left = nil
		}
		return err
	})
	err = group.Wait()
	return left, err
}

func (a arrival) isSlow(ctx context.Context, fetched chan struct{}) bool {
	select {
	case <-a.linked:
	case <-fetched:
		return false
	case <-ctx.Done():
		return false
	}
	select {
	case <-time.After(patience):
		return true
	case <-fetched:
		return false
	}
}

// installArriving reports whether it has installed the wheels. A download that starts over spoils it, and only costs time.
func (a arrival) installArriving(ctx context.Context, uv wheels.UV, wanted []lockfile.File) bool {
	if len(wanted) == 0 || slices.ContainsFunc(wanted, func(file lockfile.File) bool { return file.Size == 0 }) {
		return false
	}
	if err := uv.InstallArriving(ctx, a.Store, wanted, a.prefix); err != nil {
		a.Sink.Logf("The wheels will be unpacked once they are all here")
		return false
	}
	return true
}
