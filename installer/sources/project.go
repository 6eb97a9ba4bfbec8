package sources

import (
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"

	"metalready/installer/store"
	"metalready/probes/base/address"
	"metalready/probes/model/report"
	"metalready/probes/model/spec"
	"metalready/probes/network"
)

// Project is a project's own sources, which come before the user's. Unlike the user's, none of
// them is ever passed over: what it would have had could then come from a stranger.
type Project struct {
	Sources []spec.Source // those in use
	// Public reports whether a name may come from the user's index although the project replaces that.
	Public func(name string) bool
}

// Use has the project's sources asked first. Call it before anything else.
func (s *Sources) Use(project Project) {
	s.project = project
	if len(project.Sources) == 0 {
		return
	}
	var addresses []string
	for _, source := range project.Sources {
		addresses = append(addresses, network.WithLoginOf(source.Name, source.Address))
	}
	users := s.Pip
	s.Pip = func() (network.PipSettings, error) {
		settings, err := users()
		settings.Route = settings.Reaching(addresses...)
		return settings, err
	}
}

// HasProject reports whether a project's sources are in use.
func (s *Sources) HasProject() bool { return len(s.project.Sources) > 0 }

// NeedsRelay reports whether some names are kept to one source, which only the relay does for other programs.
func (s *Sources) NeedsRelay() bool {
	settings, _ := s.Pip() // its failure is told where the settings are used
	return s.HasProject() || len(settings.First) > 0
}

// turns gives the project's sources in the groups that are asked together, first to last. With
// only, the name may come from nowhere else.
func (p Project) turns(name string) (groups [][]spec.Source, only bool) {
	var assigned, pool []spec.Source
	poolAt := -1
	for _, source := range p.Sources {
		switch {
		case slices.Contains(source.Assigned, name):
			assigned = append(assigned, source)
		case !source.MayServe(name):
		case source.Pooled:
			if poolAt < 0 {
				poolAt, groups = len(groups), append(groups, nil)
			}
			pool = append(pool, source)
			groups[poolAt] = pool
		default:
			groups = append(groups, []spec.Source{source})
		}
		replaced := source.Replaces && !slices.Contains(source.Except, name) && !p.Public(name)
		only = only || replaced || slices.Contains(source.Supplied, name)
	}
	if assigned != nil {
		return [][]spec.Source{assigned}, true
	}
	return groups, only
}

// projectLinks lists a package's files from the first of the project's sources that has any.
func (s *Sources) projectLinks(ctx context.Context, name string) (links []link, only bool, err error) {
	groups, only := s.project.turns(name)
	for _, group := range groups {
		for _, source := range group {
			found, err := s.linksOfProject(ctx, source, name)
			if err != nil {
				return nil, true, err
			}
			links = append(links, found...)
		}
		if len(links) > 0 {
			return links, true, nil
		}
	}
	return nil, only, nil
}

func (s *Sources) linksOfProject(ctx context.Context, own spec.Source, name string) (links []link, err error) {
	from, err := s.reach(own)
	var listed []link
	if err == nil {
		listed, err = s.page(ctx, from.page(name))
	}
	lacks := from.isIndex && (errors.Is(err, store.ErrNotOffered) || s.isBucketsNo(ctx, from, err))
	if err != nil && !lacks {
		return nil, unavailable(ctx, own, err)
	}
	for _, link := range listed {
		if of, _ := link.release(); of == name {
			link.source = own.Address
			links = append(links, link)
		}
	}
	return links, nil
}

var (
	errCut      = errors.New("the export leaves out the part of its address that may be a secret. Make the whole address pip's extra-index-url")
	errVariable = errors.New("its address has a variable, which is not filled in")
)

// reach gives the address to ask. One that an export has cut is made whole from the user's own settings.
func (s *Sources) reach(own spec.Source) (source, error) {
	from := source{address: address.WithoutLogin(own.Address), isIndex: !own.Links}
	switch {
	case strings.Contains(from.address, "${"):
		return from, errVariable
	case strings.HasPrefix(from.address, "/"):
		_, err := os.Stat(from.address)
		from.address = (&url.URL{Scheme: "file", Path: from.address}).String()
		return from, err
	case address.IsWhole(from.address):
		return from, nil
	}
	users, err := s.pipSources()
	for _, user := range users {
		if address.Same(address.Public(user.address), from.address) {
			return user, nil
		}
	}
	return from, errors.Join(err, errCut)
}

// isBucketsNo tells a refusal from the answer of a storage bucket, which says 403 of whatever it lacks.
func (s *Sources) isBucketsNo(ctx context.Context, from source, failure error) bool {
	if store.Status(failure) != http.StatusForbidden {
		return false
	}
	_, rootErr := s.page(ctx, from.page(""))
	_, absentErr := s.page(ctx, from.page(absentName))
	return rootErr == nil && store.Status(absentErr) == http.StatusForbidden
}

var absentName = "absent-" + strings.ToLower(rand.Text())

var errNoIndex = errors.New("it has none of the packages, and does not answer as an index does. Its address or its token may be wrong")

// RequireAlive is for a source that has supplied nothing. With a wrong token, a server may deny
// having anything, or send everyone to a page for signing in.
func (s *Sources) RequireAlive(ctx context.Context, own spec.Source) error {
	from, err := s.reach(own)
	var listed []link
	if err == nil {
		listed, err = s.page(ctx, from.page(""))
	}
	if errors.Is(err, store.ErrNotOffered) {
		err = errNoIndex
	}
	if err == nil && from.isIndex && len(listed) > 0 {
		everywhere, _ := s.page(ctx, from.page(absentName))
		if len(everywhere) == len(listed) && everywhere[0].address().Scheme != "file" {
			err = errNoIndex
		}
	}
	if err != nil {
		return unavailable(ctx, own, err)
	}
	return nil
}

// Supplier gives the address of the project's source that a package comes from, or "".
func (s *Sources) Supplier(ctx context.Context, name string) (string, error) {
	links, _, err := s.projectLinks(ctx, name)
	if len(links) == 0 {
		return "", err
	}
	return links[0].source, nil
}

// unavailable words the failure of a project's source, with the way round it that only the user may choose.
func unavailable(ctx context.Context, own spec.Source, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	host := network.HostOf(own.Address)
	fix := "Nothing was changed, since packages of the same names elsewhere may be a stranger's. Try again once it can be reached."
	if status := store.Status(err); status == http.StatusUnauthorized || status == http.StatusForbidden {
		fix = "Nothing was changed, since packages of the same names elsewhere may be a stranger's. Put a valid login for it into ~/.netrc."
	}
	problem := report.NewProblem(report.ProjectIndexUnavailable, "The project's index at "+host+" cannot be used", address.Public(err.Error()),
		fix+" If you know that it is only a mirror, choose your own index in its place: --my-index-for "+host)
	problem.Cures = []report.Action{report.MyIndexAction(host)}
	return problem
}
