package engine

import (
	"context"
	"slices"
	"strings"

	"metalready/installer/stack"
	"metalready/installer/translate"
	"metalready/probes/base/address"
	"metalready/probes/base/progress"
	"metalready/probes/known"
	"metalready/probes/model/report"
	"metalready/probes/model/spec"
	"metalready/probes/network"
	"metalready/probes/project"
)

// IndexChoices is what the user has decided about a project's own indexes.
type IndexChoices struct {
	MyIndexFor []string // the hosts of those for which the user's own index is to stand in
	ContactAny bool     // consent to contact them is given beforehand

	agreed []string // the addresses that they were asked about
}

// settleSources gives the revision a project's sources, after those that it is to keep. It
// lists the ones that may not be contacted before the user agrees.
func (r *revision) settleSources(read *project.Project, platform string, kept []spec.Source, choices IndexChoices) (unagreed []string, err error) {
	pip, err := r.pip()
	if err != nil {
		return nil, err
	}
	earlier, named := r.sources, translate.Sources(read, platform, pip.Public)
	for i := range named {
		source := &named[i]
		if at := slices.IndexFunc(earlier, source.Same); at >= 0 {
			source.Declined = earlier[at].Declined
			source.Supplied = slices.DeleteFunc(slices.Clone(earlier[at].Supplied), func(name string) bool { return !source.MayServe(name) })
		}
	}
	r.sources = append(slices.DeleteFunc(slices.Clone(kept), func(old spec.Source) bool { return slices.ContainsFunc(named, old.Same) }), named...)
	if err := r.decline(choices.MyIndexFor); err != nil {
		return nil, err
	}
	trusted := slices.Concat(choices.agreed, pip.Indexes, pip.FindLinks)
	for _, source := range spec.InUse(r.sources) {
		isTrusted := slices.ContainsFunc(trusted, func(other string) bool {
			return address.Same(address.Public(other), source.Address) || address.Same(other, source.Address)
		})
		if strings.HasPrefix(source.Address, "http") && !choices.ContactAny && !isTrusted && !slices.ContainsFunc(earlier, source.Same) {
			unagreed = append(unagreed, source.Address)
		}
	}
	return unagreed, nil
}

// decline has the user's own index stand in for the sources at some hosts.
func (r *revision) decline(hosts []string) error {
	r.sources = slices.Clone(r.sources)
	for _, host := range hosts {
		var all []string
		for i, source := range r.sources {
			if all = append(all, network.HostOf(source.Address)); all[i] == host {
				r.sources[i].Declined, r.sources[i].Supplied = true, nil
			}
		}
		if !slices.Contains(all, host) {
			fix := "Leave --my-index-for out."
			if all != nil {
				fix = "Its indexes are at " + strings.Join(all, ", ") + "."
			}
			return report.BadRequest("The project has no index at "+address.Public(host), fix)
		}
	}
	return nil
}

// askToContact is the step before a plan that rests on a project's indexes. then plans with that consent.
func askToContact(unagreed []string, choices IndexChoices, then func(context.Context, IndexChoices, progress.Sink) (*Change, error)) *Change {
	plan := &report.Plan{
		Title: "Ask the project's own index first",
		Why:   "The project takes packages from there, so the plan depends on what it has. You will see that plan next, and can still say no.",
	}
	change := &Change{Report: report.Propose(plan, nil), Ask: true}
	for _, place := range unagreed {
		plan.Steps = append(plan.Steps, "Contact "+address.Public(place)+", which learns the names of the project's packages")
		change.Report.Next = append(change.Report.Next, report.MyIndexAction(network.HostOf(place)))
	}
	change.Report.Notes = []string{"If an index is only a mirror, --my-index-for HOST takes your own in its place. A dry run contacts it only with --yes."}
	choices.agreed = append(slices.Clone(choices.agreed), unagreed...)
	change.Then = func(ctx context.Context, sink progress.Sink) (*Change, error) { return then(ctx, choices, sink) }
	return change
}

// mayBePublic says which names may come from the user's index where a project's replaces it and
// lacks them: what the user typed, what is there already, and what MetalReady itself brings.
func (r *revision) mayBePublic(name string) bool {
	return r.typed || stack.Uses(name) || known.IsCounterpart(name) || r.seen != nil && r.seen.Env.Version(name) != ""
}

// withLogins gives a spec's sources with their logins, which are only in the project's files.
func withLogins(stored *spec.Spec) []spec.Source {
	all := slices.Clone(stored.Sources)
	if stored.Project == nil || !slices.ContainsFunc(all, func(source spec.Source) bool { return source.NeedsLogin }) {
		return all
	}
	read, err := project.Read(stored.Project.Paths...)
	if err != nil {
		return all // the index's refusal says what to do
	}
	for _, line := range read.Lines {
		for i, source := range all {
			if address.Same(line.Place, source.Address) && address.WithoutLogin(line.Place) != line.Place {
				all[i].Address = line.Place
			}
		}
	}
	return all
}
