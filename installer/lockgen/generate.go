// Package lockgen generates the locks from the real registries, and proves them complete.
package lockgen

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"metalready/installer/conda"
	"metalready/installer/sources"
	"metalready/installer/store"
	"metalready/installer/wheels"
	"metalready/probes/base/child"
	"metalready/probes/base/progress"
	"metalready/probes/base/stored"
	"metalready/probes/model/lockfile"
	"metalready/probes/network"
	"metalready/probes/pyenv"
)

// uvPin is the uv that every lock carries.
const uvPin = "uv==0.13.15"

// Tools are the programs and folders that generating and verifying need.
type Tools struct {
	Run        child.Runner
	Micromamba string
	UV         string
	Python     string // with pip
	Store      store.Store
	Sources    *sources.Sources
}

// Spec is the top-level pins of one lock.
type Spec struct {
	Name            string // of the lock's file
	Stack, Platform string
	MinOS, MinGlibc string
	Conda, PyPI     []string
	DiskBytes       int64
}

// Generate resolves a spec into a lock.
func (t Tools) Generate(ctx context.Context, spec Spec) (*lockfile.Lock, error) {
	scratch, err := os.MkdirTemp("", "lockgen")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	lock := &lockfile.Lock{Header: stored.Header{Format: lockfile.Format}, Stack: spec.Stack, Platform: spec.Platform, MinOS: spec.MinOS, MinGlibc: spec.MinGlibc}
	if lock.Conda, err = t.solveConda(ctx, spec, scratch); err != nil || len(spec.PyPI) == 0 {
		return lock, err
	}
	// Python packages that conda supplies must suit the wheels, and not be installed twice.
	prefix := filepath.Join(scratch, "env")
	if err := t.linkConda(ctx, lock, prefix, scratch); err != nil {
		return nil, err
	}
	settings, err := t.Sources.Pip()
	if err != nil {
		return nil, err
	}
	settings.FindLinks = nil // this machine's own wheels are nobody else's
	uv := wheels.UV{Run: t.Run, Path: t.UV, Scratch: scratch}
	held := pyenv.Read(prefix).Distributions()
	isHeld := func(name, _ string) bool { return held[name] != "" }
	request := wheels.Request{Target: lock, Requirements: spec.PyPI, Known: isHeld, Settings: settings, Python: t.Python}
	for name, version := range held {
		request.Constraints = append(request.Constraints, name+"=="+version)
	}
	if lock.Wheels, err = uv.Resolve(ctx, request); err != nil {
		return nil, err
	}
	lock.Wheels = slices.DeleteFunc(lock.Wheels, func(f lockfile.File) bool { return isHeld(f.Name, f.Version) })
	request.Requirements = []string{uvPin}
	tool, err := uv.Resolve(ctx, request)
	if err != nil {
		return nil, err
	}
	lock.UV = &tool[0]
	return lock, lock.Validate()
}

func (t Tools) solveConda(ctx context.Context, spec Spec, scratch string) ([]lockfile.File, error) {
	args := []string{
		"create", "--dry-run", "--json", "--prefix", filepath.Join(scratch, "solve"), "--platform", spec.Platform,
		"--override-channels", "--channel", network.Channel,
	}
	// The oldest machine that the lock is for, whatever this one is.
	env := []string{"CONDA_OVERRIDE_OSX=" + spec.MinOS, "CONDA_OVERRIDE_CUDA="}
	if spec.MinOS == "" {
		env = []string{"CONDA_OVERRIDE_GLIBC=2.28", "CONDA_OVERRIDE_CUDA=", "CONDA_OVERRIDE_ARCHSPEC=x86_64"}
	}
	out, err := t.Run.Output(ctx, child.Command{Path: t.Micromamba, Args: append(args, spec.Conda...), Dir: scratch, Env: env, Timeout: 10 * time.Minute})
	if err != nil {
		return nil, fmt.Errorf("%w\n%s", err, out)
	}
	var solution struct {
		Actions struct {
			Link []struct {
				lockfile.File
				FileName string `json:"fn"`
			}
		}
	}
	if err := json.Unmarshal(out, &solution); err != nil {
		return nil, err
	}
	var files []lockfile.File // in the solver's order, which is the order of linking
	for _, record := range solution.Actions.Link {
		record.File.File = record.FileName
		files = append(files, record.File)
	}
	if !slices.ContainsFunc(files, func(f lockfile.File) bool { return f.Name == "python" }) {
		return nil, fmt.Errorf("no Python in the solution of %s", strings.Join(spec.Conda, " "))
	}
	return files, nil
}

func (t Tools) fetch(ctx context.Context, files []lockfile.File) error {
	return t.Sources.Fetch(ctx, t.Store, files, sources.NewMeter(t.Store, files, progress.Discard))
}

func (t Tools) linkConda(ctx context.Context, lock *lockfile.Lock, prefix, scratch string) error {
	if err := t.fetch(ctx, lock.Conda); err != nil {
		return err
	}
	linker := conda.Linker{Run: t.Run, Tool: t.Micromamba, Platform: lock.Platform, Channel: network.Channel}
	return linker.Link(ctx, t.Store, lock.Conda, prefix, scratch)
}
