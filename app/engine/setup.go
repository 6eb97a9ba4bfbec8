package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/dustin/go-humanize"

	"metalready/app/job"
	"metalready/app/state"
	"metalready/installer/sources"
	"metalready/installer/stack"
	"metalready/probes/base/progress"
	"metalready/probes/base/stored"
	"metalready/probes/machine"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/manifest"
	"metalready/probes/model/report"
	"metalready/probes/workload"
)

// SetupOptions says what to set up. Empty fields take their defaults.
type SetupOptions struct {
	Stack   string // a stack's id or a framework's name
	Name    string
	NoCheck bool
	IndexChoices
	From string // plan for a recorded machine; such a plan cannot be applied
}

// setup is a new environment, planned.
type setup struct {
	SetupOptions
	choice    stack.Choice
	framework *workload.Framework
	lock      *lockfile.Lock
	base      *basePlan
	path      string
	// carried holds the packages of someone else's environment that this one should have too.
	carried []report.Package
}

// PlanSetup plans a new environment. It downloads and changes nothing.
func (e *Engine) PlanSetup(ctx context.Context, options SetupOptions) (*Change, error) {
	m, err := e.Inspect.MachineFrom(ctx, options.From)
	if err != nil {
		return nil, err
	}
	s, err := e.chooseSetup(options, m)
	if err != nil {
		return nil, err
	}
	if options.From != "" {
		return s.change(e, m), nil
	}
	record, err := e.Inspect.OwnRecord(s.Name)
	if problem, known := errors.AsType[*report.Problem](err); err != nil && (!known || problem.ID != report.RecordCorrupt) {
		return nil, err
	}
	if record == nil {
		if err := s.locate(ctx, e); err != nil {
			return nil, err
		}
		record = e.adoptable(s.path, s.base.Prefix)
	}
	if record != nil {
		return e.planSetupAgain(ctx, s, record)
	}
	if err := e.requireFreeName(s.Name, s.path); err != nil {
		return nil, err
	}
	return s.change(e, m), nil
}

func (e *Engine) chooseSetup(options SetupOptions, m machine.Machine) (s *setup, err error) {
	s = &setup{SetupOptions: options}
	if options.Name != "" {
		if err := state.CheckName(options.Name); err != nil {
			return nil, err
		}
	}
	if s.choice, err = e.Inspect.Stacks.Choose(options.Stack, m); err != nil {
		return nil, err
	}
	s.Name = cmp.Or(options.Name, s.choice.ID)
	if s.framework, err = workload.LoadFramework(s.choice.Framework); err != nil {
		return nil, err
	}
	s.lock, err = s.choice.LoadLock()
	return s, err
}

func (s *setup) locate(ctx context.Context, e *Engine) (err error) {
	if s.base, err = e.planBase(ctx, s.lock.Platform, ""); err == nil {
		s.path = filepath.Join(e.envsFolder(s.base.Prefix), s.Name)
	}
	return err
}

func (s *setup) change(e *Engine, m machine.Machine) *Change {
	plan := &report.Plan{
		Title: s.choice.Title, Stack: s.choice.ID, Why: s.choice.Why, Device: s.choice.Device, Experimental: s.choice.Experimental,
		Pins: s.choice.Pins(s.lock), Packages: packagesOf(s.lock), Warnings: stackWarnings(s.choice, s.lock, m),
	}
	if advice := e.Inspect.Stacks.UnlockAdvice(s.choice.Framework, m); advice != "" {
		plan.Warnings = append(plan.Warnings, advice)
	}
	change := &Change{Report: report.Propose(plan, &report.Env{Name: s.Name, Path: s.path, Stack: s.choice.ID, Managed: true}), operation: "setup of " + s.Name}
	change.Report.Machine = &m
	if s.base == nil {
		for _, file := range s.lock.Files() {
			plan.DownloadBytes += file.Size
		}
		plan.Steps = []string{theirBaseStep}
	} else {
		plan.DownloadBytes = s.base.downloadBytes + sources.MissingBytes(e.Inspect.Store(), s.lock.Files())
		plan.DiskBytes = s.base.diskBytes()
		plan.Warnings = append(plan.Warnings, s.base.warnings...)
		plan.Steps, change.Report.Notes = []string{s.base.step}, s.base.leftAlone
		change.Stages = append(s.base.stages(), progress.StageDownload, progress.StageInstall, progress.StageVerify)
		change.Ask, change.apply = true, func(ctx context.Context, j *job.Job) (*report.Report, error) {
			return e.setUp(ctx, j, s, plan.DiskBytes)
		}
	}
	plan.DiskBytes += plan.DownloadBytes + s.choice.DiskMB*1e6
	plan.Steps = append(plan.Steps, fmt.Sprintf("Install %d packages at tested versions, each checked by SHA-256, as the conda environment %s", len(plan.Packages), s.Name))
	if s.choice.Guard {
		plan.Steps = append(plan.Steps, s.framework.Guard.Step)
	}
	plan.Steps = append(plan.Steps, "Register it as a Jupyter kernel")
	if !s.NoCheck {
		plan.Steps = append(plan.Steps, "Train ResNet50 for a few steps on the "+s.choice.Device+", and compare its numbers with a reference")
		change.Stages = append(change.Stages, progress.StageCheck)
	}
	if s.base != nil {
		if err := requireRoom(s.path, plan.DiskBytes); err != nil {
			plan.Warnings = append(plan.Warnings, err.Error()+".")
		}
	}
	return change
}

func (e *Engine) setUp(ctx context.Context, j *job.Job, s *setup, diskBytes int64) (*report.Report, error) {
	if err := e.requireFreeName(s.Name, s.path); err != nil {
		return nil, err
	}
	if err := requireRoom(s.path, diskBytes); err != nil {
		return nil, err
	}
	r := &revision{kind: state.Setup, summary: "Set up " + s.choice.ID, base: s.base, next: e.manifestOf(s.choice, s.framework, s.lock)}
	r.record = e.newRecord(s.Name, s.base)
	r.record.Path, r.record.Stack = s.path, s.choice.ID
	if r.aim(s.lock); len(s.carried) > 0 {
		if err := e.carry(ctx, j, r, s.carried); err != nil {
			return nil, err
		}
	}
	record, err := e.commit(ctx, j, r)
	if findings, ok := errors.AsType[unverified](err); ok {
		return nil, &report.Problem{Finding: findings[0]}
	} else if err != nil {
		return nil, err
	}
	return e.conclude(ctx, j, record, ending{summary: record.Name + " is installed. It has not been checked yet.", check: !s.NoCheck, notes: r.notes, findings: r.conflicts})
}

// manifestOf begins the manifest of a bare stack.
func (e *Engine) manifestOf(choice stack.Choice, framework *workload.Framework, lock *lockfile.Lock) manifest.Manifest {
	m := manifest.Manifest{Header: stored.Current(), Framework: framework.ID, Device: choice.Device, Guard: choice.Guard, Spec: new(e.Inspect.Stacks.SpecOf(lock, framework))}
	m.Variables = framework.VariablesFor(choice.ID, choice.Device)
	if m.Guard {
		m.GuardEdition = framework.Guard.Edition
	}
	return m
}

func stackWarnings(choice stack.Choice, lock *lockfile.Lock, m machine.Machine) []string {
	var warnings []string
	if choice.Device == report.CPU {
		warnings = append(warnings, "CPU only: this environment will not use a GPU.")
	} else if machine.Is(m.Virtual) {
		warnings = append(warnings, "A virtual machine's GPU is not dependable, so the check may fail.")
	}
	if choice.Experimental {
		warnings = append(warnings, "Experimental: few people have reported on these versions, and their makers no longer update them.")
	}
	if m.OS == machine.MacOS && m.OSVersion == "" {
		warnings = append(warnings, "The macOS version is unknown. These versions need "+lock.MinOS+" or later.")
	}
	return warnings
}

func requireRoom(path string, bytes int64) error {
	if free, known := machine.FreeDisk(path); known && free < bytes {
		return job.DiskFull(fmt.Sprintf("this needs %s, and %s is free", humanize.Bytes(uint64(bytes)), humanize.Bytes(uint64(free))))
	}
	return nil
}
