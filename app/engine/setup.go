package engine

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"

	"github.com/dustin/go-humanize"

	"metalready/app/job"
	"metalready/app/state"
	"metalready/installer/stack"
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
	From   string // plan for a recorded machine; such a plan cannot be applied
	DryRun bool   // the plan will not be applied
}

// PlanSetup plans a new environment of a bare stack. It downloads and changes nothing.
func (e *Engine) PlanSetup(ctx context.Context, options SetupOptions) (*Change, error) {
	goal, err := e.goalOfStack(ctx, options)
	if err != nil {
		return nil, err
	}
	if goal.Elsewhere {
		return e.plan(ctx, goal)
	}
	record, err := e.OwnRecord(goal.Name)
	if err != nil && !isProblem(err, report.RecordCorrupt) {
		return nil, err
	}
	if record == nil {
		if goal.Base, err = e.planBase(ctx, goal.Lock.Platform, ""); err != nil {
			return nil, err
		}
		record = e.adoptable(filepath.Join(e.envsFolder(goal.Base.Prefix), goal.Name), goal.Base.Prefix)
	}
	switch {
	case record == nil:
		return e.plan(ctx, goal)
	case options.Stack != "" && options.Stack != record.Stack && record.Stack != goal.Lock.Stack:
		return nil, nameTaken(goal.Name, "it is MetalReady's environment for "+record.Stack)
	}
	return e.planSetupAgain(ctx, record, options.NoCheck, nil)
}

// newGoal starts the goal of a new environment, on this machine or a recorded one.
func (e *Engine) newGoal(ctx context.Context, options SetupOptions) (goal Goal, err error) {
	if options.Name != "" {
		if err := state.CheckName(options.Name); err != nil {
			return goal, err
		}
	}
	goal = Goal{Kind: state.Setup, Name: options.Name, Elsewhere: options.From != "", DryRun: options.DryRun, Indexes: options.IndexChoices}
	goal.Machine, err = e.MachineFrom(ctx, options.From)
	return goal, err
}

func notCheckedYet(name string) string { return name + " is installed. It has not been checked yet." }

func (e *Engine) goalOfStack(ctx context.Context, options SetupOptions) (Goal, error) {
	goal, err := e.newGoal(ctx, options)
	if err != nil {
		return goal, err
	}
	choice, err := e.Stacks.Choose(options.Stack, goal.Machine)
	if err != nil {
		return goal, err
	}
	if goal.Lock, err = choice.LoadLock(); err != nil {
		return goal, err
	}
	if goal.Elsewhere {
		goal.Base = &basePlan{}
	}
	goal.Name, goal.Stacks = cmp.Or(goal.Name, choice.ID), []stack.Choice{choice}
	goal.Words = Words{
		Title: choice.Title, Why: choice.Why, Versions: "at tested versions", History: "Set up " + choice.ID, Done: notCheckedYet(goal.Name),
		Check: unlessSkipped(options.NoCheck, "Train ResNet50 for a few steps on the "+choice.Device+", and compare its numbers with a reference"),
	}
	if advice := e.Stacks.UnlockAdvice(choice.Framework, goal.Machine); advice != "" {
		goal.Warnings = []string{advice}
	}
	goal.Manifest, err = e.manifestOf(goal.Stacks, goal.Lock)
	return goal, err
}

// manifestOf begins the manifest of some stacks, the main one first, with the main one's spec.
func (e *Engine) manifestOf(stacks []stack.Choice, lock *lockfile.Lock) (manifest.Manifest, error) {
	main := stacks[0]
	framework, err := workload.LoadFramework(main.Framework)
	if err != nil {
		return manifest.Manifest{}, err
	}
	m := manifest.Manifest{Header: stored.Current(), Framework: framework.ID, Device: main.Device, Guard: main.Guard}
	m.Spec, m.Variables = new(e.Stacks.SpecOf(lock, framework)), framework.VariablesFor(main.ID, main.Device)
	if m.Guard {
		m.GuardEdition = framework.Guard.Edition
	}
	for _, other := range stacks[1:] {
		if framework, err = workload.LoadFramework(other.Framework); err != nil {
			return m, err
		}
		m.Also = append(m.Also, manifest.Companion{Framework: framework.Beneath(other.ID).ID, Device: other.Device})
	}
	return m, nil
}

func requireRoom(path string, bytes int64) error {
	if free, known := machine.FreeDisk(path); known && free < bytes {
		return job.DiskFull(fmt.Sprintf("this needs %s, and %s is free", humanize.Bytes(uint64(bytes)), humanize.Bytes(uint64(free))))
	}
	return nil
}
