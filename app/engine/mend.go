package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"metalready/app/job"
	"metalready/installer/mend"
	"metalready/installer/resolve"
	"metalready/installer/translate"
	"metalready/probes/model/spec"
	"metalready/probes/proof"
)

var mendStep = fmt.Sprintf("Look for each name that the code takes from other packages. Where one is missing, add its package or take "+
	"the nearest release that has it, in at most %d trials. Such a release may need one of its own packages built from source", mend.MaxTrials)

const goBackStep = "If the code needs what this release of the framework has lost, go back to the newest that has it"

// mends reports whether a revision is held to its project's code.
func (r *revision) mends() bool {
	return r.Project != nil && r.Export == nil && r.Check != "" && len(r.Project.read.Code.Imports) > 0
}

// searchesAgain reports whether the last check has missed names, and the code is not the one that was searched for.
func (r *revision) searchesAgain() bool {
	missed := func(id string) bool { return lastFailedWith(r.record, id) != nil }
	return r.mends() && r.record.Project.Searched != r.Project.needs.Digest() && slices.ContainsFunc(proof.Mendable, missed)
}

// commitMended is commit, with the packages that the project's code turns out to need. The mends are
// part of the one change.
func (e *Engine) commitMended(ctx context.Context, j *job.Job, r *revision) error {
	l := &lab{engine: e, job: j, base: r, needs: r.Project.needs, resolver: e.resolverOf(ctx, j, r)}
	search := &mend.Search{Lab: l, Target: r.translated.Target, Framework: r.frameworkToMend()}
	if r.plan.Fresh { // it is committed first, so that each trial is a small patch
		if err := e.commit(ctx, j, r); err != nil {
			return err
		}
		if err := l.mendNewFolder(ctx, r, search); err != nil {
			r.note("The search for releases that fit the code did not finish: " + job.Failure(err).Findings[0].Title + ".")
		}
		return nil
	}
	r.trial = func() (err error) {
		if search.Proof, err = l.prove(ctx, true); err == nil && search.HasWork() {
			return errOnlyATrial
		}
		return err
	}
	if err := e.commit(ctx, j, r); !errors.Is(err, errOnlyATrial) {
		r.proof = search.Proof
		return err
	}
	if err := search.Run(ctx); err != nil {
		return err
	}
	return l.commitBest(ctx, r, search)
}

func (l *lab) mendNewFolder(ctx context.Context, r *revision, search *mend.Search) (err error) {
	if search.Proof, err = l.prove(ctx, false); err != nil {
		return err
	}
	if r.proof = search.Proof; !search.HasWork() {
		return nil
	}
	seen, err := l.engine.Compare(ctx, r.saved, false)
	if err != nil {
		return err
	}
	l.base = r.fork()
	l.base.Seen, l.base.amends = seen, true
	l.base.input.Previous, l.base.input.Installed = seen.Sealed.Lock, seen.Env
	if err := search.Run(ctx); err != nil || len(search.Mends) == 0 {
		return err
	}
	return l.commitBest(ctx, r, search)
}

func (l *lab) commitBest(ctx context.Context, r *revision, search *mend.Search) error {
	mended, err := l.revise(ctx, search.Mends)
	if err != nil {
		return err
	}
	if err := l.engine.commit(ctx, l.job, mended); err != nil {
		return err
	}
	r.adopt(mended, search)
	return nil
}

// adopt makes a revision tell of what was installed in the end.
func (r *revision) adopt(mended *revision, search *mend.Search) {
	r.Manifest, r.translated, r.conflicts, r.proof = mended.Manifest, mended.translated, mended.conflicts, search.Proof
	if r.plan.Fresh {
		r.plan.Lock = mended.plan.Lock
	} else {
		r.plan = mended.plan
	}
	r.note(mended.Notes...)
	for _, one := range search.Mends {
		r.note(fmt.Sprintf("Installed %s %s for the code: %s", one.Name, translate.VersionOf(one.Name, r.plan.Lock), one.Why))
		if translate.IsFramework(one.Name) {
			r.noteFaultsThatRemain()
		}
	}
	if search.GaveUp {
		r.note(fmt.Sprintf("The search for releases that fit the code ended after its %d trials.", mend.MaxTrials))
	}
}

// applyMend asks for a mend in the place of the project's line, and has the spec remember it.
func (r *revision) applyMend(input *resolve.Input, one spec.Mend) {
	from := *input.Spec.Project
	if at := slices.IndexFunc(from.Mends, func(old spec.Mend) bool { return old.Name == one.Name }); at >= 0 {
		one.Instead = from.Mends[at].Instead
	} else {
		one.Instead = r.translated.LineFor(one.Name)
	}
	from.Mends = spec.WithMends(from.Mends, one)
	input.Spec.Project = &from
	if translate.IsFramework(one.Name) {
		holdAt(input, one.Name, one.Version)
		return
	}
	request := r.translated.RequestFor(one)
	input.Spec = input.Spec.With(request)
	input.Changed = append(slices.DeleteFunc(slices.Clone(input.Changed), request.Same), request)
}

// applyKnownMends adds what the list has forgotten. It repeats an environment's mends too, as far
// as the project's lines for those packages are as they were.
func (r *revision) applyKnownMends(input *resolve.Input) {
	if r.mends() {
		input.Spec.Project.Searched = r.Project.needs.Digest()
	}
	for _, one := range r.Project.forgotten {
		r.applyMend(input, one)
	}
	if r.Seen == nil || r.Seen.Sealed.Spec.Project == nil {
		return
	}
	r.repeatFrameworkMend(input)
	for _, one := range r.Seen.Sealed.Spec.Project.Mends {
		stillAsked := slices.ContainsFunc(r.Seen.Sealed.Spec.Asked, func(request spec.Request) bool { return request.Line == one.Request().Line })
		if stillAsked && r.translated.LineFor(one.Name) == one.Instead {
			r.applyMend(input, one)
		}
	}
}

// noticeForgotten has the next resolution add what the code imports and this one lacks. It reports whether there is any.
func (p *projectSetup) noticeForgotten(r *revision) bool {
	if p.forgotten != nil || r.Export != nil || len(p.doubts) > 0 {
		return false
	}
	p.forgotten = r.translated.Forgotten(p.needs, r.plan.Lock)
	return p.forgotten != nil
}
