package engine

import (
	"context"
	"maps"
	"slices"
	"strings"

	"metalready/app/job"
	"metalready/installer/resolve"
	"metalready/installer/sources"
	"metalready/installer/translate"
	"metalready/probes/base/address"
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
	offers, err := e.Tools.Resolver(ctx, j, r.supply()).Releases(ctx, translate.Names(*in))
	in.Offers = func(name string) []sources.Release { return offers[name] }
	return offers, err
}

// translate makes a revision that of a project's lines, which input asks for.
func (r *revision) translate(t *translate.Translation, input resolve.Input) {
	r.translated = &translated{Translation: t, fitted: resolve.Fitted{Why: map[string]string{}}}
	r.builds = nil
	for _, request := range input.Spec.Asked {
		if request.Direct && (request.Name == "" || input.Previous.Version(request.Name) == "" || len(t.Frameworks) == 0 && slices.ContainsFunc(input.Changed, request.Same)) {
			r.builds = append(r.builds, request)
		}
	}
}

// settle takes in a resolution, and gives the spec to store and the input for any later one.
func (t *translated) settle(input resolve.Input, result *resolve.Result) (spec.Spec, resolve.Input) {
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
		from := *stored.Project
		from.Asked = nil
		for _, request := range input.Changed {
			from.Asked = append(from.Asked, request.Line)
		}
		stored.Protected, stored.Project = t.Protect(result.Lock, stored.Protected), &from
	}
	return stored, input
}

// account puts the fate of every line into a plan, and gives what the user must know first.
func (t *translated) account(r *revision, plan *report.Plan) []report.Finding {
	plan.Requirements = t.Account(r.plan.Lock, *r.next.Spec, t.fitted)
	var left []string
	for _, line := range plan.Requirements {
		if line.Outcome == report.Manual && line.Where != "" {
			left = append(left, line.Line)
		}
	}
	findings := slices.Clone(t.Findings)
	if len(left) > 0 {
		finding := report.Risky(report.LinesLeftOut, report.Count(len(left), "line")+" cannot be installed", report.Few(left),
			"The table of lines says why. The rest is installed, but code that imports such a package will stop there.")
		finding.Details = left
		findings = append(findings, finding)
	}
	return findings
}

// accounted adds the fate of a project's lines, if there are any, to an answer that changes nothing.
func (r *revision) accounted(answer *Change) *Change {
	if result := answer.Report; r.translated != nil {
		result.Plan = &report.Plan{Title: result.Summary, Stack: r.record.Stack, Packages: packagesOf(r.plan.Lock)}
		result.Findings = r.translated.account(r, result.Plan)
		result.Verdict = report.Judge(nil, result.Findings)
	}
	return answer
}

// addressWarnings names the addresses that a change would fetch code from.
func (r *revision) addressWarnings() []string {
	var places []string
	for _, request := range r.builds {
		if strings.Contains(request.Line, "://") {
			places = append(places, address.Public(request.Line))
		}
	}
	if places == nil {
		return nil
	}
	return []string{"The project names these addresses, which are contacted only if you go ahead: " + strings.Join(places, ", ") + "."}
}
