package engine

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"metalready/app/inspect"
	"metalready/app/job"
	"metalready/app/state"
	"metalready/installer/miniforge"
	"metalready/installer/resolve"
	"metalready/probes/base/progress"
	"metalready/probes/known"
	"metalready/probes/model/report"
	"metalready/probes/model/spec"
	"metalready/probes/network"
	"metalready/probes/pep508"
	"metalready/probes/pyenv"
)

// PackageOptions is what every change of packages takes.
type PackageOptions struct {
	Env     string
	NoCheck bool // do not try importing the packages, nor run a check
	IndexChoices
	Sink progress.Sink // hears how the planning goes; may be nil
}

// edit is a change of packages, as an edit of the spec.
type edit struct {
	*revision
	input resolve.Input
	// lenient leaves out the changed requests that cannot be met, with a note.
	lenient     bool
	prepare     func(*job.Job) error // completes input, where that takes the index; may be nil
	title, done string
	unchanged   string // the summary if there turns out to be nothing to do
}

// beginEdit examines an environment whose packages are to change.
func (e *Engine) beginEdit(ctx context.Context, kind state.Kind, options PackageOptions) (*edit, error) {
	record, err := e.Inspect.FindOurs(options.Env)
	if err != nil {
		return nil, err
	}
	if err := e.Inspect.AwaitMachine(ctx, ""); err != nil {
		return nil, err
	}
	// Starting pip takes as long as examining, and its answer serves the download too.
	pip := sync.OnceValues(func() (network.PipSettings, error) { return e.Tools.Pip(ctx, miniforge.Base{Prefix: record.Base}) })
	go func() { _, _ = pip() }()
	seen, err := e.Inspect.Examine(ctx, record, false)
	if err != nil {
		return nil, err
	}
	ed := &edit{revision: revise(kind, seen), input: resolve.Input{Spec: *seen.Sealed.Spec, Previous: seen.Sealed.Lock, Installed: seen.Env}}
	if ed.pip = pip; options.NoCheck {
		ed.imports = importNothing
	}
	if kind != state.Addition { // which may bring further sources first
		return ed, ed.decline(options.MyIndexFor)
	}
	return ed, nil
}

func (e *Engine) repairFirst(seen *inspect.Examined) *Change {
	change := e.refuse(seen.Record, seen.Drift.Findings()[0])
	change.Report.Next = []report.Action{inspect.RepairAction(seen.Record.Name)}
	return change
}

// planEdit resolves an edited spec and proposes the result. obstacles are those found already,
// which are listed together with the resolver's.
func (e *Engine) planEdit(ctx context.Context, ed *edit, sink progress.Sink, check bool, obstacles ...report.Finding) (*Change, error) {
	if !present(ed.base.Python()) {
		return nil, &report.Problem{Finding: brokenBase(ed.record)}
	}
	err := e.resolving(ctx, sink, func(j *job.Job) error {
		if ed.prepare != nil {
			if err := ed.prepare(j); err != nil {
				return err
			}
		}
		if !ed.lenient {
			return e.resolveSpec(ctx, j, ed.revision, ed.input)
		}
		left, err := e.resolveMost(ctx, j, ed.revision, ed.input)
		for _, conflict := range left {
			ed.notes = append(ed.notes, conflict.Name+" stays as you installed it, but Repair and export do not cover it. "+conflict.Finding().Title+".")
		}
		return err
	})
	if refusal := e.refusal(ed.record, err); refusal != nil {
		return e.refuse(ed.record, append(obstacles, refusal.Report.Findings...)...), nil
	} else if err != nil {
		return nil, err
	}
	if len(obstacles) > 0 {
		return e.refuse(ed.record, obstacles...), nil
	}
	if ed.changesNothing() {
		change := e.answer(ed.record, report.Judge(nil, ed.heldBack), ed.unchanged, ed.heldBack...)
		change.Report.Notes = ed.notes
		return ed.accounted(change), nil
	}
	return e.propose(ctx, ed.revision, ed.title, ed.done, check), nil
}

func (r *revision) changesNothing() bool {
	was, is := r.seen.Sealed, r.next
	asked := func(a, b spec.Request) bool { return a.Manager == b.Manager && a.String() == b.String() }
	lacks := func(request spec.Request) bool {
		return !slices.ContainsFunc(was.Spec.Asked, func(old spec.Request) bool { return asked(old, request) })
	}
	return len(r.plan.Install)+len(r.plan.Remove)+len(r.builds) == 0 && len(was.Spec.Asked) == len(is.Spec.Asked) && !slices.ContainsFunc(is.Spec.Asked, lacks) &&
		slices.Equal(was.Spec.Protected, is.Spec.Protected) && was.Edition() == is.Edition() && slices.Equal(was.Also, is.Also) && slices.Equal(was.Variables, is.Variables) &&
		slices.Equal(was.Spec.Variables, is.Spec.Variables) && sameSources(was.Spec.Sources, is.Spec.Sources)
}

// sameSources compares them as they are stored.
func sameSources(a, b []spec.Source) bool {
	first, _ := json.Marshal(a)
	second, _ := json.Marshal(b)
	return len(a)+len(b) == 0 || bytes.Equal(first, second)
}

func describeSearch(input resolve.Input) string {
	if wanted := slices.Concat(input.Changed, input.Upgrade); len(wanted) > 0 {
		return "asking the index about " + wordRequests(wanted)
	}
	return "finding versions that fit"
}

func wordRequests(requests []spec.Request) string {
	var words []string
	for _, request := range requests {
		words = append(words, request.String())
	}
	return report.Few(words)
}

// named finds what a name that the user typed stands for in an environment: a request of
// theirs, else an installed package. It may be both pip's and conda's.
func (ed *edit) named(typed string, conda bool) (requests []spec.Request) {
	name := known.RealName(pep508.Normalize(typed))
	candidates := []spec.Request{spec.Named(pyenv.Pip, name), spec.Named(pyenv.Conda, strings.ToLower(typed))}
	if conda {
		candidates = candidates[1:]
	}
	for _, request := range ed.input.Spec.Asked {
		if slices.ContainsFunc(candidates, request.Same) {
			requests = append(requests, request)
		}
	}
	for _, candidate := range candidates {
		if requests == nil && ed.seen.Env.Find(candidate.Manager, candidate.Name) != nil {
			requests = append(requests, candidate)
		}
	}
	return requests
}

func notInstalled(name string) report.Finding {
	return report.Broken(report.PackageNotFound, name+" is not installed here", "", "Run `metalready packages` to see what is.")
}
