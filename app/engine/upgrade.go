package engine

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"metalready/app/state"
	"metalready/installer/resolve"
	"metalready/installer/stack"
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
	goal, err := e.goalOfEdit(ctx, state.Upgrade, options.PackageOptions)
	if err != nil {
		return nil, err
	}
	if !goal.Seen.Drift.Healthy() {
		return e.repairFirst(goal.Seen), nil
	}
	if len(options.Names) == 0 && !options.Pins {
		goal.Edit.Upgrade = goal.Edit.Spec.Asked
	}
	for _, name := range options.Names {
		requests := goal.named(name, false)
		if requests == nil {
			goal.Edit.Obstacles = append(goal.Edit.Obstacles, notInstalled(name))
		}
		for _, request := range requests {
			owner := goal.Seen.Env.Owner(cmp.Or(goal.Seen.Env.Find(request.Manager, request.Name), &pyenv.Package{}))
			switch limit, _ := goal.Edit.Spec.Limit(request.Name); {
			case limit.Exact() && !options.Pins:
				goal.Edit.Obstacles = append(goal.Edit.Obstacles, report.Broken(report.WouldMoveAPin, request.Name+" is held at the tested version "+limit.String(), "the framework was tested with it",
					"`metalready upgrade --pins` moves it to the version that this MetalReady was tested with, and `metalready add NAME==VERSION` moves the framework to another."))
			case !limit.Exact():
				if goal.Edit.Upgrade = append(goal.Edit.Upgrade, request); goal.Seen.Sealed.Lock.Find(owner.Manager, owner.Name) == nil {
					goal.Edit.Spec = goal.Edit.Spec.With(request) // it was installed by hand
				}
			}
		}
	}
	for _, request := range goal.Edit.Upgrade {
		if request.Direct && !archiveOrCommit.MatchString(request.Line) {
			goal.Builds = append(goal.Builds, request)
		}
	}
	what := cmp.Or(strings.Join(options.Names, ", "), "your packages")
	goal.Unchanged = "Nothing to upgrade: that is the newest that fits."
	if notes := goal.notesOnOwnPins(); notes != nil {
		goal.Notes, goal.Unchanged = append(goal.Notes, notes...), "Nothing to upgrade: that is the newest that fits the framework's tested versions."
	}
	if options.Pins {
		if err := e.movePins(goal); err != nil {
			return nil, err
		}
		what, goal.Unchanged = "the tested versions", goal.Name+" already has this release's tested versions."
		goal.Check = unlessSkipped(options.NoCheck, "Run the check")
	}
	goal.History, goal.Title, goal.Done = "Upgraded "+what, "Upgrade "+what+" in "+goal.Name, "Upgraded "+what+"."
	return e.plan(ctx, *goal)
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
func (e *Engine) movePins(goal *Goal) error {
	choice, err := e.Stacks.Choose(goal.Seen.Record.Stack, e.Machine())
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
	was := goal.Seen.Sealed
	old, asked := was.Lock, was.Spec.Asked
	if goal.Manifest, err = e.manifestOf([]stack.Choice{choice}, lock); err != nil {
		return err
	}
	goal.Kind, goal.Manifest.Also = state.PinsUpgrade, was.Also
	wanted := withStack(*was.Spec, e.Stacks.SpecOf(old, framework), *goal.Manifest.Spec)
	if wanted.Project != nil { // or the next sync would go back to the version that the user once chose
		wanted.Project = new(*wanted.Project)
		wanted.Project.Pins = nil
	}
	samePython := pyenv.MinorVersion(old.Version("python")) == pyenv.MinorVersion(lock.Version("python"))
	goal.Edit.Input = resolve.Input{Spec: wanted, Previous: lock, Changed: asked, Upgrade: goal.Edit.Upgrade, Prefer: map[string]string{}}
	for _, wheel := range old.Wheels {
		if lock.Version(wheel.Name) != "" {
			continue
		}
		if goal.Edit.Prefer[wheel.Name] = wheel.Version; samePython || strings.HasSuffix(wheel.File, "-none-any.whl") {
			lock.Wheels = append(lock.Wheels, wheel)
		}
	}
	for _, request := range asked {
		if request.Direct && lock.Find(pyenv.Pip, request.Name) == nil && !slices.ContainsFunc(goal.Builds, request.Same) {
			goal.Builds = append(goal.Builds, request)
		}
	}
	return nil
}
