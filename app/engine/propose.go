package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"metalready/app/job"
	"metalready/app/state"
	"metalready/installer/conda"
	"metalready/installer/resolve"
	"metalready/installer/sources"
	"metalready/probes/base/progress"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/report"
	"metalready/probes/model/spec"
	"metalready/probes/procs"
	"metalready/probes/pyenv"
)

// propose words a revision. done is the summary of a success that no check follows.
func (e *Engine) propose(ctx context.Context, r *revision, title, done string, check bool) *Change {
	plan := &report.Plan{Title: title, Stack: r.record.Stack, Packages: packagesOf(r.plan.Lock), Moves: r.plan.Moves}
	change := &Change{Report: report.Propose(plan, e.Inspect.Describe(r.record)), Ask: true, Stages: r.base.stages(), operation: string(r.kind) + " of " + r.record.Name}
	change.elsewhere = r.elsewhere
	missing := sources.MissingBytes(e.Inspect.Store(), r.plan.Archives())
	plan.DownloadBytes, plan.DiskBytes = r.base.downloadBytes+missing, r.base.diskBytes()+missing+r.plan.DiskBytes()
	inUse := []string{r.record.Path}
	if r.base.installer != nil || r.base.Prefix != r.record.Base {
		plan.Steps, inUse = []string{r.base.step}, append(inUse, r.base.Prefix)
	}
	plan.InUseBy = procs.Using(ctx, inUse...)
	if requests := e.unbuilt(r); len(requests) > 0 {
		plan.Steps, change.Stages = append(plan.Steps, describeBuilds(requests)...), append(change.Stages, progress.StageBuild)
		plan.Warnings = append(plan.Warnings, "Building from source runs that package's own code on this machine. Go ahead only if you trust it.")
	}
	if len(r.plan.Archives()) > 0 {
		change.Stages = append(change.Stages, progress.StageDownload)
	}
	change.Stages = append(change.Stages, progress.StageInstall, progress.StageVerify)
	if !r.plan.Fresh {
		plan.Steps = append(plan.Steps, "Keep what is replaced, for Undo")
	}
	plan.Steps = append(plan.Steps, report.DescribeMoves(r.plan.Moves)...)
	plan.Warnings = slices.Concat(plan.Warnings, r.base.warnings, r.warnings())
	if r.translated != nil {
		plan.Warnings = append(plan.Warnings, r.addressWarnings()...)
	}
	change.Report.Findings, change.Report.Notes = r.caveats(plan), slices.Concat(r.base.leftAlone, r.notes)
	change.Report.Verdict = report.Judge(nil, change.Report.Findings)
	if check {
		change.Stages = append(change.Stages, progress.StageCheck)
	}
	change.apply = func(ctx context.Context, j *job.Job) (*report.Report, error) {
		record, err := e.commit(ctx, j, r)
		if refusal := e.refusal(r.record, err); refusal != nil {
			return refusal.Report, nil
		} else if err != nil {
			return nil, err
		}
		if plan.Packages = packagesOf(r.plan.Lock); !r.plan.Fresh { // a build may have added to them
			plan.Moves = r.plan.Moves
		}
		return e.conclude(ctx, j, record, ending{summary: done, check: check, notes: r.notes, findings: slices.Concat(r.caveats(plan), r.conflicts)})
	}
	return change
}

// caveats gives what falls short of the request, and accounts in the plan for a project's lines.
func (r *revision) caveats(plan *report.Plan) []report.Finding {
	if r.translated == nil {
		return r.heldBack
	}
	return r.translated.account(r, plan)
}

func describeBuilds(requests []spec.Request) (steps []string) {
	var fromIndex []string
	for _, request := range requests {
		if request.Direct {
			steps = append(steps, "Build "+request.String()+", and install it with whatever it turns out to need. Nothing protected will move")
		} else {
			fromIndex = append(fromIndex, request.Line)
		}
	}
	if fromIndex != nil {
		steps = append(steps, "Build from source, once, and keep the wheel for Repair: "+strings.Join(fromIndex, ", "))
	}
	return steps
}

// warnings names what the revision does to packages that were installed by hand.
func (r *revision) warnings() (warnings []string) {
	if r.seen == nil {
		return nil
	}
	if edits := r.seen.Drift.EditsOf(r.plan.Remove); len(edits) > 0 {
		warnings = append(warnings, "Your changes to "+report.Few(edits)+" will remain only in the state kept for Undo. Make them again afterwards.")
	}
	after := &pyenv.Env{Python: r.plan.Lock.Version("python")}
	for _, own := range r.seen.Drift.Added {
		file := r.plan.Lock.Find(own.Manager, own.Name)
		if file != nil && file.Version != own.Version {
			warnings = append(warnings, fmt.Sprintf("The %s that you installed is replaced by %s.", own, file.Version))
		} else if file == nil && !slices.ContainsFunc(r.unwanted, func(pkg pyenv.Package) bool { return pkg.Metadata == own.Metadata }) {
			after.Packages = append(after.Packages, own)
		}
	}
	for _, file := range r.plan.Install {
		after.Packages = append(after.Packages, pyenv.Package{Name: file.Name, Version: file.Version, Build: file.Build, Manager: file.Manager()})
	}
	for _, unmet := range after.UnmetRequirements(r.plan.Lock.Platform) {
		if unmet.Has != "" {
			warnings = append(warnings, unmet.String()+". It stays, but may not work.")
		}
	}
	return warnings
}

// refusal gives the answer for a change that cannot be made or did not work, or nil for any other error.
func (e *Engine) refusal(record *state.Record, err error) *Change {
	if findings, ok := errors.AsType[unverified](err); ok {
		return e.answer(record, report.Fail, "The change was taken back. "+findings[0].Title+".", findings...)
	}
	conflicts, ok := errors.AsType[resolve.Conflicts](err)
	if !ok {
		return nil
	}
	var findings []report.Finding
	for _, conflict := range conflicts {
		findings = append(findings, conflict.Finding())
	}
	return e.refuse(record, findings...)
}

func (e *Engine) refuse(record *state.Record, obstacles ...report.Finding) *Change {
	summary := "Nothing was changed. " + obstacles[0].Title + "."
	if len(obstacles) > 1 {
		summary = fmt.Sprintf("Nothing was changed. %d things are in the way.", len(obstacles))
	}
	return e.answer(record, report.Fail, summary, obstacles...)
}

// ending is how to report a change that was made.
type ending struct {
	summary  string // what was done
	check    bool
	notes    []string
	findings []report.Finding
}

// conclude ends a change that committed: it makes the environment known to other programs,
// and checks it.
func (e *Engine) conclude(ctx context.Context, j *job.Job, record *state.Record, end ending) (*report.Report, error) {
	if err := conda.Register(e.Inspect.UserHome, record.Path); err != nil {
		end.notes = append(end.notes, fmt.Sprintf("The environment could not be added to conda's list: %v", err))
	}
	if err := e.registerKernel(record); err != nil {
		end.notes = append(end.notes, fmt.Sprintf("Its Jupyter kernel could not be registered: %v", err))
	}
	result := report.New(report.Pass, end.summary)
	var err error
	if end.check {
		var checked *report.Report
		if checked, err = e.Tools.Verifier(j).Check(ctx, record); err == nil {
			result = checked
		} else { // the change stands all the same
			result = job.Failure(err)
			result.Summary = end.summary + " The check that followed did not finish."
		}
	}
	result.Env, result.Notes = e.Inspect.Describe(record), append(result.Notes, end.notes...)
	result.Findings = report.Merge(result.Findings, end.findings)
	if result.Verdict == report.Pass {
		if result.Verdict = report.Judge(nil, result.Findings); result.Verdict != report.Pass && end.check {
			result.Summary += " " + result.Findings[0].Title + "."
		}
	}
	return result, err
}

func packagesOf(lock *lockfile.Lock) []report.Package {
	var packages []report.Package
	for _, file := range lock.Packages() {
		packages = append(packages, report.Package{Name: file.Name, Version: file.Version})
	}
	slices.SortFunc(packages, func(a, b report.Package) int { return strings.Compare(a.Name, b.Name) })
	return packages
}
