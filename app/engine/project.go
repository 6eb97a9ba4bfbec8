package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"metalready/app/inspect"
	"metalready/app/job"
	"metalready/app/state"
	"metalready/installer/resolve"
	"metalready/installer/translate"
	"metalready/probes/base/progress"
	"metalready/probes/machine"
	"metalready/probes/model/manifest"
	"metalready/probes/model/report"
	"metalready/probes/model/spec"
	"metalready/probes/network"
	"metalready/probes/pep508"
	"metalready/probes/project"
	"metalready/probes/pyenv"
	"metalready/probes/workload"
)

// ProjectOptions says which project to build an environment for.
type ProjectOptions struct {
	SetupOptions
	Paths   []string // its folder, or its files
	Guesses []string // the packages to install among those that are guessed from its imports
	DryRun  bool     // the plan will not be applied
	Sink    progress.Sink

	syncs bool // the paths are the stored ones, and not the user's new choice
}

// projectSetup is an environment for a project, being planned.
type projectSetup struct {
	ProjectOptions
	read    *project.Project
	machine machine.Machine
	seen    *inspect.Examined // the project's environment, if it has one already
	// doubts says why the project may need more than was read. Nothing is removed then.
	doubts []string
	unmet  []resolve.Conflict // the lines among them
	kept   []string           // the requests that stay for that reason
	locked bool               // it names every version, so none is chosen by its date
}

// PlanProject plans an environment in which a project runs on this machine. If the project
// has one, the plan brings that up to date.
func (e *Engine) PlanProject(ctx context.Context, options ProjectOptions) (_ *Change, err error) {
	p := &projectSetup{ProjectOptions: options}
	p.Paths = slices.Clone(p.Paths)
	for i, path := range p.Paths {
		if p.Paths[i], err = filepath.Abs(path); err != nil {
			return nil, err
		}
	}
	if p.read, err = project.Read(p.Paths...); err != nil {
		return nil, err
	}
	if p.machine, err = e.Inspect.MachineFrom(ctx, p.From); err != nil {
		return nil, err
	}
	if _, err := e.Inspect.Stacks.Choose(p.Stack, p.machine); err != nil && p.Stack != "" {
		return nil, err
	}
	if err := p.findEnvironment(ctx, e); err != nil {
		return nil, err
	}
	if p.seen != nil && !p.seen.Drift.Healthy() {
		return e.repairFirst(p.seen), nil
	}
	p.doubtFiles()
	return e.withBase(ctx, p.DryRun, p.Sink, func(ctx context.Context, base *basePlan, sink progress.Sink) (*Change, error) {
		p.Sink = sink
		return p.plan(ctx, e, base)
	})
}

// SyncOptions says which environment to bring up to date.
type SyncOptions struct {
	PackageOptions
	Guesses []string // as in ProjectOptions
}

// PlanSync plans to bring an environment up to date with its project's files.
func (e *Engine) PlanSync(ctx context.Context, options SyncOptions) (*Change, error) {
	record, err := e.Inspect.FindOurs(options.Env)
	if err != nil {
		return nil, err
	}
	if record.Project == nil {
		return nil, report.BadRequest(record.Name+" was not built from a project", "`metalready add -r FILE` adds a list of packages to it.")
	}
	return e.PlanProject(ctx, ProjectOptions{
		SetupOptions: SetupOptions{Name: record.Name, NoCheck: options.NoCheck, IndexChoices: options.IndexChoices},
		Paths:        record.Project.Paths, Guesses: options.Guesses, Sink: options.Sink, syncs: true,
	})
}

func (p *projectSetup) guesses() (names []string) {
	for _, guess := range p.Guesses {
		names = append(names, pep508.Normalize(guess))
	}
	return names
}

// findEnvironment settles the name, and examines the environment that the project already has.
func (p *projectSetup) findEnvironment(ctx context.Context, e *Engine) (err error) {
	if p.Name != "" {
		if err := state.CheckName(p.Name); err != nil {
			return err
		}
	}
	records, _ := e.Inspect.State.Records()
	for _, record := range records {
		if p.From != "" || record.Replaced() {
			continue
		}
		own := record.Project != nil && slices.EqualFunc(record.Project.Paths, p.Paths, inspect.SameFolder)
		// By its name, an environment can be given other files of its project, or the project's new place.
		free := record.Project != nil && (inspect.SameFolder(record.Project.Folder, p.read.Folder) || !present(record.Project.Folder))
		switch named := record.Name == p.Name; {
		case named && !free:
			return nameTaken(p.Name, "it is MetalReady's environment for something else; `metalready add -r` adds a project's packages to it")
		case named, own && p.Name == "":
			p.Name = record.Name
			p.seen, err = e.Inspect.Examine(ctx, record, false)
			return err
		}
	}
	p.Name = cmp.Or(p.Name, e.nameFrom(p.read.Name, ""))
	return nil
}

func (p *projectSetup) plan(ctx context.Context, e *Engine, base *basePlan) (*Change, error) {
	r := &revision{kind: state.Setup, base: base, record: e.newRecord(p.Name, base)}
	if p.seen != nil {
		r = revise(state.Sync, p.seen)
	} else if p.From == "" {
		if err := e.requireFreeName(p.Name, r.record.Path); err != nil {
			return nil, err
		}
	}
	r.imports, r.summary = importNothing, "Built from "+p.read.Folder // the check imports what the project does
	r.pip = sync.OnceValues(func() (network.PipSettings, error) { return e.Tools.Pip(ctx, base.Base) })
	r.elsewhere = p.From != ""
	unagreed, err := r.settleSources(p.read, p.machine.Platform(), p.sourcesToKeep(r), p.IndexChoices)
	if err != nil {
		return nil, err
	} else if len(unagreed) > 0 {
		return askToContact(unagreed, p.IndexChoices, func(ctx context.Context, choices IndexChoices, sink progress.Sink) (*Change, error) {
			p.IndexChoices, p.Sink = choices, sink
			return e.PlanProject(ctx, p.ProjectOptions)
		}), nil
	}
	err = e.resolving(ctx, p.Sink, func(j *job.Job) error { return p.resolve(ctx, e, j, r) })
	if conflicts, ok := errors.AsType[resolve.Conflicts](err); ok {
		return nil, &report.Problem{Finding: conflicts[0].Finding()}
	} else if err != nil {
		return nil, err
	}
	change := p.propose(ctx, e, r)
	// The verdict is on the environment, so these leave it as it is.
	change.Report.Findings = slices.Concat(change.Report.Findings, r.translated.Pitfalls())
	return change, nil
}

// resolve starts again if the project's packages turn out to need another framework.
func (p *projectSetup) resolve(ctx context.Context, e *Engine, j *job.Job, r *revision) error {
	in := translate.Input{Project: p.read, Machine: p.machine, Stacks: e.Inspect.Stacks, Stack: p.Stack, Sources: r.sources, Guesses: p.guesses()}
	if !p.locked {
		in.Now = time.Now()
	}
	if p.seen != nil {
		in.Current = p.seen.Sealed.Lock
		if p.seen.Sealed.Spec.Project != nil {
			in.Stack = cmp.Or(in.Stack, p.seen.Sealed.Spec.Project.Stack)
		}
	}
	chosenStack := in.Stack
	offers, err := e.lookUp(ctx, j, r, &in)
	if err != nil {
		return err
	}
	for {
		p.keepFrameworks(&in)
		t, err := translate.Project(in)
		if err != nil {
			return err
		}
		input, err := t.Start()
		if err != nil {
			return err
		}
		main := t.Frameworks[0].Choice
		checked, err := workload.LoadFramework(main.Framework)
		if err != nil {
			return err
		}
		if r.next = e.manifestOf(main, checked, input.Previous); p.seen == nil {
			r.record.Stack = main.ID
		}
		for _, f := range t.Frameworks[1:] {
			r.next.Also = append(r.next.Also, manifest.Companion{Framework: f.ID, Device: f.Choice.Device})
		}
		input.Offers, input.Spec.Project = offers, &spec.Project{Folder: p.read.Folder, Paths: p.Paths, Files: p.filesToRemember(), Digest: p.read.Digest(), Stack: chosenStack}
		input.Spec.Variables = p.variables()
		p.keepWhatIsThere(&input)
		r.translate(t, input)
		if err := e.resolveSpec(ctx, j, r, input); err != nil {
			return err
		}
		more := slices.DeleteFunc(t.Unplanned(r.plan.Lock), func(id string) bool { return slices.Contains(in.Also, id) })
		if doubtsMore := p.doubtLinesLeft(r); len(more) == 0 && !doubtsMore {
			return nil
		}
		in.Also = append(in.Also, more...)
	}
}

// keepWhatIsThere starts from the project's environment, with what the user has added to it.
func (p *projectSetup) keepWhatIsThere(input *resolve.Input) {
	if p.seen == nil {
		return
	}
	was, lock := p.seen.Sealed.Spec, p.seen.Sealed.Lock
	for _, request := range was.Asked {
		theirs := !was.Project.AsksFor(request)
		if at := slices.IndexFunc(input.Spec.Asked, request.Same); at < 0 && theirs {
			input.Spec = input.Spec.With(request)
		} else if at >= 0 && request.Direct { // it has been built, and its name is known
			request.Line, request.Hashes = input.Spec.Asked[at].Line, input.Spec.Asked[at].Hashes // with its login
			input.Spec.Asked[at], input.Changed[slices.IndexFunc(input.Changed, request.Same)] = request, request
		}
	}
	p.keepDoubtful(input)
	framework := func(name string) bool { _, protected := input.Spec.Limit(name); return protected }
	for _, wheel := range lock.Wheels {
		if !framework(wheel.Name) {
			input.Prefer[wheel.Name] = wheel.Version
		}
	}
	if pyenv.MinorVersion(lock.Version("python")) != pyenv.MinorVersion(input.Previous.Version("python")) {
		return
	}
	input.Previous.Conda, input.Previous.Wheels, input.Installed = lock.Conda, lock.Wheels, p.seen.Env
	input.Spec.Protected[0].Specifier = "==" + lock.Version("python")
}

func (p *projectSetup) propose(ctx context.Context, e *Engine, r *revision) *Change {
	t := r.translated
	t.Findings = append(t.Findings, p.nothingRemoved()...)
	if p.seen != nil && r.changesNothing() && p.seen.Record.Project.Digest == p.read.Digest() && slices.Equal(p.seen.Record.Project.Paths, p.Paths) {
		return r.accounted(e.answer(r.record, report.Pass, r.record.Name+" is already as its project asks."))
	}
	title, done := "Set up "+p.Name+" for its project", p.Name+" is installed. It has not been checked yet."
	if p.seen != nil {
		title, done = "Bring "+p.Name+" up to date with its project", p.Name+" is up to date. It has not been checked since."
	}
	r.notes = slices.Concat(t.Notes, p.read.Notes, r.notes)
	change := e.propose(ctx, r, title, done, !p.NoCheck)
	plan, main := change.Report.Plan, t.Frameworks[0]
	plan.Stack, plan.Project = main.Choice.ID, &report.Project{Folder: p.read.Folder, Files: p.read.Files, Others: p.read.Others}
	plan.Device, plan.Experimental, plan.Pins, plan.Why = main.Choice.Device, main.Choice.Experimental, t.Pins(r.plan.Lock), p.read.Why
	for _, f := range t.Frameworks {
		for _, warning := range stackWarnings(f.Choice, r.plan.Lock, p.machine) {
			if !slices.Contains(plan.Warnings, warning) {
				plan.Warnings = append(plan.Warnings, warning)
			}
		}
	}
	if p.seen == nil {
		plan.Steps = append(describeBuilds(e.unbuilt(r)), fmt.Sprintf("Install %d packages, each checked by SHA-256, as the conda environment %s", len(plan.Packages), p.Name))
		if plan.Moves = nil; r.next.Guard {
			plan.Steps = append(plan.Steps, main.Guard.Step)
		}
		plan.Steps = append(plan.Steps, "Register it as a Jupyter kernel")
		change.Report.Env = &report.Env{Name: p.Name, Path: r.record.Path, Stack: r.record.Stack, Managed: true}
		apply := change.apply
		change.apply = func(ctx context.Context, j *job.Job) (*report.Report, error) {
			if err := errors.Join(e.requireFreeName(p.Name, r.record.Path), requireRoom(r.record.Path, plan.DiskBytes)); err != nil {
				return nil, err
			}
			return apply(ctx, j)
		}
	}
	plan.Steps = append(plan.Steps, describeVariables(p.read.Variables)...)
	if !p.NoCheck {
		plan.Steps = append(plan.Steps, "Run the check, and import everything that the project's code imports")
	}
	if change.Report.Machine = &p.machine; p.From != "" || r.base.temporary {
		change.Ask, change.apply, change.Report.Env.Path = false, nil, ""
	}
	return change
}
