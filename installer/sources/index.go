package sources

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"

	"metalready/installer/store"
	"metalready/probes/model/lockfile"
	"metalready/probes/network"
)

// source is one of pip's indexes or find-links.
type source struct {
	address string
	isIndex bool
	alone   bool // a name that it has comes from no later source
}

// page gives the address of a package's page, or with "" of the index's own.
func (s source) page(name string) string {
	if !s.isIndex {
		return s.address
	}
	start, query, hasQuery := strings.Cut(s.address, "?")
	page := strings.TrimRight(strings.TrimRight(start, "/")+"/"+name, "/") + "/"
	if hasQuery {
		page += "?" + query
	}
	return page
}

// page reads a page once, however often it is asked for.
func (s *Sources) page(ctx context.Context, address string) ([]link, error) {
	read, _ := s.pages.LoadOrStore(address, sync.OnceValues(func() (links []link, err error) {
		err = store.Retry(ctx, func() (err error) {
			links, err = s.readPage(ctx, address)
			return err
		})
		return links, err
	}))
	links, err := read.(func() ([]link, error))()
	if errors.Is(err, context.Canceled) && ctx.Err() == nil { // its first reader gave up
		s.pages.Delete(address)
		return s.page(ctx, address)
	}
	return links, err
}

func (s *Sources) pipSources() (all []source, err error) {
	settings, err := s.Pip()
	if err != nil {
		return nil, err
	}
	for _, address := range settings.First {
		all = append(all, source{address: address, isIndex: true, alone: true})
	}
	for _, address := range settings.FindLinks {
		all = append(all, source{address: address})
	}
	for _, address := range settings.Indexes {
		all = append(all, source{address: address, isIndex: true})
	}
	return all, nil
}

// locateWheel looks in the project's sources, then in pip's find-links and its indexes. Any
// source will do, since the hash decides what is accepted.
func (s *Sources) locateWheel(ctx context.Context, file lockfile.File) (store.Location, error) {
	all, err := s.pipSources()
	if err != nil {
		return store.Location{}, err
	}
	links, _, failure := s.projectLinks(ctx, file.Name)
	found := addressesOf(file, links)
	for i := 0; i < len(all) && found == nil; i++ {
		links, err := s.linksAt(ctx, all[i], file.Name)
		found, failure = addressesOf(file, links), cmp.Or(failure, err)
	}
	if found == nil {
		return store.Location{}, store.Describe(ctx, file.File, cmp.Or(failure, store.ErrNotOffered))
	}
	return store.Location{Client: s.pipClient(), URLs: found}, nil
}

func addressesOf(file lockfile.File, links []link) (addresses []string) {
	for _, link := range links {
		if link.file == file.File {
			addresses = append(addresses, link.address().String())
		}
	}
	return addresses
}

// links lists a package's files: the project's if it has any, and else those of all the user's
// sources, with the first failure among them.
func (s *Sources) links(ctx context.Context, name string) (links []link, failure error) {
	links, only, failure := s.projectLinks(ctx, name)
	if only {
		return links, failure
	}
	all, failure := s.pipSources()
	for _, from := range all {
		found, err := s.linksAt(ctx, from, name)
		if !from.isIndex {
			found = linksOf(name, found)
		}
		if from.alone && (len(found) > 0 || err != nil) {
			return found, err
		}
		links, failure = append(links, found...), cmp.Or(failure, err)
	}
	return links, failure
}

func linksOf(name string, links []link) []link {
	return slices.DeleteFunc(slices.Clone(links), func(l link) bool {
		of, _ := l.release()
		return of != name
	})
}

// linksAt lists what a source has of a package. A source that is down is not asked again.
func (s *Sources) linksAt(ctx context.Context, from source, name string) (links []link, err error) {
	if failure, isDown := s.down.Load(from.address); isDown {
		return nil, failure.(error)
	}
	links, err = s.page(ctx, from.page(name))
	switch {
	case err == nil, errors.Is(err, store.ErrNotOffered) && from.isIndex:
		return links, nil
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case store.Status(err) == http.StatusForbidden && from.isIndex:
		if offers(ctx, s.pipClient(), from.page("")) == nil { // a bucket says 403 of whatever it lacks
			return nil, nil
		}
		return nil, err // other packages may be allowed
	}
	all, _ := s.pipSources()
	if _, known := s.down.LoadOrStore(from.address, err); !known && len(all) > 1 && !from.alone {
		s.note(fmt.Sprintf("pip's source at %s is passed over: %v.", network.HostOf(from.address), err))
	}
	if errors.Is(err, store.ErrNotOffered) {
		return nil, nil
	}
	return nil, err
}
