package engine

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"metalready/app/job"
	"metalready/app/state"
	"metalready/installer/exported"
	"metalready/installer/pack"
	"metalready/probes/base/progress"
	"metalready/probes/machine"
	"metalready/probes/model/report"
	"metalready/probes/model/spec"
	"metalready/probes/network"
	"metalready/probes/project"
)

// RebuildOptions says which export to set up. One of Lock and Pack is given.
type RebuildOptions struct {
	SetupOptions
	Lock, Pack string
	DryRun     bool // the plan will not be applied
	Sink       progress.Sink
}

// rebuild is a new environment from someone's export, being planned.
type rebuild struct {
	RebuildOptions
	*revision
	env      *exported.Env
	pack     *pack.Pack // nil for a lock alone
	machine  machine.Machine
	obstacle string // why the machine cannot have the lock's own files, or ""
	cautions []string
	leftOut  []report.Finding
}

// PlanRebuild plans the environment of an exported lock or of a pack: its very files where this
// machine can have them, and otherwise its spec.
func (e *Engine) PlanRebuild(ctx context.Context, options RebuildOptions) (*Change, error) {
	b := &rebuild{RebuildOptions: options}
	if err := b.read(ctx, e); err != nil {
		return nil, err
	}
	choices, obstacle := b.env.Fit(e.Inspect.Stacks, b.machine)
	if b.obstacle = obstacle; obstacle != "" && b.pack != nil {
		return nil, report.NewProblem(report.MachineUnsupported, "This pack does not suit this "+b.machine.Noun(), obstacle,
			"Nothing was installed. Give its maker your diagnostic bundle: `metalready export --pack FILE --for DIR` makes a pack for the machine recorded in it.")
	}
	if own, err := b.settleName(e); err != nil {
		return nil, err
	} else if own != nil {
		change, err := e.planSetupAgain(ctx, &setup{SetupOptions: SetupOptions{NoCheck: b.NoCheck}}, own)
		if err == nil && change.Ask && b.pack != nil { // a repair
			err = b.unloadFirst(e, change)
		}
		return change, err
	}
	if obstacle != "" {
		if _, err := e.Inspect.Stacks.Choose(b.relative(e), b.machine); err != nil {
			return nil, err
		}
		b.leaveOut(func(spec.Request) bool { return false })
		return e.withBase(ctx, b.DryRun, b.Sink, func(ctx context.Context, base *basePlan, sink progress.Sink) (*Change, error) {
			if err := b.begin(e, base); err != nil {
				return nil, err
			}
			b.pip = sync.OnceValues(func() (network.PipSettings, error) { return e.Tools.Pip(ctx, b.base.Base) })
			unagreed, err := b.settleSources(&project.Project{}, b.machine.Platform(), b.env.Spec.Sources, b.IndexChoices)
			if err != nil {
				return nil, err
			} else if len(unagreed) > 0 {
				return askToContact(unagreed, b.IndexChoices, func(ctx context.Context, choices IndexChoices, sink progress.Sink) (*Change, error) {
					options.IndexChoices, options.Sink = choices, sink
					return e.PlanRebuild(ctx, options)
				}), nil
			}
			if err := e.resolving(ctx, sink, func(j *job.Job) error { return b.resolve(ctx, e, j) }); err != nil {
				return nil, err
			}
			return b.propose(ctx, e)
		})
	}
	base, err := &basePlan{step: theirBaseStep}, error(nil)
	if b.From == "" {
		if base, err = e.planBase(ctx, b.env.Platform, ""); err != nil {
			return nil, err
		}
	}
	if err := b.begin(e, base); err != nil {
		return nil, err
	}
	b.keepExactly(e, choices)
	if err := b.decline(b.MyIndexFor); err != nil {
		return nil, err
	}
	b.next.Spec.Sources = b.sources
	return b.propose(ctx, e)
}

func (b *rebuild) path() string { return cmp.Or(b.Pack, b.Lock) }

func (b *rebuild) read(ctx context.Context, e *Engine) (err error) {
	if b.Stack != "" {
		return report.BadRequest("An export has its own framework and versions", "Leave --stack out.")
	}
	if b.machine, err = e.Inspect.MachineFrom(ctx, b.From); err != nil {
		return err
	}
	switch {
	case b.Pack != "" && exported.Looks(b.Pack) && !pack.Looks(b.Pack):
		return report.BadRequest("That is a list of exact versions, and no pack", "Give it to --lock.")
	case b.Pack == "" && pack.Looks(b.Lock):
		return report.BadRequest("That is a pack, and no list of exact versions", "Give it to --pack.")
	case b.Pack == "":
		b.env, err = exported.Read(b.Lock)
	default:
		if b.pack, err = pack.Open(b.Pack); err == nil {
			b.env = b.pack.Env
		}
	}
	if err != nil {
		return err
	}
	if err := b.env.RequireOwnHashes(e.Inspect.Stacks); err != nil {
		return exported.Unusable(b.path(), err)
	}
	return b.completeSpec(e)
}

// settleName gives the environment that this export has already been set up as, if any.
func (b *rebuild) settleName(e *Engine) (*state.Record, error) {
	name := b.Name
	if name == "" {
		if name = b.env.Name; state.CheckName(name) != nil {
			name = b.env.Stack
		}
		if name == b.env.Stack && b.obstacle != "" { // it may get another stack
			name = b.relative(e)
		}
	} else if err := state.CheckName(name); err != nil {
		return nil, err
	}
	if b.From != "" && state.CheckName(name) == nil {
		b.Name = name
		return nil, nil
	}
	records, _ := e.Inspect.State.Records()
	if at := slices.IndexFunc(records, func(r *state.Record) bool { return r.Name == name && !r.Replaced() }); at >= 0 {
		sealed, err := e.Inspect.State.Manifest(records[at])
		if err == nil && slices.EqualFunc(sealed.Lock.Packages(), b.env.Packages(), sameFile) {
			return records[at], nil
		}
	}
	if b.Name != "" && present(e.Inspect.State.RecordPath(name)) {
		return nil, nameTaken(name, "it is MetalReady's environment with other packages")
	}
	b.Name = cmp.Or(b.Name, e.nameFrom(name, ""))
	return nil, nil
}

func (b *rebuild) begin(e *Engine, base *basePlan) error {
	// The check imports the frameworks. The rest was imported where it was added.
	b.revision = &revision{kind: state.Setup, base: base, imports: importNothing, elsewhere: b.From != "", record: e.newRecord(b.Name, base)}
	if b.summary = "Built from " + filepath.Base(b.path()); b.elsewhere {
		return nil
	}
	return e.requireFreeName(b.Name, b.record.Path)
}

func (b *rebuild) propose(ctx context.Context, e *Engine) (*Change, error) {
	lock := b.plan.Lock
	if b.pack != nil { // until it is unloaded, its built wheels would be planned as builds
		b.aim(withoutBuilds(lock))
	}
	change := e.propose(ctx, b.revision, "Set up "+b.Name+" from "+filepath.Base(b.path()), b.Name+" is installed. It has not been checked yet.", !b.NoCheck)
	b.describe(e, change)
	b.aim(lock)
	apply := change.apply
	change.apply = func(ctx context.Context, j *job.Job) (*report.Report, error) {
		plan := change.Report.Plan
		if err := e.requireFreeName(b.Name, b.record.Path); err != nil {
			return nil, err
		}
		findings, err := b.finishLock(ctx, e, j, plan)
		if err != nil {
			return nil, err
		}
		b.heldBack = slices.Concat(b.leftOut, findings)
		return apply(ctx, j)
	}
	if b.pack != nil {
		if err := b.unloadFirst(e, change); err != nil {
			return nil, err
		}
	}
	unloading := change.apply
	change.apply = func(ctx context.Context, j *job.Job) (*report.Report, error) {
		if err := requireRoom(b.record.Path, change.Report.Plan.DiskBytes); err != nil {
			return nil, err
		}
		return unloading(ctx, j)
	}
	if b.elsewhere || b.base.temporary {
		change.Ask, change.apply, change.Report.Env.Path = false, nil, ""
	}
	return change, nil
}

// describe words the plan as that of a new environment.
func (b *rebuild) describe(e *Engine, change *Change) {
	result, plan := change.Report, change.Report.Plan
	result.Env, result.Machine = &report.Env{Name: b.Name, Path: b.record.Path, Stack: b.record.Stack, Managed: true}, &b.machine
	result.Findings = slices.Concat(b.leftOut, result.Findings)
	result.Verdict = report.Judge(nil, result.Findings)
	plan.Moves, plan.InUseBy, plan.Steps = nil, nil, nil
	plan.Why = "This " + b.machine.Noun() + " can have the very files that were exported."
	if b.obstacle != "" {
		plan.Why = "This " + b.machine.Noun() + " cannot have the files that were exported, so it gets the nearest. " + b.obstacle
	}
	plan.Warnings = append(append(plan.Warnings, b.cautions...), "An export chooses code that will run on this machine. Go ahead only if you trust whoever made it.")
	if b.base.step != "" {
		plan.Steps = []string{b.base.step}
	}
	if b.elsewhere && !b.base.temporary {
		plan.Steps = []string{theirBaseStep}
	}
	plan.Steps = append(append(plan.Steps, describeBuilds(e.unbuilt(b.revision))...),
		fmt.Sprintf("Install %d packages at fixed versions, each checked by SHA-256, as the conda environment %s", len(plan.Packages), b.Name))
	b.describeStack(e, plan)
	if plan.Steps = append(plan.Steps, "Register it as a Jupyter kernel"); !b.NoCheck {
		plan.Steps = append(plan.Steps, "Run the check on the "+plan.Device)
	}
}
