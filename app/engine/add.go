package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"metalready/installer/miniforge"
	"metalready/installer/sources"
	"metalready/installer/txn"
	"metalready/installer/wheels"
	"metalready/probes/child"
	"metalready/probes/drift"
	"metalready/probes/lockfile"
	"metalready/probes/pep508"
	"metalready/probes/procs"
	"metalready/probes/progress"
	"metalready/probes/pyenv"
	"metalready/probes/report"
)

// PlanAdd plans to install packages under the environment's pins, and to record them in its lock.
func (e *Engine) PlanAdd(ctx context.Context, env string, requirements []string) (*Change, error) {
	for _, line := range requirements {
		if requirement, err := pep508.Parse(line); err != nil || requirement.URL != "" || requirement.Marker != "" {
			return nil, report.BadRequest(fmt.Sprintf("%q is not a package name with an optional version", line), "Write it like pandas or 'pandas>=2.2'.")
		}
	}
	record, err := e.resolveOurs(env)
	if err != nil {
		return nil, err
	}
	seen, err := e.examine(ctx, record, true)
	if err != nil {
		return nil, err
	}
	refuse := func(finding report.Finding, next ...report.Action) (*Change, error) {
		result := report.New(report.Fail, "Nothing was added. "+finding.Title+".")
		result.Env, result.Findings, result.Next = e.describe(record), []report.Finding{finding}, next
		return &Change{Report: result}, nil
	}
	if !seen.drift.Healthy() {
		return refuse(seen.drift.Findings()[0], repairAction(record.Name))
	}
	base, err := miniforge.Inspect(ctx, e.runner(), record.Base, seen.sealed.Lock.Platform)
	if err != nil && ctx.Err() == nil {
		return refuse(brokenBase(record), repairAction(record.Name))
	}
	files, err := e.resolveAdditions(ctx, seen, base, requirements)
	if failure, ok := errors.AsType[*child.Error](err); ok && strings.Contains(failure.Tail, "No solution found") {
		return refuse(refusal(failure.Tail, seen.sealed.Lock))
	}
	if err != nil {
		return nil, err
	}
	if len(files) == 0 {
		result := report.New(report.Pass, "That is already in the environment's lock.")
		result.Env = e.describe(record)
		return &Change{Report: result}, nil
	}
	return e.addition(ctx, seen, base, requirements, files), nil
}

// refusal words uv's explanation of why the requirements cannot be met.
func refusal(output string, lock *lockfile.Lock) report.Finding {
	_, reason, _ := strings.Cut(strings.Join(strings.Fields(output), " "), "Because ")
	reason, _, _ = strings.Cut(cmp.Or(reason, output), " hint:")
	for _, pinned := range lock.Packages() {
		if pin := pinned.Name + "==" + pinned.Version; strings.Contains(reason, " "+pin) {
			return report.Broken("would-move-a-pin", "That would move the pin "+pin, reason,
				"Ask for a version that suits the pin, or use another environment for it.")
		}
	}
	return report.Broken("no-wheel-for-python", "No ready-built package of that name and version suits this environment", reason, "Check the spelling and the version.")
}

func (e *Engine) resolveAdditions(ctx context.Context, seen *examined, base miniforge.Base, requirements []string) ([]lockfile.File, error) {
	lock, err := txn.Acquire(ctx, e.State.Lock(), "search for packages") // it may download uv
	if err != nil {
		return nil, err
	}
	defer lock.Release()
	scratch, err := os.MkdirTemp("", "metalready-add")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	from, pinned := sources.New(ctx, e.runner(), base.Tool, base.Python()), seen.sealed.Lock
	if err := e.store().Ensure(ctx, from.Item(*pinned.UV), func(int64) {}); err != nil {
		return nil, err
	}
	uv, unpackErr := wheels.Unpack(e.runner(), e.store(), *pinned.UV, scratch)
	settings, err := from.Pip()
	if err := cmp.Or(unpackErr, err); err != nil {
		return nil, err
	}
	held := seen.env.Distributions()
	for _, added := range seen.drift.Added {
		if added.Manager == pyenv.Pip {
			delete(held, added.Name) // not pinned, so it may move
		}
	}
	target := *pinned
	target.MinOS = cmp.Or(pyenv.MinorVersion(e.Machine().OSVersion), pinned.MinOS) // this lock is for this machine
	return uv.Resolve(ctx, wheels.Request{Target: &target, Requirements: requirements, Held: held, Settings: settings, Python: base.Python()})
}

func (e *Engine) addition(ctx context.Context, seen *examined, base miniforge.Base, requirements []string, files []lockfile.File) *Change {
	lock := *seen.sealed.Lock
	lock.Wheels, lock.Added = slices.Concat(lock.Wheels, files), slices.Concat(lock.Added, requirements)
	wanted := strings.Join(requirements, ", ")
	plan := &report.Plan{
		Title: "Add " + wanted + " to " + seen.record.Name, Stack: seen.record.Stack, Packages: packagesOf(&lockfile.Lock{Wheels: files}),
		DownloadBytes: sources.MissingBytes(e.store(), files), InUseBy: procs.Using(ctx, seen.record.Path),
	}
	plan.Steps = []string{"Keep the environment as it is now, for Undo", "Install, and record in its lock: " + report.List(plan.Packages)}
	for _, own := range seen.drift.Added {
		if version := (&lockfile.Lock{Wheels: files}).Version(own.Name); version != "" && own.Manager == pyenv.Pip {
			seen.drift.Usurpers = append(seen.drift.Usurpers, own)
			plan.Warnings = append(plan.Warnings, fmt.Sprintf("The %s that you installed is replaced by %s.", own, version))
		}
	}
	r := planRebuild(seen, &lock, "addition")
	plan.DiskBytes = r.diskBytes() + 4*plan.DownloadBytes
	change := &Change{
		Report: report.New(report.Pass, ""), Ask: true, operation: "addition to " + seen.record.Name,
		Stages: []string{progress.StageDownload, progress.StageInstall, progress.StageVerify},
	}
	change.Report.Env, change.Report.Plan = e.describe(seen.record), plan
	change.apply = func(ctx context.Context, j *job) (*report.Report, error) {
		if err := lock.Validate(); err != nil {
			return nil, err
		}
		record, notes, err := r.apply(ctx, j, base)
		if err != nil {
			return nil, err
		}
		return j.conclude(ctx, record, true, fmt.Sprintf("Added %s. No pin has moved.", wanted), notes...)
	}
	return change
}

// requireNoOverwrite refuses a new package that ships a pinned package's files, as a second
// distribution of TensorFlow does. Its metadata does not say so.
func requireNoOverwrite(kept, added []pyenv.Package) error {
	for _, pkg := range added {
		if path := drift.Overwrites(pkg, kept); path != "" {
			return report.NewProblem("would-move-a-pin", pkg.String()+" would overwrite pinned files, so nothing was added", path, "Use another environment for it.")
		}
	}
	return nil
}
