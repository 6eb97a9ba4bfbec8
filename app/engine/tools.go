package engine

import (
	"archive/zip"
	"context"
	"os"
	"time"

	"metalready/app/home"
	"metalready/app/inspect"
	"metalready/app/job"
	"metalready/app/state"
	"metalready/installer/build"
	"metalready/installer/conda"
	"metalready/installer/miniforge"
	"metalready/installer/reconcile"
	"metalready/installer/resolve"
	"metalready/installer/sources"
	"metalready/installer/wheels"
	"metalready/probes/base/child"
	"metalready/probes/base/transient"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/manifest"
	"metalready/probes/model/report"
	"metalready/probes/model/spec"
	"metalready/probes/network"
	"metalready/probes/proof"
	"metalready/probes/pycode"
	"metalready/probes/pyenv"
	"metalready/probes/workload"
)

// Tools are the parts of a change that run other programs. Tests put quick ones in their place.
type Tools struct {
	// Base gives the Miniforge at a prefix, or why it cannot be used.
	Base func(ctx context.Context, prefix, platform string) (miniforge.Base, error)
	// InstallBase fills prefix with a new one.
	InstallBase func(ctx context.Context, j *job.Job, installer *miniforge.Installer, prefix, scratch string) error
	// Pip asks a Miniforge's pip where packages are.
	Pip      func(context.Context, miniforge.Base) (network.PipSettings, error)
	Resolver func(context.Context, *job.Job, Supply) Resolver
	Linker   func(context.Context, *job.Job, Supply) Linker
	Verifier func(*job.Job) Verifier
}

// Supply is where a change gets its files from.
type Supply struct {
	Base    miniforge.Base
	Pip     func() (network.PipSettings, error) // nil if pip has not been asked yet
	Project sources.Project
	// Reuses lets files be copied from where they are unpacked already. It needs the turn.
	Reuses bool
	// Elsewhere says that the change is for another machine, and is only planned.
	Elsewhere bool
	// Afresh says that the user asks for newer releases, so that no kept page of an index will do.
	Afresh bool
}

func (e *Engine) sourcesOf(ctx context.Context, run child.Runner, s Supply) *sources.Sources {
	from := sources.New(ctx, run, s.Base.Tool, s.Base.Python())
	from.PipMemory = e.Store().PipMemory()
	if s.Pip != nil {
		from.Pip = s.Pip
	}
	from.Use(s.Project)
	return from
}

// Resolver turns a spec into a lock.
type Resolver interface {
	Resolve(context.Context, resolve.Input) (*resolve.Result, error)
	Releases(ctx context.Context, names []string) (map[string][]sources.Release, error)
	LookInto(ctx context.Context, name, version string, target sources.Target) (*zip.Reader, error)
}

// Linker builds and installs files.
type Linker interface {
	reconcile.Linker
	Builder
	Notes() []string // for the user, once it has been used
}

// Builder makes a wheel from source, and stores it.
type Builder interface {
	BuildWheel(ctx context.Context, lock *lockfile.Lock, request spec.Request, python string) (lockfile.File, error)
}

// Verifier runs an environment.
type Verifier interface {
	// Try runs Python code. Its failure is a *child.Error.
	Try(ctx context.Context, prefix, code string) error
	// ImportFramework gives the reasons why it cannot be imported, if any.
	ImportFramework(ctx context.Context, prefix string, sealed *manifest.Manifest) ([]report.Finding, error)
	TryNames(ctx context.Context, prefix string, names []pycode.Taken, readOnly bool) ([]proof.Outcome, error)
	// Check takes the proof of the environment's project, if that has just been made.
	Check(ctx context.Context, record *state.Record, made *proof.Proof) (*report.Report, error)
}

func (e *Engine) realTools() Tools {
	return Tools{
		Base: func(ctx context.Context, prefix, platform string) (miniforge.Base, error) {
			return miniforge.InspectIfChanged(ctx, e.Runner(), e.Store().Memo(), prefix, platform)
		},
		InstallBase: func(ctx context.Context, j *job.Job, installer *miniforge.Installer, prefix, scratch string) error {
			return installer.Install(ctx, j.Run, prefix, scratch, j.Sink)
		},
		Pip: func(ctx context.Context, base miniforge.Base) (network.PipSettings, error) {
			return e.sourcesOf(ctx, e.Runner(), Supply{Base: base}).Pip()
		},
		Resolver: func(ctx context.Context, j *job.Job, s Supply) Resolver {
			resolver := resolve.Resolver{Run: j.Run, Base: s.Base, Store: e.Store(), Sources: e.sourcesOf(ctx, j.Run, s), Sink: j.Sink, OSVersion: e.Machine().OSVersion}
			resolver.Sources.Memo, resolver.Solved = e.Store().Memo(), &conda.Memory{Memo: e.Store().Memo()}
			if s.Afresh {
				resolver.Sources.Revalidate()
			}
			if s.Elsewhere {
				resolver.OSVersion, resolver.UV = "", e.Stacks.UVFor(e.Machine().Platform())
			} else {
				resolver.HasCompiler = func(ctx context.Context) bool { return wheels.HasCompiler(ctx, e.System, e.Runner().Output) }
			}
			return resolve.Faithful{Resolver: resolver}
		},
		Linker: func(ctx context.Context, j *job.Job, s Supply) Linker {
			builder := build.Builder{Run: j.Run, Base: s.Base, Store: e.Store(), Sources: e.sourcesOf(ctx, j.Run, s), Sink: j.Sink}
			if s.Reuses {
				builder.Donors, builder.Unpacked = e.donors, conda.Unpacked(e.Store().CondaPackages())
			}
			return builder
		},
		Verifier: func(j *job.Job) Verifier { return realVerifier{e, j} },
	}
}

// realVerifier leaves no bytecode before a change is committed, so that taking it back is exact.
type realVerifier struct {
	engine *Engine
	job    *job.Job
}

func (v realVerifier) Try(ctx context.Context, prefix, code string) error {
	dir, err := transient.Folder("", "import")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	return v.job.Run.Run(ctx, child.Command{
		Path: pyenv.Interpreter(prefix), Args: []string{"-I", "-B", "-X", "faulthandler", "-c", code}, Dir: dir, Timeout: 10 * time.Minute,
		Env: []string{"PATH=" + prefix + "/bin:" + child.SystemPath, "PYTHONDONTWRITEBYTECODE=1"},
	})
}

func (v realVerifier) ImportFramework(ctx context.Context, prefix string, sealed *manifest.Manifest) ([]report.Finding, error) {
	subjects, err := inspect.SubjectsOf(sealed, workload.Subject{Run: v.job.Run, Prefix: prefix, ReadOnly: true, NoUserSite: true, Sink: v.job.Sink})
	if err != nil {
		return nil, err
	}
	var findings []report.Finding
	for _, subject := range subjects {
		result, err := subject.Import(ctx)
		if err != nil {
			return nil, err
		}
		findings = append(findings, inspect.Explained(result)...)
	}
	return findings, nil
}

func (v realVerifier) TryNames(ctx context.Context, prefix string, names []pycode.Taken, readOnly bool) ([]proof.Outcome, error) {
	return proof.Python{Run: v.job.Run, Prefix: prefix, ReadOnly: readOnly}.Try(ctx, names)
}

func (v realVerifier) Check(ctx context.Context, record *state.Record, made *proof.Proof) (*report.Report, error) {
	return v.engine.checkIn(ctx, v.job, home.Target{Path: record.Path, Record: record}, inspect.CheckOptions{AfterChange: true, Proof: made})
}
