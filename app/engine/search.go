package engine

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"metalready/installer/miniforge"
	"metalready/installer/sources"
	"metalready/installer/wheels"
	"metalready/probes/base/child"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/report"
	"metalready/probes/pyenv"
)

// search finds wheels that fit an environment's pins. Its maker holds the lock, since it
// may download uv.
type search struct {
	base    miniforge.Base
	uv      wheels.UV
	request wheels.Request
}

func (e *Engine) newSearch(ctx context.Context, run child.Runner, seen *examined) (*search, error) {
	pinned := *seen.sealed.Lock
	pinned.MinOS = cmp.Or(pyenv.MinorVersion(e.Machine().OSVersion), pinned.MinOS) // additions are for this machine
	base, err := miniforge.Inspect(ctx, run, seen.record.Base, pinned.Platform)
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), error(&report.Problem{Finding: brokenBase(seen.record)}))
	}
	from := sources.New(ctx, run, base.Tool, base.Python())
	settings, err := from.Pip()
	if err := cmp.Or(err, e.store().Ensure(ctx, from.Item(*pinned.UV), func(int64) {})); err != nil {
		return nil, err
	}
	s := &search{base: base, request: wheels.Request{Target: &pinned, Held: seen.env.Distributions(), Settings: settings, Python: base.Python()}}
	for _, added := range seen.drift.Added {
		if added.Manager == pyenv.Pip {
			delete(s.request.Held, added.Name) // not pinned, so it may move
		}
	}
	scratch, err := os.MkdirTemp("", "metalready-search")
	if err != nil {
		return nil, err
	}
	if s.uv, err = wheels.Unpack(run, e.store(), *pinned.UV, scratch); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *search) close() { _ = os.RemoveAll(s.uv.Scratch) }

// resolve gives the files to add, or the reason why the requirements cannot be met.
func (s *search) resolve(ctx context.Context, requirements []string) ([]lockfile.File, *report.Finding, error) {
	s.request.Requirements = requirements
	files, err := s.uv.Resolve(ctx, s.request)
	if failure, ok := errors.AsType[*child.Error](err); ok && (strings.Contains(failure.Tail, "No solution found") || strings.Contains(failure.Tail, "Couldn't parse requirement")) {
		return nil, new(refusal(failure.Tail, s.request.Target)), nil
	}
	return files, nil, err
}

// extended gives a lock with the user's additions.
func extended(pinned *lockfile.Lock, requirements []string, files []lockfile.File) *lockfile.Lock {
	lock := *pinned
	lock.Wheels, lock.Added = slices.Concat(lock.Wheels, files), slices.Concat(lock.Added, requirements)
	return &lock
}

// refusal words uv's explanation of why the requirements cannot be met.
func refusal(output string, lock *lockfile.Lock) report.Finding {
	_, reason, _ := strings.Cut(strings.Join(strings.Fields(output), " "), "Because ")
	reason, _, _ = strings.Cut(cmp.Or(reason, output), " hint:")
	for _, pinned := range lock.Packages() {
		if pin := pinned.Name + "==" + pinned.Version; strings.Contains(reason, " "+pin) {
			return report.Broken(report.WouldMoveAPin, "That would move the pin "+pin, reason,
				"Ask for a version that suits the pin, or use another environment for it.")
		}
	}
	return report.Broken(report.NoWheelForPython, "No ready-built package of that name and version suits this environment", reason, "Check the spelling and the version.")
}
