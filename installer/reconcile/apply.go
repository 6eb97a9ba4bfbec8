package reconcile

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"metalready/installer/tree"
	"metalready/installer/txn"
	"metalready/probes/base/progress"
	"metalready/probes/drift"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/manifest"
	"metalready/probes/model/report"
	"metalready/probes/model/spec"
	"metalready/probes/pyenv"
)

// Linker installs stored files. build.Builder is the real one.
type Linker interface {
	Fetch(ctx context.Context, files []lockfile.File) error
	Create(ctx context.Context, lock *lockfile.Lock, prefix, scratch string) error
	LinkConda(ctx context.Context, lock *lockfile.Lock, prefix, scratch string) error
	StandAlone(ctx context.Context, lock *lockfile.Lock, scratch string) (bool, error)
	InstallWheels(ctx context.Context, lock *lockfile.Lock, files []lockfile.File, prefix, into, scratch string) error
}

// Site is where a plan is applied.
type Site struct {
	Linker Linker
	Sink   progress.Sink
	Txn    *txn.Txn // at the environment's path, and in place unless the plan is fresh
	Base   string   // its Miniforge
	Before *manifest.Manifest
}

// Apply carries a plan out, and fills in the packages of next, the new state's manifest.
// What is new is installed in a folder of its own, and only then swapped in.
func (s Site) Apply(ctx context.Context, plan Plan, next *manifest.Manifest) error {
	stage, err := s.install(ctx, &plan)
	if err != nil {
		return err
	}
	var sweeping sync.WaitGroup
	if plan.Fresh { // before the seal, since dropping a hard link touches the file that stays
		sweeping.Go(func() { _ = tree.Remove(s.Txn.Scratch()) }) // the commit sweeps again
	}
	staged := pyenv.Read(stage)
	sweeping.Wait()
	installed, err := seal(ctx, staged, plan.Install)
	if err != nil {
		return err
	}
	if err := requireNoOverwrite(next.Spec, plan.Keep, installed); err != nil {
		return err
	}
	next.Lock, next.Packages = plan.Lock, slices.Concat(plan.Keep, installed)
	own, err := s.writeOwnFiles(ctx, plan, next, staged)
	if err != nil || plan.Fresh {
		return err
	}
	patch := txn.Patch{From: stage, In: own.in, Out: slices.Concat(plan.Clear, own.out)}
	for _, pkg := range installed {
		patch.In = append(patch.In, pkg.Paths()...)
	}
	for _, pkg := range plan.Remove {
		patch.Out = append(append(patch.Out, pkg.Metadata), pkg.Paths()...)
	}
	for _, pkg := range slices.Concat(plan.Remove, installed) {
		patch.Packages = append(patch.Packages, pkg.Manager+"/"+pkg.Name)
	}
	if plan.DropBytecode {
		patch.Out = append(patch.Out, drift.Bytecode(s.Txn.Target)...)
	}
	patch.Out = append(patch.Out, drift.BytecodeOf(s.Txn.Target, slices.Concat(patch.Out, patch.In))...)
	return s.Txn.Swap(patch)
}

// install gives the folder that holds what is new.
func (s Site) install(ctx context.Context, plan *Plan) (stage string, err error) {
	prefix, scratch := s.Txn.Target, s.Txn.Scratch()
	if len(plan.Archives()) > 0 {
		s.Sink(progress.Stage{ID: progress.StageDownload, Title: "Download and check the packages"})
	}
	if plan.Fresh {
		return prefix, s.Linker.Create(ctx, plan.Lock, prefix, scratch)
	}
	if plan.onlyNewConda, err = s.canLinkOnlyTheNew(ctx, *plan); err != nil {
		return "", err
	}
	if err := s.Linker.Fetch(ctx, plan.Archives()); err != nil {
		return "", err
	}
	s.Sink(progress.Stage{ID: progress.StageInstall, Title: "Install the packages"})
	if len(plan.linked().Conda) == 0 {
		stage = filepath.Join(scratch, "stage")
		return stage, s.Linker.InstallWheels(ctx, plan.Lock, plan.wheels(), prefix, stage, scratch)
	}
	return s.Txn.Borrow(func() error {
		if err := s.Linker.LinkConda(ctx, plan.linked(), prefix, scratch); err != nil {
			return err
		}
		return s.Linker.InstallWheels(ctx, plan.Lock, plan.wheels(), prefix, prefix, scratch)
	})
}

// canLinkOnlyTheNew reports whether conda's other packages play no part in a plan. They do where
// a script runs or once ran, since that needs them or lists them, and where wheels need their Python.
func (s Site) canLinkOnlyTheNew(ctx context.Context, plan Plan) (bool, error) {
	if !plan.Relinks() || len(plan.wheels()) > 0 || s.Before.Find(manifest.App, generatedPackage) != nil {
		return false, nil
	}
	plan.onlyNewConda = true
	few := plan.linked()
	if len(few.Conda) == 0 {
		return true, nil
	}
	if err := s.Linker.Fetch(ctx, few.Conda); err != nil {
		return false, err
	}
	return s.Linker.StandAlone(ctx, few, s.Txn.Scratch())
}

// seal describes the packages that were just installed, after making sure that each is there.
func seal(ctx context.Context, staged *pyenv.Env, files []lockfile.File) ([]pyenv.Package, error) {
	var installed []pyenv.Package
	for _, file := range files {
		pkg := (&pyenv.Env{Packages: staged.Owners()}).Find(file.Manager(), file.Name)
		if pkg == nil {
			return nil, fmt.Errorf("%s was not installed", file.File)
		}
		installed = append(installed, *pkg)
	}
	return manifest.Seal(ctx, staged.Prefix, installed)
}

// requireNoOverwrite refuses a new package that ships the files of one of the stack's, as a
// second distribution of TensorFlow does. Its metadata does not say so.
func requireNoOverwrite(wanted *spec.Spec, kept, installed []pyenv.Package) error {
	stack := slices.DeleteFunc(slices.Clone(kept), func(pkg pyenv.Package) bool {
		_, protected := wanted.Limit(pkg.Name)
		return !protected && !slices.ContainsFunc(wanted.Stack, func(r spec.Request) bool { return r.Name == pkg.Name })
	})
	if pkg, path := drift.Overwrites(installed, stack); path != "" {
		return report.NewProblem(report.WouldMoveAPin, pkg.String()+" would overwrite files of the framework or its packages, so nothing was changed", path, "Use another environment for it.")
	}
	return nil
}
