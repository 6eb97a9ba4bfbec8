package engine

import (
	"context"
	"slices"
	"strings"
	"sync"

	"metalready/app/home"
	"metalready/app/inspect"
	"metalready/app/state"
	"metalready/installer/miniforge"
	"metalready/installer/resolve"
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
}

// goalOfEdit examines an environment whose packages are to change, and starts from its spec.
func (e *Engine) goalOfEdit(ctx context.Context, kind state.Kind, options PackageOptions) (*Goal, error) {
	record, err := e.FindOurs(options.Env)
	if err != nil {
		return nil, err
	}
	if err := e.AwaitMachine(ctx, ""); err != nil {
		return nil, err
	}
	// Starting pip takes as long as examining, and its answer serves the download too.
	pip := sync.OnceValues(func() (network.PipSettings, error) { return e.Tools.Pip(ctx, miniforge.Base{Prefix: record.Base}) })
	go func() { _, _ = pip() }()
	seen, err := e.Examine(ctx, record, false)
	if err != nil {
		return nil, err
	}
	goal := goalOf(kind, seen)
	goal.Pip, goal.Indexes, goal.Machine = pip, options.IndexChoices, e.Machine()
	goal.Edit = &Edit{Input: resolve.Input{Spec: *seen.Sealed.Spec, Previous: seen.Sealed.Lock, Installed: seen.Env}}
	if options.NoCheck {
		goal.Imports = importNothing
	}
	return &goal, nil
}

func (e *Engine) repairFirst(seen *home.Examined) *Change {
	change := e.refuse(seen.Record, seen.Drift.Findings()[0])
	change.Report.Next = []report.Action{inspect.RepairAction(seen.Record.Name)}
	return change
}

// named finds what a name that the user typed stands for in an environment: a request of
// theirs, else an installed package. It may be both pip's and conda's.
func (goal *Goal) named(typed string, conda bool) (requests []spec.Request) {
	name := known.RealName(pep508.Normalize(typed))
	candidates := []spec.Request{spec.Named(pyenv.Pip, name), spec.Named(pyenv.Conda, strings.ToLower(typed))}
	if conda {
		candidates = candidates[1:]
	}
	for _, request := range goal.Edit.Spec.Asked {
		if slices.ContainsFunc(candidates, request.Same) {
			requests = append(requests, request)
		}
	}
	for _, candidate := range candidates {
		if requests == nil && goal.Seen.Env.Find(candidate.Manager, candidate.Name) != nil {
			requests = append(requests, candidate)
		}
	}
	return requests
}

func notInstalled(name string) report.Finding {
	return report.Broken(report.PackageNotFound, name+" is not installed here", "", "Run `metalready packages` to see what is.")
}
