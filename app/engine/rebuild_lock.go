package engine

import (
	"context"
	"errors"
	"slices"
	"strings"

	"metalready/app/job"
	"metalready/installer/exported"
	"metalready/installer/resolve"
	"metalready/installer/stack"
	"metalready/installer/translate"
	"metalready/probes/base/address"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/manifest"
	"metalready/probes/model/report"
	"metalready/probes/model/spec"
	"metalready/probes/pep508"
	"metalready/probes/pyenv"
	"metalready/probes/workload"
)

func sameFile(a, b lockfile.File) bool { return a.SHA256 == b.SHA256 }

// completeSpec derives the spec that an earlier release's export lacks, and has any other protect its frameworks.
func (b *rebuild) completeSpec(e *Engine) error {
	frameworks := b.env.Frameworks(e.Inspect.Stacks)
	if len(frameworks) == 0 {
		return exported.Unusable(b.path(), errors.New("it has no framework that this MetalReady knows"))
	}
	if b.env.Spec == nil {
		b.env.Spec = new(e.Inspect.Stacks.SpecOf(&b.env.Lock, frameworks[0]))
		if built := builtIn(&b.env.Lock); len(built) > 0 {
			b.cautions = append(b.cautions, "The export does not say where the source of these came from, so any that has to be built is taken from your index. "+
				"Make sure that it is the same package there: "+strings.Join(built, ", ")+".")
		}
	}
	for _, framework := range frameworks {
		for _, limit := range e.Inspect.Stacks.SpecOf(&b.env.Lock, framework).Protected {
			if _, has := b.env.Spec.Limit(limit.Name); !has && limit.Exact() {
				b.env.Spec.Protected = append(b.env.Spec.Protected, limit)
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

// leaveOut does without the packages from folders of the export's maker that are not at hand.
func (b *rebuild) leaveOut(atHand func(spec.Request) bool) {
	names := b.env.LeaveOut(func(request spec.Request) bool { return exported.IsLocal(request) && !atHand(request) })
	if len(names) > 0 {
		b.leftOut = append(b.leftOut, report.Risky(report.LinesLeftOut, "What came from its maker's own folder, file or private address is left out", report.Few(names),
			"Get that folder, file or address, and give it to `metalready add` afterwards."))
	}
}

// keepExactly aims at the export's own lock. Only uv is the app's, since the app runs it.
func (b *rebuild) keepExactly(e *Engine, choices []stack.Choice) {
	b.leaveOut(func(request spec.Request) bool {
		return b.pack != nil || !b.elsewhere && e.Inspect.Store().Holds(b.env.Wheel(request).SHA256)
	})
	lock, wanted := b.env.Clone(), *b.env.Spec
	lock.UV = e.Inspect.Stacks.UVFor(lock.Platform)
	for _, request := range b.env.Spec.Asked {
		// Nothing can build it again. As a published wheel it is known by its hash, so no namesake can take its place.
		if exported.IsLocal(request) {
			wheel := lock.Find(pyenv.Pip, request.Name)
			wheel.Built = false
			line := pep508.Requirement{Name: wheel.Name, Extras: request.Extras, Specifier: "==" + wheel.Version}
			wanted = wanted.With(spec.Request{Manager: pyenv.Pip, Name: wheel.Name, Line: line.String()})
		}
	}
	b.next, b.record.Stack = e.manifestOf(choices[0], b.env.Frameworks(e.Inspect.Stacks)[0], lock), lock.Stack
	b.next.Spec = &wanted
	for _, choice := range choices[1:] {
		b.next.Also = append(b.next.Also, manifest.Companion{Framework: choice.Framework, Device: choice.Device})
	}
	b.sources = wanted.Sources
	var places []string
	for _, source := range spec.InUse(wanted.Sources) {
		places = append(places, address.Public(source.Address))
	}
	if places != nil {
		b.cautions = append(b.cautions, "It names its own indexes, which are contacted only if you go ahead, and stay in use for this environment: "+
			strings.Join(places, ", ")+".")
	}
	b.aim(lock)
}

// relative gives what to ask for so that this machine gets the export's main framework, on its back end if it has one.
func (b *rebuild) relative(e *Engine) string {
	main := b.env.Frameworks(e.Inspect.Stacks)[0]
	if main.Backends != nil {
		return b.env.Stack
	}
	return main.ID
}

// resolve aims at the nearest that the machine can have, as if the export were a project.
func (b *rebuild) resolve(ctx context.Context, e *Engine, j *job.Job) error {
	p := &projectSetup{read: b.env.AsProject(b.env.Frameworks(e.Inspect.Stacks)), machine: b.machine, locked: true}
	p.Stack, b.typed = b.relative(e), true // each name that came from its own index is held to that
	err := p.resolve(ctx, e, j, b.revision)
	if conflicts, ok := errors.AsType[resolve.Conflicts](err); ok {
		return &report.Problem{Finding: conflicts[0].Finding()}
	} else if err == nil {
		b.notes = slices.Concat(b.translated.Notes, b.notes)
	}
	return err
}

// finishLock does what a resolved lock still waits for, which needs consent, and gives what fell
// short. From then on the revision is no project's, and asks for what the export did.
func (b *rebuild) finishLock(ctx context.Context, e *Engine, j *job.Job, plan *report.Plan) ([]report.Finding, error) {
	if b.translated == nil {
		return nil, nil
	}
	if err := e.buildSources(ctx, j, b.revision); err != nil {
		return nil, err
	}
	findings := b.caveats(plan)
	markUnneeded(plan)
	wanted, lock := *b.next.Spec, b.plan.Lock.Clone()
	wanted.Project, wanted.Asked, lock.Added = nil, b.env.AskedAgain(wanted.Asked, lock), nil
	for _, request := range wanted.Asked {
		if request.Manager == pyenv.Pip {
			lock.Added = append(lock.Added, request.Requirement())
		}
	}
	b.translated, b.input, b.next.Spec = nil, nil, &wanted
	b.aim(lock)
	return findings, nil
}

// markUnneeded counts a locked package that nothing needs here as a difference. For a project, such a limit is kept.
func markUnneeded(plan *report.Plan) {
	for i, line := range plan.Requirements {
		if line.Reason == translate.NotNeeded {
			plan.Requirements[i].Outcome = report.Dropped
		}
	}
}

// describeStack adds what the plan of a bare stack would say.
func (b *rebuild) describeStack(e *Engine, plan *report.Plan) {
	markUnneeded(plan)
	plan.Device = b.next.Device
	if choice, err := e.Inspect.Stacks.Choose(b.record.Stack, b.machine); err == nil {
		plan.Experimental, plan.Pins = choice.Experimental, choice.Pins(b.plan.Lock)
		plan.Warnings = append(plan.Warnings, stackWarnings(choice, b.plan.Lock, b.machine)...)
	}
	if b.translated != nil {
		plan.Pins = b.translated.Pins(b.plan.Lock)
	}
	if framework, err := workload.LoadFramework(b.next.Framework); err == nil && b.next.Guard {
		plan.Steps = append(plan.Steps, framework.Guard.Step)
	}
}
