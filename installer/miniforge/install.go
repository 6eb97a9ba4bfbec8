package miniforge

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"metalready/installer/conda"
	"metalready/installer/sources"
	"metalready/installer/stack"
	"metalready/installer/store"
	"metalready/probes/base/child"
	"metalready/probes/base/progress"
	"metalready/probes/model/lockfile"
	"metalready/probes/network"
)

// Installer makes a new base: with micromamba if it is set or a pack has brought one, else by
// the official installer.
type Installer struct {
	Release    Release
	Platform   string
	Micromamba string
	Store      store.Store
}

// FindMicromamba gives the micromamba on PATH, or "".
func FindMicromamba() string {
	path, err := exec.LookPath("micromamba")
	if err != nil {
		return ""
	}
	return path
}

// Describe words the way that will be taken, and estimates its download.
func (i Installer) Describe(prefix string) (step string, downloadBytes int64, err error) {
	if i.Micromamba != "" {
		lock, err := stack.LoadLock(LockName(i.Platform))
		if err != nil {
			return "", 0, err
		}
		return "Build Miniforge in " + prefix + ", using your micromamba", sources.MissingBytes(i.Store, lock.Conda), nil
	}
	if i.hasParts() {
		return "Build Miniforge in " + prefix + ", from the files that are already here", 0, nil
	}
	if !i.Store.Has(i.Release.SHA256[i.Platform], 0) {
		downloadBytes = i.Release.AboutBytes
	}
	return fmt.Sprintf("Install Miniforge %s in %s", i.Release.Release, prefix), downloadBytes, nil
}

// Install fills prefix, a folder that exists.
func (i Installer) Install(ctx context.Context, run child.Runner, prefix, scratch string, sink progress.Sink) error {
	if i.Micromamba == "" {
		if !i.hasParts() {
			return i.runOfficial(ctx, run, prefix, scratch, sink)
		}
		i.Micromamba = filepath.Join(scratch, "micromamba")
		if err := i.unpackMicromamba(); err != nil {
			return err
		}
	}
	lock, err := stack.LoadLock(LockName(i.Platform))
	if err != nil {
		return err
	}
	return i.link(ctx, run, lock, prefix, scratch, sink)
}

func (i Installer) link(ctx context.Context, run child.Runner, lock *lockfile.Lock, prefix, scratch string, sink progress.Sink) error {
	from := sources.New(ctx, run, i.Micromamba, "")
	if err := from.Fetch(ctx, i.Store, lock.Conda, sources.NewMeter(i.Store, lock.Conda, sink)); err != nil {
		return err
	}
	linker := conda.Linker{Run: run, Tool: i.Micromamba, Platform: i.Platform, Channel: from.ChannelAddress()}
	if err := linker.Link(ctx, i.Store, lock.Conda, prefix, scratch); err != nil {
		return err
	}
	history := conda.Revision(prefix, prefix, nil, lock.Conda, []string{"python", "pip", "conda", "mamba"})
	if err := os.WriteFile(filepath.Join(prefix, "conda-meta", "history"), history, 0o644); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(prefix, ".condarc"), []byte("channels:\n  - "+network.Channel+"\n"), 0o644)
}

func (i Installer) runOfficial(ctx context.Context, run child.Runner, prefix, scratch string, sink progress.Sink) error {
	name := i.Release.Installer[i.Platform]
	item := store.Direct(run, name, i.Release.URL+"/"+i.Release.Release+"/"+name, i.Release.SHA256[i.Platform], 0)
	sink.Logf("Fetching %s", name)
	err := i.Store.Ensure(ctx, item, func(size int64) { sink(progress.Transfer{Done: size, Total: max(size, i.Release.AboutBytes)}) })
	if err != nil {
		return err
	}
	script, err := i.Store.LinkInto(scratch, name, item.SHA256) // it insists on a name that ends in .sh
	if err != nil {
		return err
	}
	// -b edits no shell file, -f accepts our empty folder, and an empty home keeps the
	// user's conda settings out.
	return run.Run(ctx, child.Command{
		Path: "/bin/bash", Args: []string{script, "-b", "-f", "-p", prefix}, Dir: scratch, Timeout: 30 * time.Minute,
		Env: append(network.WithoutCondarc(scratch), "TMPDIR="+scratch),
	})
}
