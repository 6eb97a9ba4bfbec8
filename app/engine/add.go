package engine

import (
	"context"
	"fmt"
	"strings"

	"metalready/installer/miniforge"
	"metalready/installer/sources"
	"metalready/installer/txn"
	"metalready/probes/base/progress"
	"metalready/probes/drift"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/report"
	"metalready/probes/pep508"
	"metalready/probes/procs"
	"metalready/probes/pyenv"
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
	lock, err := txn.Acquire(ctx, e.State.Lock(), "search for packages")
	if err != nil {
		return nil, err
	}
	defer lock.Release()
	search, err := e.newSearch(ctx, e.runner(), seen)
	if err != nil {
		return nil, err
	}
	defer search.close()
	files, refused, err := search.resolve(ctx, requirements)
	if err != nil {
		return nil, err
	}
	if refused != nil {
		return refuse(*refused)
	}
	if len(files) == 0 {
		result := report.New(report.Pass, "That is already in the environment's lock.")
		result.Env = e.describe(record)
		return &Change{Report: result}, nil
	}
	return e.addition(ctx, seen, search.base, requirements, files), nil
}

func (e *Engine) addition(ctx context.Context, seen *examined, base miniforge.Base, requirements []string, files []lockfile.File) *Change {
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
	r := planRebuild(seen, extended(seen.sealed.Lock, requirements, files), "addition")
	plan.DiskBytes = r.diskBytes() + 4*plan.DownloadBytes
	change := &Change{
		Report: report.New(report.Pass, ""), Ask: true, operation: "addition to " + seen.record.Name,
		Stages: []string{progress.StageDownload, progress.StageInstall, progress.StageVerify},
	}
	change.Report.Env, change.Report.Plan = e.describe(seen.record), plan
	change.apply = func(ctx context.Context, j *job) (*report.Report, error) {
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
			return report.NewProblem(report.WouldMoveAPin, pkg.String()+" would overwrite pinned files, so nothing was added", path, "Use another environment for it.")
		}
	}
	return nil
}
