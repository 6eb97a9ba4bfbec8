package engine

import (
	"archive/zip"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"metalready/app/job"
	"metalready/installer/mend"
	"metalready/installer/resolve"
	"metalready/installer/sources"
	"metalready/installer/translate"
	"metalready/probes/base/progress"
	"metalready/probes/model/report"
	"metalready/probes/model/spec"
	"metalready/probes/pep508"
	"metalready/probes/proof"
	"metalready/probes/pycode"
	"metalready/probes/pyenv"
)

// lab tries other packages in an environment, each set in a transaction that is taken back.
type lab struct {
	engine   *Engine
	job      *job.Job
	resolver Resolver
	base     *revision // what each trial differs from
	needs    pycode.Needs
}

var errOnlyATrial = errors.New("it was only a trial")

func (l *lab) prove(ctx context.Context, readOnly bool) (*proof.Proof, error) {
	l.job.Sink(progress.Stage{ID: progress.StageVerify, Title: "Look for each name that the code uses"})
	outcomes, err := l.engine.Tools.Verifier(l.job).TryNames(ctx, l.base.record.Path, l.needs.Names, readOnly)
	if err != nil {
		return nil, err
	}
	return proof.Judge(l.needs, outcomes, pyenv.Read(l.base.record.Path)), nil
}

func (l *lab) proveAndTakeBack(ctx context.Context, r *revision) (result *proof.Proof, err error) {
	r.trial = func() error {
		result, err = l.prove(ctx, true)
		return errors.Join(err, errOnlyATrial)
	}
	if failure := l.engine.commit(ctx, l.job, r); !errors.Is(failure, errOnlyATrial) {
		return nil, failure
	}
	return result, err
}

// fork gives a copy that can be resolved and committed without changing the original.
func (r *revision) fork() *revision {
	other, input, t := *r, *r.input, *r.translated
	t.fitted = resolve.Fitted{Why: maps.Clone(t.fitted.Why), Left: slices.Clone(t.fitted.Left)}
	other.input, other.translated, other.Notes, other.trial = &input, &t, nil, nil
	return &other
}

// revise gives the revision that has these mends too, with its wheels built.
func (l *lab) revise(ctx context.Context, mends []spec.Mend) (*revision, error) {
	r := l.base.fork()
	if len(mends) == 0 {
		return r, nil
	}
	input := *r.input
	for _, one := range mends {
		r.applyMend(&input, one)
	}
	if err := l.engine.resolveSpec(ctx, l.job, r, input); err != nil {
		return nil, err
	}
	return r, l.engine.buildSources(ctx, l.job, r)
}

func (l *lab) Try(ctx context.Context, mends []spec.Mend) (*proof.Proof, error) {
	var words []string
	for _, one := range mends {
		words = append(words, strings.TrimSpace(one.Name+" "+one.Version))
	}
	l.job.Sink(progress.Stage{ID: progress.StageVerify, Title: "Try " + report.Few(words)})
	r, err := l.revise(ctx, mends)
	if err != nil {
		return nil, l.unlessUnfit(ctx, err)
	}
	if r.plan.Fresh || slices.ContainsFunc(mends, r.misses) {
		l.job.Sink.Logf("That does not fit with the other packages")
		return nil, nil
	}
	result, err := l.proveAndTakeBack(ctx, r)
	return result, l.unlessUnfit(ctx, err)
}

// misses reports whether the resolver has let a mend's version give way.
func (r *revision) misses(one spec.Mend) bool {
	return one.Version != "" && translate.VersionOf(one.Name, r.plan.Lock) != one.Version
}

// unlessUnfit passes over an error that only speaks against the packages that were tried.
func (l *lab) unlessUnfit(ctx context.Context, err error) error {
	_, conflicts := errors.AsType[resolve.Conflicts](err)
	problem, known := errors.AsType[*report.Problem](err)
	if conflicts || known && problem.ID == report.BuildFailed {
		l.job.Sink.Logf("That cannot be installed: %v", err)
		return context.Cause(ctx)
	}
	return err
}

func (l *lab) Releases(ctx context.Context, name string) ([]sources.Release, error) {
	offers, err := l.resolver.Releases(ctx, []string{name})
	return offers[name], err
}

func (l *lab) Wheel(ctx context.Context, name string, release sources.Release) *zip.Reader {
	l.job.Sink(progress.Activity("reading " + name + " " + release.Version))
	wheel, err := l.resolver.LookInto(ctx, name, release.Version, l.base.translated.Target)
	if err != nil {
		l.job.Sink.Logf("%s %s could not be read: %v", name, release.Version, err)
	}
	return wheel
}

func (l *lab) Freedom(name string) mend.Freedom {
	wanted := l.base.Manifest.Spec
	limit, _ := wanted.Limit(name)
	_, hashes := wanted.HashesOf(name, l.base.plan.Lock.Version(name))
	at := slices.IndexFunc(wanted.Asked, spec.Named(pyenv.Pip, name).Same)
	switch {
	case limit.Exact() || hashes != nil || translate.IsFramework(name):
		return mend.Fixed
	case at < 0:
		return mend.Open
	case wanted.Asked[at].Direct || !wanted.Project.AsksFor(wanted.Asked[at]) && wanted.Asked[at].Line != name:
		return mend.Fixed
	}
	// A pin that could not be kept says nothing for the version that took its place.
	line, _ := pep508.Parse(l.base.translated.LineFor(name))
	if strings.HasPrefix(line.Specifier, "==") && pep508.Meets(translate.VersionOf(name, l.base.plan.Lock), line.Specifier) {
		return mend.Pinned
	}
	return mend.Open
}
