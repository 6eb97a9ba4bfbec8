package engine

import (
	"context"
	"maps"
	"slices"
	"strings"

	"metalready/app/job"
	"metalready/installer/mend"
	"metalready/installer/resolve"
	"metalready/installer/translate"
	"metalready/probes/model/report"
	"metalready/probes/model/spec"
	"metalready/probes/workload"
)

// keepsFramework reports whether the user wants the project's own release, now or since earlier.
func (p *projectSetup) keepsFramework() bool {
	if p.KeepFramework != nil {
		return *p.KeepFramework
	}
	return p.stored().KeepFramework
}

func (p *projectSetup) policy(r *revision) translate.Policy {
	switch {
	case r.Export != nil || p.isBare():
		return translate.AsListed
	case p.keepsFramework():
		return translate.Own
	}
	return translate.Newest
}

// earlierMends gives the environment's mends. A new choice of the user's has the framework's release searched for afresh.
func (p *projectSetup) earlierMends() []spec.Mend {
	if p.KeepFramework != nil || p.redates() {
		return nil
	}
	return p.stored().Mends
}

// resolveTranslated aims at the lock of a translation. If the framework is to be as new as the
// project's packages allow, a first resolution finds that release.
func (e *Engine) resolveTranslated(ctx context.Context, j *job.Job, r *revision, t *translate.Translation, start func() (resolve.Input, error)) error {
	resolveFromStart := func() error {
		input, err := start()
		if err != nil {
			return err
		}
		return e.resolveSpec(ctx, j, r, input)
	}
	notes := slices.Clone(r.Notes)
	if err := resolveFromStart(); err != nil || t.Unsettled() == nil {
		return err
	}
	putOff := t.Settle(r.plan.Lock)
	if r.Seen != nil { // that resolution has not started from what is installed
		r.Notes = notes
		return resolveFromStart()
	}
	framework := t.WayBack().Distribution
	holdAt(r.input, framework, r.plan.Lock.Version(framework))
	if len(putOff) == 0 {
		return nil
	}
	input := *r.input
	input.Spec, input.Changed = input.Spec.With(putOff...), slices.Concat(input.Changed, putOff)
	return e.resolveSpec(ctx, j, r, input)
}

// holdAt protects one release of a framework in place of whatever was.
func holdAt(input *resolve.Input, name, version string) {
	others := slices.DeleteFunc(slices.Clone(input.Spec.Protected), func(limit spec.Limit) bool { return limit.Name == name })
	input.Spec.Protected = append(others, spec.Limit{Name: name, Specifier: "==" + version})
	input.Prefer = maps.Clone(input.Prefer)
	input.Prefer[name] = version
}

// repeatFrameworkMend has the spec go on remembering why its framework went back, while it stays there.
func (r *revision) repeatFrameworkMend(input *resolve.Input) {
	back := r.translated.WayBack()
	if back == nil {
		return
	}
	if held := r.translated.HoldingMend(back.Distribution); held != nil && held.Version == input.Prefer[held.Name] {
		r.applyMend(input, *held)
	}
}

// frameworkToMend gives nil unless the revision's framework may go back for the code's sake.
func (r *revision) frameworkToMend() *mend.Framework {
	back := r.translated.WayBack()
	if back == nil {
		return nil
	}
	return &mend.Framework{
		Distribution: back.Distribution, Companions: back.Companions, Releases: back.Releases, Version: r.plan.Lock.Version(back.Distribution),
	}
}

// documentedFaults names those that the planned releases have on that machine's GPU.
func (r *revision) documentedFaults() (findings []report.Finding) {
	for _, choice := range r.Stacks {
		if choice.Device == report.GPU {
			framework := workload.Named(choice.Framework).Beneath(choice.ID)
			findings = append(findings, framework.SettingIn(r.plan.Lock.Version, r.Machine).Documented()...)
		}
	}
	return findings
}

// noteFaultsThatRemain is for a release that the user has not seen in the plan.
func (r *revision) noteFaultsThatRemain() {
	for _, finding := range r.documentedFaults() {
		r.note(finding.Title + ": " + strings.ReplaceAll(finding.Evidence, "\n", " "))
	}
	r.note("Once the code does without that, `metalready sync --keep-framework=false` tries the newest again.")
}
