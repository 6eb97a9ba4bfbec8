package engine

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"metalready/app/inspect"
	"metalready/app/job"
	"metalready/app/state"
	"metalready/installer/exported"
	"metalready/installer/pack"
	"metalready/installer/sources"
	"metalready/probes/base/progress"
	"metalready/probes/base/transient"
	"metalready/probes/machine"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/report"
	"metalready/probes/model/spec"
)

// exportPack writes one file from which the environment can be set up with no network.
func (e *Engine) exportPack(ctx context.Context, seen *inspect.Examined, options ExportOptions, result *report.Report) (*report.Report, error) {
	if err := requirePlaceForPack(options); err != nil {
		return nil, err
	}
	if err := e.Inspect.AwaitMachine(ctx, ""); err != nil {
		return nil, err
	}
	m, err := e.Inspect.MachineFrom(ctx, options.For)
	if err != nil {
		return nil, err
	}
	b := &rebuild{revision: revise(state.Setup, seen), env: exported.Of(seen.Record.Name, seen.Sealed, seen.Sealed.Lock), machine: m}
	b.seen = nil
	// Such a package only points at a folder of this machine.
	if names := b.env.LeaveOut(func(request spec.Request) bool { return request.Editable }); len(names) > 0 {
		result.Findings = append(result.Findings, report.Risky(report.LinesLeftOut, "Editable packages are left out of the pack", report.Few(names),
			"Hand on their folders too. Or add them again without -e, and export again."))
	}
	b.aim(&b.env.Lock)
	return e.Inspect.Do(ctx, "export of a pack", job.SinkFor(ctx, options.Sink), func(j *job.Job) (*report.Report, error) {
		if err := j.UseStore(ctx, "export of a pack"); err != nil {
			return nil, err
		}
		plan := &report.Plan{Title: "A pack of " + seen.Record.Name + " for " + machine.PlatformName(m.Platform())}
		if _, plan.Why = b.env.Fit(e.Inspect.Stacks, m); plan.Why != "" {
			findings, err := b.resolveForPack(ctx, e, j, plan)
			if result.Findings = append(result.Findings, findings...); err != nil {
				return nil, err
			}
		} else if err := b.buildLost(ctx, e, j, options); err != nil {
			return nil, err
		}
		env := exported.Of(seen.Record.Name, &b.next, b.plan.Lock)
		env.LeaveOut(func(request spec.Request) bool { return env.Wheel(request) == nil && request.Direct })
		files, err := e.packFiles(&env.Lock)
		if err != nil {
			return nil, err
		}
		plan.Stack, plan.Packages, plan.DiskBytes = env.Stack, packagesOf(&env.Lock), pack.Size(files)
		plan.DownloadBytes = sources.MissingBytes(e.Inspect.Store(), files)
		size := humanize.Bytes(uint64(plan.DiskBytes))
		if result.Plan, result.Verdict = plan, report.Judge(nil, result.Findings); options.DryRun {
			result.Summary, result.Form = "Nothing was saved. The pack would take "+size+".", report.Proposal
			return result, nil
		}
		if err := e.writePack(ctx, j, b.supply(), env, files, options); err != nil {
			return nil, err
		}
		result.Summary = fmt.Sprintf("Packed %s for %s, in %s.", env.Name, audience(env), size)
		result.Notes = append(result.Notes, differences(plan)...)
		result.Files, result.Notes = []string{options.Pack}, append(result.Notes, "Drop it on MetalReady's window, or give it to `metalready setup --pack`. That needs no network.")
		return result, nil
	})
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
	case present(options.Pack) && !options.Replace && !options.DryRun:
		return &WouldReplaceError{[]string{options.Pack}}
	}
	return nil
}

// buildLost builds again the wheels that have been cleaned out of the store, which needs consent.
func (b *rebuild) buildLost(ctx context.Context, e *Engine, j *job.Job, options ExportOptions) error {
	var lost []string
	for _, request := range e.unbuilt(b.revision) {
		lost = append(lost, request.String())
	}
	switch {
	case len(lost) == 0 || options.DryRun:
		return nil
	case !options.Rebuild:
		return report.BadRequest("The wheels that were built from "+report.Few(lost)+" have been cleaned away",
			"Run `metalready export --pack FILE --yes`, which builds them again and so runs their code.")
	}
	return e.buildSources(ctx, j, b.revision)
}

// resolveForPack gives the recorded machine a lock of its own, and the plan its differences.
func (b *rebuild) resolveForPack(ctx context.Context, e *Engine, j *job.Job, plan *report.Plan) ([]report.Finding, error) {
	if _, err := e.Inspect.Stacks.Choose(b.relative(e), b.machine); err != nil {
		return nil, err
	}
	wheelhouse, err := transient.Folder("", "pack")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(wheelhouse)
	reuse := reusing{env: b.env, holds: e.Inspect.Store().Holds}
	for i, request := range b.env.Spec.Asked {
		if exported.IsLocal(request) { // its wheel stands in for the folder
			wheel := b.env.Wheel(request)
			if b.env.Spec.Asked[i].Line, err = e.Inspect.Store().LinkInto(wheelhouse, wheel.File, wheel.SHA256); err != nil {
				return nil, err
			}
		}
	}
	packer := *e
	packer.Tools.Linker = func(context.Context, *job.Job, Supply) Linker { return reuse }
	b.elsewhere, b.record = true, new(*b.record)
	j.Sink(progress.Stage{ID: progress.StageResolve, Title: "Work out what that machine needs"})
	if err := b.resolve(ctx, &packer, j); err != nil {
		return nil, err
	}
	return b.finishLock(ctx, &packer, j, plan)
}

// reusing stands in for building, which cannot be done for another machine. It gives the wheels
// that were built here, where they run anywhere.
type reusing struct {
	Linker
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
