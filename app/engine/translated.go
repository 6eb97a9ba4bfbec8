package engine

import (
	"context"
	"maps"
	"slices"

	"metalready/app/job"
	"metalready/installer/resolve"
	"metalready/installer/sources"
	"metalready/installer/translate"
	"metalready/probes/base/progress"
	"metalready/probes/model/report"
	"metalready/probes/model/spec"
)

// translated is the part of a revision that comes from a project's lines.
type translated struct {
	*translate.Translation
	fitted resolve.Fitted // over all resolutions, since each starts from the last one's spec
}

// lookUp tells a translation what the index offers.
func (e *Engine) lookUp(ctx context.Context, j *job.Job, r *revision, in *translate.Input) (map[string][]sources.Release, error) {
	j.Sink(progress.Activity("looking the packages up"))
	offers, err := e.resolverOf(ctx, j, r).Releases(ctx, translate.Names(*in))
	in.Offers = func(name string) []sources.Release { return offers[name] }
	return offers, err
}

// translateInto asks for a list's lines too, as they can be had in this environment.
func (e *Engine) translateInto(ctx context.Context, j *job.Job, r *revision, input *resolve.Input) error {
	in := translate.Input{Project: r.Edit.List, Machine: r.Machine, Stacks: e.Stacks, Current: r.Seen.Sealed.Lock, Sources: r.sources}
	offers, err := e.lookUp(ctx, j, r, &in)
	if err != nil {
		return err
	}
	t := translate.Into(in)
	t.AddTo(input)
	forgetBuilds(input, r.Seen.Sealed.Spec, input.Changed)
	input.Offers = offers
	r.translate(t, *input)
	return nil
}

// translate makes a revision that of a project's lines, which input asks for.
func (r *revision) translate(t *translate.Translation, input resolve.Input) {
	r.translated = &translated{Translation: t, fitted: resolve.Fitted{Why: map[string]string{}}}
	r.Builds = nil
	for _, request := range input.Spec.Asked {
		if request.Direct && (request.Name == "" || input.Previous.Version(request.Name) == "" || len(t.Frameworks) == 0 && slices.ContainsFunc(input.Changed, request.Same)) {
			r.Builds = append(r.Builds, request)
		}
	}
}

// settle takes in a resolution, and gives the spec to store and the input for any later one.
func (r *revision) settle(input resolve.Input, result *resolve.Result) (spec.Spec, resolve.Input) {
	t := r.translated
	maps.Copy(t.fitted.Why, result.Why)
	t.fitted.Left = append(t.fitted.Left, result.Left...)
	changed := input.Changed
	input.Spec, input.Changed, input.Prefer = result.Spec, nil, map[string]string{}
	for _, request := range result.Spec.Asked {
		if slices.ContainsFunc(changed, request.Same) {
			input.Changed = append(input.Changed, request)
		}
	}
	for _, wheel := range result.Lock.Wheels {
		input.Prefer[wheel.Name] = wheel.Version
	}
	stored := result.Spec
	if len(t.Frameworks) > 0 {
		stored.Protected = t.Protect(result.Lock, stored.Protected)
	}
	if len(t.Frameworks) > 0 && stored.Project != nil {
		from := *stored.Project
		from.Asked = nil
		for _, request := range input.Changed {
			from.Asked = append(from.Asked, request.Line)
		}
		stored.Project = &from
	}
	if r.Export != nil { // it was only read as a project, and asks for what the export did
		stored.Project, stored.Asked = nil, r.Export.AskedAgain(stored.Asked, result.Lock)
	}
	return stored, input
}

// account puts the fate of every line into a plan, and gives what the user must know first.
func (r *revision) account(plan *report.Plan) []report.Finding {
	t := r.translated
	plan.Requirements = t.Account(r.plan.Lock, *r.Manifest.Spec, t.fitted)
	var left []string
	for i, line := range plan.Requirements {
		// A project's limit on a package that nothing needs is kept. For an export, that package is a difference.
		if r.Export != nil && line.Reason == translate.NotNeeded {
			plan.Requirements[i].Outcome = report.Dropped
		}
		if line.Outcome == report.Manual && line.Where != "" {
			left = append(left, line.Line)
		}
	}
	findings := slices.Concat(t.Findings, t.fitted.CompilerFindings())
	if len(left) > 0 {
		finding := report.Risky(report.LinesLeftOut, report.Count(len(left), "line")+" cannot be installed", report.Few(left),
			"The table of lines says why. The rest is installed, but code that imports such a package will stop there.")
		finding.Details = left
		findings = append(findings, finding)
	}
	return findings
}

// describeProject says what was read, and what was made of it.
func (r *revision) describeProject(plan *report.Plan) {
	if r.Project.isBare() {
		return
	}
	read := r.Project.read
	plan.Project = &report.Project{Folder: read.Folder, Files: read.Files, Instructions: read.Instructions, Others: read.Others, Part: r.Project.part()}
	plan.AsOf, plan.Python = r.translated.AsOf(), r.translated.Python()
	plan.Project.Release = r.translated.Release(r.plan.Lock, r.Manifest.Spec.Project.Mends)
}
