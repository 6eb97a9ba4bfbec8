package engine

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"

	"metalready/app/job"
	"metalready/installer/miniforge"
	"metalready/probes/base/plainfile"
	"metalready/probes/base/system"
	"metalready/probes/model/report"
)

// basePlan is the Miniforge that a job will use: one that works, or one to install.
type basePlan struct {
	miniforge.Base
	installer     *miniforge.Installer // nil if it already works
	rebuilds      bool                 // it is ours, and broken
	temporary     bool                 // it is there only while a dry run is planned
	step          string
	leftAlone     []string // why each other installation is not used
	warnings      []string // what becomes of the user's things in one that is rebuilt
	downloadBytes int64
}

const tryingMiniforge = "looking for a Miniforge that works"

// planBase looks at preferred first, then in the usual places.
func (e *Engine) planBase(ctx context.Context, platform, preferred string) (*basePlan, error) {
	bases, err := e.State.Bases()
	if err != nil {
		return nil, err
	}
	candidates := []string{preferred}
	if os.Getenv("METALREADY_OWN_MINIFORGE") != "1" {
		candidates = append(candidates, miniforge.Candidates(e.UserHome)...)
	}
	for _, base := range bases.Made {
		candidates = append(candidates, base.Path)
	}
	defer job.Busy(ctx, tryingMiniforge)()
	plan := &basePlan{}
	for i, prefix := range candidates {
		if !plainfile.Present(prefix) || slices.Contains(candidates[:i], prefix) {
			continue
		}
		base, unusable := e.Tools.Base(ctx, prefix, platform)
		switch {
		case ctx.Err() != nil:
			return nil, context.Cause(ctx)
		case unusable == nil:
			plan.Base, plan.step = base, "Use the Miniforge in "+prefix
			return plan, nil
		case isProblem(unusable, report.NetworkSettings):
			return nil, unusable // the Miniforge is sound, and a new one would fail alike
		case bases.Ours(prefix) != nil:
			plan.rebuilds = true
			err := errors.Join(plan.install(e, platform, prefix), plan.takeStock(ctx))
			plan.step = fmt.Sprintf("Install Miniforge again in %s, keeping its environments, because %v", prefix, unusable)
			return plan, err
		}
		plan.leftAlone = append(plan.leftAlone, fmt.Sprintf("%s is left alone, because %v.", prefix, unusable))
	}
	return plan, plan.install(e, platform, e.placeForBase())
}

func (p *basePlan) install(e *Engine, platform, prefix string) (err error) {
	p.Prefix = prefix
	p.installer = &miniforge.Installer{Release: e.Release, Platform: platform, Micromamba: miniforge.FindMicromamba(), Store: e.Store()}
	p.step, p.downloadBytes, err = p.installer.Describe(prefix)
	return err
}

func (p *basePlan) diskBytes() int64 {
	if p.installer == nil {
		return 0
	}
	return p.installer.Release.DiskBytes
}

// placeForBase gives ~/miniforge3, or else a free place that conda can work in.
func (e *Engine) placeForBase() string {
	if usual := filepath.Join(e.UserHome, "miniforge3"); miniforge.SafeForPrefix(usual) && !plainfile.Present(usual) {
		return usual
	}
	parent := string(e.State)
	if !miniforge.SafeForPrefix(filepath.Join(parent, "miniforge3-99")) {
		parent = e.sharedFolder()
	}
	place := filepath.Join(parent, "miniforge3")
	for n := 2; plainfile.Present(place); n++ {
		place = filepath.Join(parent, "miniforge3-"+strconv.Itoa(n))
	}
	return place
}

// sharedFolder is for users whose own folders have a path that conda cannot work under.
func (e *Engine) sharedFolder() string {
	root := "/var/tmp"
	if e.System == system.Mac {
		root = "/Users/Shared"
	}
	return filepath.Join(root, "metalready-"+strconv.Itoa(os.Getuid()))
}

// claimSharedFolder makes sure that no other user prepared the folder for us.
func claimSharedFolder(path string) error {
	if err := os.Mkdir(path, 0o700); !errors.Is(err, fs.ErrExist) {
		return err
	}
	info, err := os.Lstat(path)
	if err == nil && (!info.IsDir() || int(info.Sys().(*syscall.Stat_t).Uid) != os.Getuid()) {
		return report.NewProblem(report.LocationTaken, "The place for Miniforge belongs to someone else", path,
			"Set METALREADY_HOME to a folder of yours whose path is short and has no space.")
	}
	return err
}

// envsFolder is where a base's named environments go. conda itself turns to ~/.conda/envs
// when the base is read-only.
func (e *Engine) envsFolder(base string) string {
	envs := filepath.Join(base, "envs")
	for _, folder := range []string{envs, base} {
		if err := unix.Access(folder, unix.W_OK); err == nil {
			break
		} else if !errors.Is(err, fs.ErrNotExist) {
			if own := filepath.Join(e.UserHome, ".conda", "envs"); miniforge.SafeForPrefix(own) {
				return own
			}
		}
	}
	return envs
}
