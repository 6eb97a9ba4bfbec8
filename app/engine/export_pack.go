package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"metalready/app/home"
	"metalready/app/job"
	"metalready/installer/exported"
	"metalready/installer/miniforge"
	"metalready/installer/resolve"
	"metalready/installer/sources"
	"metalready/probes/base/plainfile"
	"metalready/probes/base/progress"
	"metalready/probes/base/transient"
	"metalready/probes/machine"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/report"
	"metalready/probes/model/spec"
)

// planPack plans one file from which the environment can be set up with no network.
func (e *Engine) planPack(ctx context.Context, seen *home.Examined, options ExportOptions, result *report.Report) (*Change, error) {
	if err := requirePlaceForPack(options); err != nil {
		return nil, err
	}
	r, err := e.reviseForPack(ctx, seen, options.For)
	if err != nil {
		return nil, err
	}
	files, err := e.packFiles(r.plan.Lock)
	if err != nil {
		return nil, err
	}
	plan := &report.Plan{
		Title: "A pack of " + r.Name + " for " + machine.PlatformName(r.Machine.Platform()), Why: r.Why, Stack: r.plan.Lock.Stack,
		Packages: packagesOf(r.plan.Lock), DiskBytes: lockfile.Size(files), DownloadBytes: sources.MissingBytes(e.Store(), files), Warnings: e.buildWarnings(r),
	}
	result.Findings = append(result.Findings, r.caveats(plan)...)
	result.Form, result.Plan, result.Verdict = report.Proposal, plan, report.Judge(nil, result.Findings)
	size := humanize.Bytes(uint64(plan.DiskBytes))
	result.Summary = "Nothing was saved. The pack would take " + size + "."
	write := Step{Words: []string{"Write " + options.Pack}, Stages: []string{progress.StageDownload, progress.StagePack}}
	write.work = func(ctx context.Context, j *job.Job) error {
		env := r.exported()
		result.Summary = fmt.Sprintf("Packed %s for %s, in %s.", env.Name, audience(env), size)
		result.Notes = append(result.Notes, differences(plan)...)
		result.Notes = append(result.Notes, "Drop it on MetalReady's window, or give it to `metalready setup --pack`. That needs no network.")
		return e.writePack(ctx, j, r.supply(), env, options)
	}
	holdStore := Step{work: func(ctx context.Context, j *job.Job) error { return j.UseStore(ctx, exportOfPack) }}
	change := exporting(exportOfPack, result, []string{options.Pack}, holdStore, e.build(r), write)
	change.Ask = len(e.unbuilt(r)) > 0 // wheels that have been cleaned away
	return change, nil
}

const exportOfPack = "export of a pack"

// reviseForPack aims at the lock that a pack is to hold: the environment's own, or one for the recorded machine.
func (e *Engine) reviseForPack(ctx context.Context, seen *home.Examined, recording string) (*revision, error) {
	if err := e.AwaitMachine(ctx, ""); err != nil {
		return nil, err
	}
	goal, err := e.newGoal(ctx, SetupOptions{Name: seen.Record.Name, From: recording})
	if err != nil {
		return nil, err
	}
	goal.Export, goal.Manifest = exported.Of(goal.Name, seen.Sealed, seen.Sealed.Lock), *seen.Sealed
	goal.Base = &basePlan{Base: miniforge.At(seen.Record.Base)}
	// Such a package only points at a folder of this machine.
	if names := goal.Export.LeaveOut(func(request spec.Request) bool { return request.Editable }); len(names) > 0 {
		goal.Caveats = []report.Finding{report.Risky(report.LinesLeftOut, "Editable packages are left out of the pack", report.Few(names),
			"Hand on their folders too. Or add them again without -e, and export again.")}
	}
	_, goal.Why = goal.Export.Fit(e.Stacks, goal.Machine)
	r := e.revise(ctx, goal)
	r.sources = withLogins(seen.Sealed.Spec)
	r.aim(&r.Export.Lock)
	if goal.Why == "" {
		return r, nil
	}
	return r, e.resolving(ctx, func(j *job.Job) error { return e.resolveForPack(ctx, j, r) })
}

// exported gives the revision as a pack holds it.
func (r *revision) exported() *exported.Env {
	env := exported.Of(r.Name, &r.Manifest, r.plan.Lock)
	env.LeaveOut(func(request spec.Request) bool { return env.Wheel(request) == nil && request.Direct })
	return env
}

// audience names the macOS too: for a recording that lacks its version, the newest is assumed.
func audience(env *exported.Env) string {
	if env.MinOS == "" {
		return machine.PlatformName(env.Platform)
	}
	return machine.PlatformName(env.Platform) + " with macOS " + env.MinOS + " or later"
}

// differences words how a pack for another machine differs from this environment.
func differences(plan *report.Plan) []string {
	var changes []string
	for _, line := range plan.Requirements {
		if line.Outcome != report.Kept {
			changes = append(changes, line.Line+" → "+cmp.Or(line.Result(), line.Outcome.Word()))
		}
	}
	if changes == nil {
		return nil
	}
	return []string{"That machine gets other versions: " + strings.Join(changes, ", ") + "."}
}

func requirePlaceForPack(options ExportOptions) error {
	info, err := os.Stat(options.Pack)
	switch {
	case err == nil && !info.Mode().IsRegular(), strings.HasSuffix(options.Pack, "/"):
		return report.BadRequest(options.Pack+" is not a file", "Give the pack a name, such as course.metalpack.")
	case plainfile.Present(options.Pack) && !options.Replace && !options.DryRun:
		return &WouldReplaceError{[]string{options.Pack}}
	}
	return nil
}

// resolveForPack gives the recorded machine a lock of its own.
func (e *Engine) resolveForPack(ctx context.Context, j *job.Job, r *revision) error {
	wheelhouse, err := transient.Folder("", "pack")
	if err != nil {
		return err
	}
	defer os.RemoveAll(wheelhouse)
	asked := r.Export.Spec.Asked
	for i, request := range asked {
		if exported.IsLocal(request) { // its wheel stands in for the folder
			wheel := r.Export.Wheel(request)
			if asked[i].Line, err = e.Store().LinkInto(wheelhouse, wheel.File, wheel.SHA256); err != nil {
				return err
			}
		}
	}
	r.Elsewhere, r.builder = true, reusing{env: r.Export, holds: e.Store().Holds}
	if err := e.resolveAnew(&r.Goal); err != nil {
		return err
	}
	err = r.Project.resolve(ctx, e, j, r)
	if conflicts, unmet := errors.AsType[resolve.Conflicts](err); unmet {
		return &report.Problem{Finding: conflicts[0].Finding()}
	} else if err != nil {
		return err
	}
	return e.buildSources(ctx, j, r)
}

// reusing stands in for building, which cannot be done for another machine. It gives the wheels
// that were built here, where they run anywhere.
type reusing struct {
	env   *exported.Env
	holds func(sha256 string) bool
}

func (r reusing) BuildWheel(_ context.Context, _ *lockfile.Lock, request spec.Request, _ string) (lockfile.File, error) {
	if at := slices.IndexFunc(r.env.Spec.Asked, request.Same); at >= 0 {
		request.Name = r.env.Spec.Asked[at].Name
	}
	wheel := r.env.Wheel(request)
	if wheel != nil && strings.HasSuffix(wheel.File, "-none-any.whl") && r.holds(wheel.SHA256) && (request.Direct || request.Line == wheel.Name+"=="+wheel.Version) {
		return *wheel, nil
	}
	return lockfile.File{}, report.NewProblem(report.NeedsCompiler, request.String()+" has to be built on the machine that it is for", "",
		"Set the environment up on such a machine with `metalready setup --lock`, and make the pack there.")
}
