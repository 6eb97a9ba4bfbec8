package engine

import (
	"cmp"
	"path/filepath"
	"slices"

	"metalready/installer/resolve"
	"metalready/installer/translate"
	"metalready/probes/base/plainfile"
	"metalready/probes/model/report"
	"metalready/probes/model/spec"
)

// This file holds one rule: what cannot be read removes nothing. While there is a doubt about
// what a project needs, its environment keeps all that the project asked for before.

// doubtFiles looks for what could not be read, or is gone.
func (p *projectSetup) doubtFiles() {
	if p.seen == nil {
		return
	}
	p.doubts = slices.Clone(p.read.Unread)
	for _, path := range p.goneFiles() {
		p.doubts = append(p.doubts, filepath.Base(path)+" is gone, or no longer speaks for the project.")
	}
}

// goneFiles lists the files that spoke for the project and are not there, or have given way to its code. A setup takes the project as it now is.
func (p *projectSetup) goneFiles() []string {
	if !p.syncs || p.seen == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(p.seen.Record.Project.Files), func(path string) bool { return plainfile.Present(path) && len(p.read.Files) > 0 })
}

// filesToRemember has those that are gone too, or a second sync would find nothing amiss.
func (p *projectSetup) filesToRemember() []string { return slices.Concat(p.read.Files, p.goneFiles()) }

// doubtLinesLeft takes a line that cannot be met for a slip of the hand, and reports whether that is news.
func (p *projectSetup) doubtLinesLeft(r *revision) bool {
	if p.seen == nil {
		return false
	}
	before := len(p.unmet)
	for _, conflict := range r.translated.fitted.Left {
		if !slices.ContainsFunc(p.unmet, func(known resolve.Conflict) bool { return known.Request == conflict.Request }) {
			p.unmet = append(p.unmet, conflict)
			p.doubts = append(p.doubts, conflict.Request+" cannot be had.")
		}
	}
	return len(p.unmet) > before
}

func (p *projectSetup) sourcesToKeep(earlier []spec.Source) []spec.Source {
	// Those of a list that the user added stay as long as its packages do.
	return slices.DeleteFunc(slices.Clone(earlier), func(source spec.Source) bool {
		suppliesTheirs := slices.ContainsFunc(p.seen.Sealed.Spec.Asked, func(request spec.Request) bool {
			return !p.seen.Sealed.Spec.Project.AsksFor(request) && slices.Contains(source.Supplied, request.Name)
		})
		return len(p.doubts) == 0 && !suppliesTheirs
	})
}

func (p *projectSetup) keepFrameworks(in *translate.Input) {
	if len(p.doubts) == 0 && !p.isBare() {
		return
	}
	in.Stack = cmp.Or(in.Stack, p.seen.Sealed.Lock.Stack)
	for _, companion := range p.seen.Sealed.Also {
		if !slices.Contains(in.Also, companion.Framework) {
			in.Also = append(in.Also, companion.Framework)
		}
	}
}

// keepDoubtful asks again for each of the project's earlier packages that no line now brings.
func (p *projectSetup) keepDoubtful(input *resolve.Input) {
	if len(p.doubts) == 0 {
		return
	}
	was := p.seen.Sealed.Spec
	for _, request := range was.Asked {
		unmet := slices.ContainsFunc(p.unmet, func(conflict resolve.Conflict) bool { return conflict.Name == request.Name })
		if !was.Project.AsksFor(request) || slices.ContainsFunc(input.Spec.Asked, request.Same) && !unmet {
			continue
		}
		input.Spec = input.Spec.With(request)
		input.Changed = append(slices.DeleteFunc(input.Changed, request.Same), request)
		p.kept = append(p.kept, request.String())
	}
}

// variables gives the project's, over those that it set before if there is a doubt.
func (p *projectSetup) variables() []string {
	if len(p.doubts) == 0 {
		return p.read.Variables
	}
	return withVariables(p.seen.Sealed.Spec.Variables, p.read.Variables)
}

// nothingRemoved tells the user why packages stay.
func (p *projectSetup) nothingRemoved() []report.Finding {
	if len(p.kept) == 0 {
		return nil
	}
	kept := slices.Compact(slices.Sorted(slices.Values(p.kept)))
	finding := report.Risky(report.ProjectUnread, "Not all of the project could be read or met, so nothing is removed", report.Few(p.doubts),
		"Mend that, and sync again. These stay meanwhile, and `metalready uninstall` takes any of them out: "+report.Few(kept)+".")
	if len(p.goneFiles()) > 0 {
		finding.Fix += " If the file is meant to be gone, run `metalready setup --project` on the folder again."
	}
	finding.Details = p.doubts
	return []report.Finding{finding}
}
