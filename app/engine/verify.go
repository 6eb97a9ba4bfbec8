package engine

import (
	"context"
	"errors"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"metalready/app/job"
	"metalready/app/state"
	"metalready/probes/base/child"
	"metalready/probes/base/progress"
	"metalready/probes/diagnose"
	"metalready/probes/drift"
	"metalready/probes/known"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/report"
	"metalready/probes/model/spec"
	"metalready/probes/pyenv"
	"metalready/probes/workload"
)

// unverified is the error of a change that was taken back because the result does not work.
type unverified []report.Finding

func (u unverified) Error() string { return u[0].Title + ": " + u[0].Evidence }

// triesSignedPython follows each linking, since mamba ignores a failure to sign Python.
const triesSignedPython = "import ctypes, sqlite3, ssl"

// verify holds the new state against its lock, and imports what the change could have broken.
func (e *Engine) verify(ctx context.Context, j *job.Job, r *revision, left untouched) error {
	j.Sink(progress.Stage{ID: progress.StageVerify, Title: "Verify the environment"})
	verifier, prefix := e.Tools.Verifier(j), r.record.Path
	var mu sync.Mutex
	var broken, unimportable []report.Finding
	var group errgroup.Group
	gather := func(into *[]report.Finding, find func() ([]report.Finding, error)) {
		group.Go(func() error {
			findings, err := find()
			mu.Lock()
			defer mu.Unlock()
			*into = append(*into, findings...)
			return err
		})
	}
	importFramework := func() ([]report.Finding, error) { return verifier.ImportFramework(ctx, prefix, &r.Manifest) }
	// Where every file is as it was installed, and none is the user's, an import would show nothing new.
	if r.Kind == state.Repair && r.Seen.Additions() != "" {
		gather(&broken, importFramework)
	}
	if r.plan.Relinks() {
		group.Go(func() error { return verifier.Try(ctx, prefix, triesSignedPython) })
	}
	if r.Seen == nil && len(r.Manifest.Spec.Asked) == 0 {
		return group.Wait() // a shipped lock, whose files were sealed a moment ago
	}
	var unchanged []pyenv.Package
	if r.Seen != nil && !r.plan.Relinks() { // conda's records say whose a distribution is
		unchanged = left.among(r.Seen.Env)
	}
	env := pyenv.ReadBeyond(prefix, unchanged)
	group.Go(func() error { return r.requireMatch(ctx, env, left) })
	r.conflicts = append(diagnose.Unmet(env, r.plan.Lock.Platform), diagnose.UnsharedOpenMP(ctx, env, r.plan.Lock.Platform)...)
	if r.Kind != state.Repair {
		if r.translated == nil { // for a project it stays a warning, which sinks no other line
			gather(&broken, func() ([]report.Finding, error) { return r.unmet(env), nil })
		}
		framework, packages := r.affected(env)
		if framework {
			gather(&broken, importFramework)
		}
		turns := make(chan struct{}, runtime.NumCPU())
		for _, pkg := range packages {
			gather(&unimportable, func() ([]report.Finding, error) {
				turns <- struct{}{}
				defer func() { <-turns }()
				return tryImport(ctx, verifier, prefix, pkg)
			})
		}
	}
	if err := group.Wait(); err != nil {
		return err
	}
	slices.SortFunc(unimportable, func(a, b report.Finding) int { return strings.Compare(a.Title, b.Title) })
	if r.Imports == importOrWarn {
		for _, finding := range unimportable {
			r.Notes = append(r.Notes, finding.Title+": "+finding.Evidence)
		}
	} else {
		broken = append(broken, unimportable...)
	}
	if len(broken) > 0 {
		return unverified(broken)
	}
	return nil
}

func (r *revision) installs(pkg *pyenv.Package) bool {
	return slices.ContainsFunc(r.plan.Install, func(f lockfile.File) bool { return f.Name == pkg.Name && f.Manager() == pkg.Manager })
}

// requireMatch compares the files that a change may have reached with the new manifest, and hashes the new ones.
func (r *revision) requireMatch(ctx context.Context, env *pyenv.Env, left untouched) error {
	sealed := &r.Manifest
	if r.Seen != nil && len(r.Seen.Drift.Added)+len(r.Seen.Drift.ByHand) == 0 { // or those are judged by what they overlap
		sealed = left.leftOutOf(r.Manifest, r.plan.Keep)
	}
	difference, err := drift.Of(ctx, env, sealed, false)
	if err != nil {
		return err
	}
	if !difference.Healthy() {
		return &report.Problem{Finding: difference.Findings()[0]}
	}
	installed := slices.DeleteFunc(slices.Clone(r.Manifest.Packages), func(pkg pyenv.Package) bool { return r.plan.Fresh || !r.installs(&pkg) })
	damage, err := pyenv.Verify(ctx, env.Prefix, installed, true)
	if len(damage) > 0 {
		return &report.Problem{Finding: drift.DamageFindings(damage, errPlanStale.Fix)[0]}
	}
	return err
}

// unmet finds what the packages that were just installed need and lack.
func (r *revision) unmet(env *pyenv.Env) []report.Finding {
	var evidence []string
	for _, unmet := range env.UnmetRequirements(r.plan.Lock.Platform) {
		if r.installs(unmet.Package) && unmet.Package.Manager == pyenv.Pip {
			evidence = append(evidence, unmet.String())
		}
	}
	if evidence == nil {
		return nil
	}
	return []report.Finding{report.Broken(report.RequirementsUnmet, "The new packages would lack what they need", report.Few(evidence), "Add those as well, or ask for another version.")}
}

// affected says whether the change reaches the framework, and which of the packages that were
// asked for: those that it installed, or that rest on one of them.
func (r *revision) affected(env *pyenv.Env) (framework bool, packages []*pyenv.Package) {
	graph := env.Graph(r.plan.Lock.Platform, r.Manifest.Spec.Extras())
	reached := func(manager, name string) bool {
		pkg := env.Find(manager, name)
		return pkg != nil && slices.ContainsFunc(slices.Collect(maps.Keys(graph.Closure(env.Owner(pkg)))), r.installs)
	}
	framework = r.Kind == state.GuardUpdate || r.relinksKept() || slices.ContainsFunc(r.Manifest.Spec.Protected, func(l spec.Limit) bool {
		return l.Exact() && (reached(pyenv.Pip, l.Name) || reached(pyenv.Conda, l.Name))
	})
	for i, pkg := range env.Packages {
		// These run in every Python, or are loaded with the framework.
		intrudes := func(f pyenv.File) bool {
			return strings.HasSuffix(f.Path, ".pth") || strings.HasSuffix(f.Path, "/sitecustomize.py") || strings.Contains(f.Path, "-plugins/")
		}
		framework = framework || r.installs(&env.Packages[i]) && slices.ContainsFunc(pkg.Files, intrudes)
	}
	for _, request := range r.Manifest.Spec.Asked {
		if r.Imports != importNothing && reached(request.Manager, request.Name) {
			packages = append(packages, env.Owner(env.Find(request.Manager, request.Name)))
		}
	}
	return framework && r.Seen != nil, packages
}

// relinksKept reports whether a package that stays has got another OpenMP library.
func (r *revision) relinksKept() bool {
	return slices.ContainsFunc(r.plan.Keep, func(was pyenv.Package) bool {
		return !slices.Equal(was.Files, r.Manifest.Find(was.Manager, was.Name).Files)
	})
}

func tryImport(ctx context.Context, verifier Verifier, prefix string, pkg *pyenv.Package) ([]report.Finding, error) {
	code := known.All()[pkg.Name].Import
	if modules := pkg.Modules(); code == "" && len(modules) > 0 {
		code = "import " + strings.Join(modules, ", ")
	} else if code == "" {
		return nil, nil
	}
	err := verifier.Try(ctx, prefix, code)
	failure, failed := errors.AsType[*child.Error](err)
	if !failed {
		return nil, err
	}
	evidence := "Python " + failure.Ending()
	if failure.ExitStatus != 0 {
		evidence = workload.LastError(failure.Tail)
	}
	finding := report.Broken(report.ImportFailed, pkg.String()+" cannot be imported", evidence,
		"If the error names a missing module, add that along with it. Otherwise ask for another version. --no-check installs it regardless.")
	if causes := job.CausesIn(failure.Tail); len(causes) > 0 {
		finding.Cause = causes[0].Title
	}
	return []report.Finding{finding}, nil
}
