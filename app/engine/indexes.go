package engine

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"metalready/installer/stack"
	"metalready/installer/translate"
	"metalready/probes/base/address"
	"metalready/probes/known"
	"metalready/probes/model/report"
	"metalready/probes/model/spec"
	"metalready/probes/network"
	"metalready/probes/project"
)

// IndexChoices is what the user has decided about a project's own indexes.
type IndexChoices struct {
	MyIndexFor []string // the hosts of those for which the user's own index is to stand in

	agreed []string // the addresses that they were asked about
}

// settleSources gives the revision the sources of its project or list, after those that it is
// to keep. It lists the ones that may not be contacted before the user agrees.
func (r *revision) settleSources() (unagreed []string, err error) {
	read, kept := &project.Project{}, r.sources
	if r.Edit != nil {
		read = cmp.Or(r.Edit.List, read)
	} else if r.Export == nil {
		read, kept = r.Project.read, r.Project.sourcesToKeep(r.sources)
	}
	pip, err := r.Pip()
	if err != nil {
		return nil, err
	}
	var earlier []spec.Source
	if r.Seen != nil {
		earlier = r.Seen.Sealed.Spec.Sources
	}
	named := translate.Sources(read, r.Machine.Platform(), pip.Public)
	for i := range named {
		source := &named[i]
		if at := slices.IndexFunc(earlier, source.Same); at >= 0 {
			source.Declined = earlier[at].Declined
			source.Supplied = slices.DeleteFunc(slices.Clone(earlier[at].Supplied), func(name string) bool { return !source.MayServe(name) })
		}
	}
	r.sources = append(slices.DeleteFunc(slices.Clone(kept), func(old spec.Source) bool { return slices.ContainsFunc(named, old.Same) }), named...)
	if r.sources, err = decline(r.sources, r.Indexes.MyIndexFor); err != nil {
		return nil, err
	}
	trusted := slices.Concat(r.Indexes.agreed, pip.Indexes, pip.FindLinks)
	for _, source := range spec.InUse(r.sources) {
		isTrusted := slices.ContainsFunc(trusted, func(other string) bool {
			return address.Same(address.Public(other), source.Address) || address.Same(other, source.Address)
		})
		if strings.HasPrefix(source.Address, "http") && !isTrusted && !slices.ContainsFunc(earlier, source.Same) {
			unagreed = append(unagreed, source.Address)
		}
	}
	return unagreed, nil
}

// decline has the user's own index stand in for the sources at some hosts.
func decline(all []spec.Source, hosts []string) ([]spec.Source, error) {
	all = slices.Clone(all)
	var there []string
	for i, source := range all {
		there = append(there, network.HostOf(source.Address))
		if slices.Contains(hosts, there[i]) {
			all[i].Declined, all[i].Supplied = true, nil
		}
	}
	for _, host := range hosts {
		if !slices.Contains(there, host) {
			return nil, report.BadRequest("The project has no index at "+address.Public(host), "Its indexes: "+cmp.Or(strings.Join(there, ", "), "none")+".")
		}
	}
	return all, nil
}

// askToContact is the step before a plan that rests on a project's indexes.
func (e *Engine) askToContact(goal Goal, unagreed []string) *Change {
	proposal := report.Propose(&report.Plan{
		Title: "Ask the project's own index first",
		Why:   "The project takes packages from there, so the plan depends on what it has. You will see that plan next, and can still say no.",
	}, nil)
	proposal.Notes = []string{"If an index is only a mirror, --my-index-for HOST takes your own in its place. A dry run contacts it only with --yes."}
	var contact Step
	for _, place := range unagreed {
		contact.Words = append(contact.Words, "Contact "+address.Public(place)+", which learns the names of the project's packages")
		proposal.Next = append(proposal.Next, report.MyIndexAction(network.HostOf(place)))
	}
	goal.Indexes.agreed = slices.Concat(goal.Indexes.agreed, unagreed)
	if goal.Base.temporary { // it is gone by then
		goal.Base = nil
	}
	change := propose("", proposal, []Step{contact}, nil)
	change.Then = func(ctx context.Context) (*Change, error) { return e.plan(ctx, goal) }
	return change
}

// mayBePublic says which names may come from the user's index where a project's replaces it and
// lacks them: what the user typed, what is there already, and what MetalReady itself brings.
func (r *revision) mayBePublic(name string) bool {
	return r.Export != nil || r.Edit != nil && r.Edit.Typed || stack.Uses(name) || known.IsCounterpart(name) || r.Seen != nil && r.Seen.Env.Version(name) != ""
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
