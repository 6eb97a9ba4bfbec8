package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"metalready/app/job"
	"metalready/installer/resolve"
	"metalready/installer/sources"
	"metalready/installer/translate"
)

// maxTrials bounds the pairs of a Python and a framework's release that are tried.
const maxTrials = 8

// resolve starts again if the project's packages turn out to need another framework, or if
// nothing fits the Python and the release that were chosen.
func (p *projectSetup) resolve(ctx context.Context, e *Engine, j *job.Job, r *revision) error {
	in := p.toTranslate(e, r)
	chosenStack := in.Stack
	offers, err := e.lookUp(ctx, j, r, &in)
	if err != nil {
		return err
	}
	var firstFailure error // says the most, since it is about the best choice
	for len(in.Failed) < maxTrials {
		p.keepFrameworks(&in)
		t, err := p.translate(&in)
		if err != nil {
			return cmp.Or(firstFailure, err)
		}
		trial := t.Trial()
		err = e.resolveTranslated(ctx, j, r, t, func() (resolve.Input, error) { return p.start(e, r, t, offers, chosenStack) })
		if _, unmet := errors.AsType[resolve.Conflicts](err); unmet {
			j.Sink.Logf("Nothing fits Python %s with release %s of the framework: %v", trial.Python, trial.Framework, err)
			in.Failed, firstFailure = append(in.Failed, trial), cmp.Or(firstFailure, err)
			continue
		}
		if err != nil {
			return err
		}
		more := slices.DeleteFunc(t.Unplanned(r.plan.Lock), func(id string) bool { return slices.Contains(in.Also, id) })
		if doubtsMore := p.doubtLinesLeft(r); len(more) == 0 && !doubtsMore && !p.noticeForgotten(r) {
			r.Notes, r.Caveats = slices.Concat(t.Notes, r.Notes), slices.Concat(r.Caveats, p.nothingRemoved())
			return nil
		}
		in.Also = append(in.Also, more...)
	}
	return firstFailure
}

// translate lets a version that the user has chosen leave a stack that lacks it, as Keras 3 does the one for Keras 2.
func (p *projectSetup) translate(in *translate.Input) (*translate.Translation, error) {
	t, err := translate.Project(*in)
	if err != nil {
		return nil, err
	}
	if t.MeetsPins() != nil && in.Stack != "" && in.Stack != t.Frameworks[0].Choice.Framework {
		in.Stack = t.Frameworks[0].Choice.Framework
		return p.translate(in)
	}
	return t, t.MeetsPins()
}

func (p *projectSetup) toTranslate(e *Engine, r *revision) translate.Input {
	in := translate.Input{
		Project: p.read, Machine: r.Machine, Stacks: e.Stacks, Stack: cmp.Or(p.Stack, p.stored().Stack), Sources: r.sources,
		Guesses: p.guesses(), Python: p.python, FollowsPython: p.followsPython(), Pins: p.pins(),
		Policy: p.policy(r), Mends: p.earlierMends(), Uses: p.needs.Names,
	}
	if r.Export == nil && !p.isBare() { // which names every version, so that none is chosen by its date
		in.Now = time.Now()
	}
	if p.asOf != nil {
		in.AsOf = *p.asOf
	}
	if p.seen != nil {
		in.Current, in.Afresh = p.seen.Sealed.Lock, p.redates()
	}
	return in
}

// start makes the revision that of a translation, and gives the resolver's input.
func (p *projectSetup) start(e *Engine, r *revision, t *translate.Translation, offers map[string][]sources.Release, chosenStack string) (resolve.Input, error) {
	input, err := t.Start()
	if err != nil {
		return input, err
	}
	r.Stacks = nil
	for _, framework := range t.Frameworks {
		r.Stacks = append(r.Stacks, framework.Choice)
	}
	if r.Manifest, err = e.manifestOf(r.Stacks, input.Previous); err != nil {
		return input, err
	}
	input.Offers, input.Spec.Project, input.Spec.Variables = offers, p.toRemember(chosenStack), p.variables()
	p.keepWhatIsThere(&input, t.Unsettled())
	r.translate(t, input)
	r.applyKnownMends(&input)
	return input, nil
}
