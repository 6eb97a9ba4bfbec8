package engine

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"metalready/app/state"
	"metalready/installer/exported"
	"metalready/installer/pack"
	"metalready/installer/stack"
	"metalready/probes/base/address"
	"metalready/probes/base/plainfile"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/report"
	"metalready/probes/model/spec"
	"metalready/probes/pep508"
	"metalready/probes/pyenv"
)

// RebuildOptions says which export to set up. One of Lock and Pack is given.
type RebuildOptions struct {
	SetupOptions
	Lock, Pack string
}

func (o RebuildOptions) path() string { return cmp.Or(o.Pack, o.Lock) }

// PlanRebuild plans the environment of an exported lock or of a pack: its very files where this
// machine can have them, and otherwise its spec.
func (e *Engine) PlanRebuild(ctx context.Context, options RebuildOptions) (*Change, error) {
	if options.Stack != "" {
		return nil, report.BadRequest("An export has its own framework and versions", "Leave --stack out.")
	}
	goal, err := e.newGoal(ctx, options.SetupOptions)
	if err != nil {
		return nil, err
	}
	if err := e.readExport(&goal, options); err != nil {
		return nil, err
	}
	noun := goal.Machine.Noun()
	fit := goal.Export.Fit
	if goal.Pack != nil {
		fit = goal.Export.FitPacked
	}
	stacks, obstacle := fit(e.Stacks, goal.Machine)
	if obstacle != "" && goal.Pack != nil {
		return nil, report.NewProblem(report.MachineUnsupported, "This pack does not suit this "+noun, obstacle,
			"Nothing was installed. Give its maker your diagnostic bundle: `metalready export --pack FILE --for DIR` makes a pack for the machine recorded in it.")
	}
	own, err := e.nameRebuild(&goal, obstacle == "")
	if err != nil {
		return nil, err
	} else if own != nil {
		return e.planSetupAgain(ctx, own, options.NoCheck, goal.Pack)
	}
	from := filepath.Base(options.path())
	goal.Imports = importNothing // the check imports the frameworks; the rest was imported where it was added
	goal.Title, goal.History, goal.Done = "Set up "+goal.Name+" from "+from, "Built from "+from, notCheckedYet(goal.Name)
	goal.Versions, goal.Check = "at fixed versions", unlessSkipped(options.NoCheck, "Run the check")
	if obstacle == "" {
		goal.Why = "This " + noun + " can have the very files that were exported."
		err = e.keepExactly(ctx, &goal, stacks)
	} else {
		goal.Why = "This " + noun + " cannot have the files that were exported, so it gets the nearest. " + obstacle
		goal.leaveOut(func(spec.Request) bool { return false })
		err = e.resolveAnew(&goal)
	}
	if err != nil {
		return nil, err
	}
	goal.Warnings = append(goal.Warnings, "An export chooses code that will run on this machine. Go ahead only if you trust whoever made it.")
	return e.plan(ctx, goal)
}

func (e *Engine) readExport(goal *Goal, options RebuildOptions) (err error) {
	switch {
	case options.Pack != "" && exported.Looks(options.Pack) && !pack.Looks(options.Pack):
		return report.BadRequest("That is a list of exact versions, and no pack", "Give it to --lock.")
	case options.Pack == "" && pack.Looks(options.Lock):
		return report.BadRequest("That is a pack, and no list of exact versions", "Give it to --pack.")
	case options.Pack == "":
		goal.Export, err = exported.Read(options.Lock)
	default:
		if goal.Pack, err = pack.Open(options.Pack); err == nil {
			goal.Export = goal.Pack.Env
		}
	}
	if err != nil {
		return err
	}
	if err := goal.Export.RequireOwnHashes(e.Stacks); err != nil {
		return exported.Unusable(options.path(), err)
	}
	return exported.Unusable(options.path(), e.completeSpec(goal))
}

// completeSpec derives the spec that an export may lack, and has any other protect its frameworks.
func (e *Engine) completeSpec(goal *Goal) error {
	env := goal.Export
	frameworks := env.Frameworks(e.Stacks)
	if len(frameworks) == 0 {
		return errors.New("it has no framework that this MetalReady knows")
	}
	if env.Spec == nil {
		env.Spec = state.SpecOfBareLock(&env.Lock, e.Stacks, frameworks[0])
		if built := builtIn(&env.Lock); len(built) > 0 {
			goal.Warnings = append(goal.Warnings, "The export does not say where the source of these came from, so any that has to be built is taken from your index. "+
				"Make sure that it is the same package there: "+strings.Join(built, ", ")+".")
		}
	}
	for _, framework := range frameworks {
		for _, limit := range e.Stacks.SpecOf(&env.Lock, framework).Protected {
			if _, has := env.Spec.Limit(limit.Name); !has && limit.Exact() {
				env.Spec.Protected = append(env.Spec.Protected, limit)
			}
		}
	}
	return nil
}

func builtIn(lock *lockfile.Lock) (names []string) {
	for _, wheel := range lock.Wheels {
		if wheel.Built {
			names = append(names, wheel.Name+" "+wheel.Version)
		}
	}
	return names
}

// nameRebuild settles the goal's name, or gives the environment that its export has already been set up as.
func (e *Engine) nameRebuild(goal *Goal, fits bool) (*state.Record, error) {
	env := goal.Export
	name := cmp.Or(goal.Name, env.Name)
	if state.CheckName(name) != nil {
		name = env.Stack
	}
	if goal.Name == "" && name == env.Stack && !fits { // it may get another stack
		name = e.relativeOf(env)
	}
	if goal.Elsewhere && state.CheckName(name) == nil {
		goal.Name = name
		return nil, nil
	}
	if record, _ := e.OwnRecord(name); record != nil && record.Name == name {
		sealed, err := e.State.Manifest(record)
		sameFile := func(a, b lockfile.File) bool { return a.SHA256 == b.SHA256 }
		if err == nil && slices.EqualFunc(sealed.Lock.Packages(), env.Packages(), sameFile) {
			return record, nil
		}
	}
	if goal.Name != "" && plainfile.Present(e.State.RecordPath(name)) {
		return nil, nameTaken(name, "it is MetalReady's environment with other packages")
	}
	goal.Name = cmp.Or(goal.Name, e.nameFrom(name, ""))
	return nil, nil
}

// leaveOut does without the packages from places of the export's maker that are not at hand.
func (g *Goal) leaveOut(atHand func(spec.Request) bool) {
	names := g.Export.LeaveOut(func(request spec.Request) bool { return exported.IsLocal(request) && !atHand(request) })
	if len(names) > 0 {
		g.Caveats = append(g.Caveats, report.Risky(report.LinesLeftOut, "What came from its maker's own folder, file or private address is left out",
			report.Few(names), "Get that folder, file or address, and give it to `metalready add` afterwards."))
	}
}

// keepExactly aims at the export's own lock. Only uv is the app's, since the app runs it.
func (e *Engine) keepExactly(ctx context.Context, goal *Goal, stacks []stack.Choice) (err error) {
	env := goal.Export
	goal.leaveOut(func(request spec.Request) bool {
		return goal.Pack != nil || !goal.Elsewhere && e.Store().Holds(env.Wheel(request).SHA256)
	})
	if env.Spec.Sources, err = decline(env.Spec.Sources, goal.Indexes.MyIndexFor); err != nil {
		return err
	}
	lock, wanted := env.Clone(), *env.Spec
	lock.UV = e.Stacks.UVFor(lock.Platform)
	for _, request := range env.Spec.Asked {
		// Nothing can build it again. As a published wheel it is known by its hash, so no namesake can take its place.
		if exported.IsLocal(request) {
			wheel := lock.Find(pyenv.Pip, request.Name)
			wheel.Built = false
			line := pep508.Requirement{Name: wheel.Name, Extras: request.Extras, Specifier: "==" + wheel.Version}
			wanted = wanted.With(spec.Request{Manager: pyenv.Pip, Name: wheel.Name, Line: line.String()})
		}
	}
	if goal.Manifest, err = e.manifestOf(stacks, lock); err != nil {
		return err
	}
	goal.Lock, goal.Stacks, goal.Manifest.Spec, goal.Base = lock, stacks, &wanted, &basePlan{}
	var places []string
	for _, source := range spec.InUse(wanted.Sources) {
		places = append(places, address.Public(source.Address))
	}
	if places != nil {
		goal.Warnings = append(goal.Warnings, "It names its own indexes, which are contacted only if you go ahead, and stay in use for this environment: "+
			strings.Join(places, ", ")+".")
	}
	if !goal.Elsewhere {
		goal.Base, err = e.planBase(ctx, lock.Platform, "")
	}
	return err
}

// resolveAnew aims at the nearest that the machine can have, as if the export were a project.
func (e *Engine) resolveAnew(goal *Goal) error {
	goal.Project = &projectSetup{read: goal.Export.AsProject(goal.Export.Frameworks(e.Stacks))}
	goal.Project.Stack = e.relativeOf(goal.Export)
	_, err := e.Stacks.Choose(goal.Project.Stack, goal.Machine)
	return err
}

// relativeOf gives what to ask for so that another machine gets an export's main framework, on its back end if it has one.
func (e *Engine) relativeOf(env *exported.Env) string {
	main := env.Frameworks(e.Stacks)[0]
	if main.Backends != nil {
		return env.Stack
	}
	return main.ID
}
