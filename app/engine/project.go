package engine

import (
	"cmp"
	"context"
	"slices"
	"time"

	"metalready/app/home"
	"metalready/app/state"
	"metalready/installer/resolve"
	"metalready/probes/base/plainfile"
	"metalready/probes/model/report"
	"metalready/probes/model/spec"
	"metalready/probes/pep508"
	"metalready/probes/project"
	"metalready/probes/pycode"
	"metalready/probes/pyenv"
)

// ProjectOptions says which project to build an environment for.
type ProjectOptions struct {
	SetupOptions
	Paths   []string // its folder, its files, its zip or its git address
	Guesses []string // the packages to install among those that are guessed from its imports
	ProjectChoices

	move  *frameworkMove // nil unless that is what the user asks for
	syncs bool           // the paths are the stored ones, and not the user's new choice
}

// projectSetup is a project whose lines are to be met.
type projectSetup struct {
	ProjectOptions
	paths  []string // absolute, and those of the part if one is chosen
	top    string   // the folder that the user gave
	parts  []string // of that
	read   *project.Project
	seen   *home.Examined // the project's environment, if it has one already
	asOf   *spec.AsOf     // nil for one that is not dated
	python string         // the user's choice, now or earlier

	needs     pycode.Needs // of its code
	roots     []string
	forgotten []spec.Mend

	doubts []string           // why the project may need more than was read. Nothing is removed then
	unmet  []resolve.Conflict // the lines among those
	kept   []string           // the requests that stay for that reason
}

// PlanProject plans an environment in which a project runs on this machine. If the project
// has one, the plan brings that up to date.
func (e *Engine) PlanProject(ctx context.Context, options ProjectOptions) (_ *Change, err error) {
	if slices.ContainsFunc(options.Paths, isElsewhere) {
		return e.planFromElsewhere(ctx, options)
	}
	if options.Into != "" {
		return nil, report.BadRequest("Only a zip or a git address is put into a folder", "Leave --into out.")
	}
	p := &projectSetup{ProjectOptions: options}
	if err := p.readProject(); err != nil {
		return nil, err
	}
	goal, err := e.newGoal(ctx, p.SetupOptions)
	if err != nil {
		return nil, err
	}
	if _, err := e.Stacks.Choose(p.Stack, goal.Machine); err != nil && p.Stack != "" {
		return nil, err
	}
	if err := p.findEnvironment(ctx, e); err != nil {
		return nil, err
	}
	if question := p.askWhichPart(); question != nil {
		return question, nil
	}
	if err := p.settleChoices(time.Now()); err != nil {
		return nil, err
	}
	return e.planFor(ctx, p, goal)
}

func (e *Engine) planFor(ctx context.Context, p *projectSetup, goal Goal) (*Change, error) {
	p.needs = p.read.Code.Needs()
	p.roots = p.read.Roots(p.needs)
	goal.Name, goal.Seen, goal.Project, goal.Imports = p.Name, p.seen, p, importNothing // the check imports what the project does
	goal.Words = Words{
		Title: "Set up " + p.Name + " for its project", Why: p.read.Why, Details: append(describeVariables(p.read.Variables), describeRoots(p.roots)...), Notes: p.read.Notes,
		Check:   unlessSkipped(p.NoCheck, "Run the check, and say which of the project's scripts can start"),
		History: "Built from " + p.read.Folder, Done: notCheckedYet(p.Name), Unchanged: p.Name + " is already as its project asks.",
	}
	if p.seen != nil {
		if !p.seen.Drift.Healthy() {
			return e.repairFirst(p.seen), nil
		}
		p.doubtFiles()
		goal.Kind = state.Sync
		goal.Title, goal.Done = "Bring "+p.Name+" up to date with its project", p.Name+" is up to date. It has not been checked since."
	}
	if p.move != nil {
		p.move.word(&goal, p)
	}
	return e.plan(ctx, goal)
}

// SyncOptions says which environment to bring up to date.
type SyncOptions struct {
	PackageOptions
	Guesses []string // as in ProjectOptions
	ProjectChoices
}

// PlanSync plans to bring an environment up to date with its project's files.
func (e *Engine) PlanSync(ctx context.Context, options SyncOptions) (*Change, error) {
	record, err := e.FindOurs(options.Env)
	if err != nil {
		return nil, err
	}
	if record.Project == nil {
		return nil, report.BadRequest(record.Name+" was not built from a project", "`metalready add -r FILE` adds a list of packages to it.")
	}
	return e.PlanProject(ctx, ProjectOptions{
		SetupOptions: SetupOptions{Name: record.Name, NoCheck: options.NoCheck, IndexChoices: options.IndexChoices},
		Paths:        record.Project.Paths, Guesses: options.Guesses, ProjectChoices: options.ProjectChoices, syncs: true,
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
	records, _ := e.State.Records()
	for _, record := range records {
		if p.From != "" || record.Replaced() {
			continue
		}
		own := record.Project != nil && slices.EqualFunc(record.Project.Paths, p.paths, home.SameFolder)
		// By its name, an environment can be given other files of its project, or the project's new place.
		free := record.Project != nil && (p.isAround(record.Project.Folder) || !plainfile.Present(record.Project.Folder))
		switch named := record.Name == p.Name; {
		case named && !free:
			return nameTaken(p.Name, "it is MetalReady's environment for something else; `metalready add -r` adds a project's packages to it")
		case named, own && p.Name == "":
			p.Name = record.Name
			p.seen, err = e.Examine(ctx, record, false)
			return err
		}
	}
	p.Name = cmp.Or(p.Name, e.nameFrom(p.read.Name, ""))
	return nil
}

// keepWhatIsThere starts from the project's environment, with what the user has added to it.
// Where some packages are unsettled, nothing that is installed may hold them, so the rest are only preferred.
func (p *projectSetup) keepWhatIsThere(input *resolve.Input, unsettled []string) {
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
	p.addBesideMove(input)
	framework := func(name string) bool { _, protected := input.Spec.Limit(name); return protected }
	for _, wheel := range lock.Wheels {
		if !framework(wheel.Name) && !p.redates() && !slices.Contains(unsettled, wheel.Name) {
			input.Prefer[wheel.Name] = wheel.Version
		}
	}
	if p.redates() || unsettled != nil || pyenv.MinorVersion(lock.Version("python")) != pyenv.MinorVersion(input.Previous.Version("python")) {
		return
	}
	input.Previous.Conda, input.Previous.Wheels, input.Installed = lock.Conda, lock.Wheels, p.seen.Env
	input.Spec.Protected[0].Specifier = "==" + lock.Version("python")
}
