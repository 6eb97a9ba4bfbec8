package engine

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"metalready/app/state"
	"metalready/installer/resolve"
	"metalready/probes/model/report"
	"metalready/probes/model/spec"
	"metalready/probes/pyenv"
	"metalready/probes/workload"
)

// UpgradeOptions says what to move forward. With no names, it is everything that was asked for.
type UpgradeOptions struct {
	PackageOptions
	Names []string
	Pins  bool // move the stack to this release's pins
}

// PlanUpgrade plans to move packages to the newest versions that fit.
func (e *Engine) PlanUpgrade(ctx context.Context, options UpgradeOptions) (*Change, error) {
	ed, err := e.beginEdit(ctx, state.Upgrade, options.PackageOptions)
	if err != nil {
		return nil, err
	}
	if !ed.seen.Drift.Healthy() {
		return e.repairFirst(ed.seen), nil
	}
	var obstacles []report.Finding
	if len(options.Names) == 0 && !options.Pins {
		ed.input.Upgrade = ed.input.Spec.Asked
	}
	for _, name := range options.Names {
		requests := ed.named(name, false)
		if requests == nil {
			obstacles = append(obstacles, notInstalled(name))
		}
		for _, request := range requests {
			owner := ed.seen.Env.Owner(cmp.Or(ed.seen.Env.Find(request.Manager, request.Name), &pyenv.Package{}))
			switch limit, _ := ed.input.Spec.Limit(request.Name); {
			case limit.Exact() && !options.Pins:
				obstacles = append(obstacles, report.Broken(report.WouldMoveAPin, request.Name+" is held at the tested version "+limit.String(), "the framework was tested with it",
					"`metalready upgrade --pins` moves it to the version that this MetalReady was tested with."))
			case !limit.Exact():
				if ed.input.Upgrade = append(ed.input.Upgrade, request); ed.seen.Sealed.Lock.Find(owner.Manager, owner.Name) == nil {
					ed.input.Spec = ed.input.Spec.With(request) // it was installed by hand
				}
			}
		}
	}
	for _, request := range ed.input.Upgrade {
		if request.Direct && !archiveOrCommit.MatchString(request.Line) {
			ed.builds = append(ed.builds, request)
		}
	}
	what := cmp.Or(strings.Join(options.Names, ", "), "your packages")
	ed.unchanged = "Nothing to upgrade: that is the newest that fits."
	if options.Pins {
		if err := e.movePins(ed); err != nil {
			return nil, err
		}
		what, ed.unchanged = "the tested versions", ed.record.Name+" already has this release's tested versions."
	}
	ed.summary, ed.title, ed.done = "Upgraded "+what, "Upgrade "+what+" in "+ed.record.Name, "Upgraded "+what+"."
	change, err := e.planEdit(ctx, ed, options.Sink, options.Pins && !options.NoCheck, obstacles...)
	if err == nil && change.Ask && options.Pins && !options.NoCheck {
		change.Report.Plan.Steps = append(change.Report.Plan.Steps, "Run the check")
	}
	return change, err
}

// archiveOrCommit matches a direct request whose source cannot have changed.
var archiveOrCommit = regexp.MustCompile(`@[0-9a-f]{40}\b|^https?://`)

// withStack gives a spec with one stack's part in place of another's. All else stays: its
// project, its sources, and the part of any second framework.
func withStack(s, old, next spec.Spec) spec.Spec {
	replaced := slices.Concat(old.Stack, next.Stack)
	s.Stack = append(slices.Clone(next.Stack), slices.DeleteFunc(slices.Clone(s.Stack), func(request spec.Request) bool {
		return slices.ContainsFunc(replaced, request.Same)
	})...)
	s.Protected = append(slices.Clone(next.Protected), slices.DeleteFunc(slices.Clone(s.Protected), func(limit spec.Limit) bool {
		_, wasTheStacks := old.Limit(limit.Name)
		_, isTheStacks := next.Limit(limit.Name)
		return wasTheStacks || isTheStacks
	})...)
	return s
}

// movePins puts this release's lock in the place of the stack's part, and keeps the user's versions of the rest.
func (e *Engine) movePins(ed *edit) error {
	choice, err := e.Inspect.Stacks.Choose(ed.record.Stack, e.Inspect.Machine())
	if err != nil {
		return err
	}
	lock, err := choice.LoadLock()
	if err != nil {
		return err
	}
	framework, err := workload.LoadFramework(choice.Framework)
	if err != nil {
		return err
	}
	was := ed.seen.Sealed
	old, asked := was.Lock, was.Spec.Asked
	ed.kind, ed.next = state.PinsUpgrade, e.manifestOf(choice, framework, lock)
	ed.next.Also = was.Also
	wanted := withStack(*was.Spec, e.Inspect.Stacks.SpecOf(old, framework), *ed.next.Spec)
	samePython := pyenv.MinorVersion(old.Version("python")) == pyenv.MinorVersion(lock.Version("python"))
	ed.input = resolve.Input{Spec: wanted, Previous: lock, Changed: asked, Upgrade: ed.input.Upgrade, Prefer: map[string]string{}}
	for _, wheel := range old.Wheels {
		if lock.Version(wheel.Name) != "" {
			continue
		}
		if ed.input.Prefer[wheel.Name] = wheel.Version; samePython || strings.HasSuffix(wheel.File, "-none-any.whl") {
			lock.Wheels = append(lock.Wheels, wheel)
		}
	}
	for _, request := range asked {
		if request.Direct && lock.Find(pyenv.Pip, request.Name) == nil && !slices.ContainsFunc(ed.builds, request.Same) {
			ed.builds = append(ed.builds, request)
		}
	}
	return nil
}
