package sources

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"

	"metalready/installer/store"
	"metalready/probes/model/lockfile"
	"metalready/probes/network"
)

// source is one of pip's indexes or find-links.
type source struct {
	address string
	isIndex bool
}

func (s source) page(name string) string {
	if !s.isIndex {
		return s.address
	}
	return strings.TrimRight(s.address, "/") + "/" + name + "/"
}

func (s *Sources) pipSources() (all []source, err error) {
	settings, err := s.Pip()
	if err != nil {
		return nil, err
	}
	for _, address := range settings.FindLinks {
		all = append(all, source{address, false})
	}
	for _, address := range settings.Indexes {
		all = append(all, source{address, true})
	}
	return all, nil
}

// locateWheel looks in pip's find-links and then its indexes. Any source will do,
// since the hash decides what is accepted.
func (s *Sources) locateWheel(ctx context.Context, file lockfile.File) (store.Location, error) {
	all, err := s.pipSources()
	if err != nil {
		return store.Location{}, err
	}
	var failure error
	for _, from := range all {
		links, err := s.linksAt(ctx, from, file.Name)
		if at := slices.IndexFunc(links, func(l link) bool { return path.Base(l.address.Path) == file.File }); at >= 0 {
			return store.Location{Client: s.pipClient(), URLs: []string{links[at].address.String()}}, nil
		}
		failure = cmp.Or(failure, err)
	}
	return store.Location{}, store.Describe(ctx, file.File, cmp.Or(failure, store.ErrNotOffered))
}

// links lists what all sources have of a package, with the first failure among them.
func (s *Sources) links(ctx context.Context, name string) (links []link, failure error) {
	all, failure := s.pipSources()
	for _, from := range all {
		found, err := s.linksAt(ctx, from, name)
		links, failure = append(links, found...), cmp.Or(failure, err)
	}
	return links, failure
}

// linksAt lists what a source has of a package. A source that is down is not asked again.
func (s *Sources) linksAt(ctx context.Context, from source, name string) (links []link, err error) {
	if failure, isDown := s.down.Load(from.address); isDown {
		return nil, failure.(error)
	}
	err = store.Retry(ctx, func() (err error) {
		links, err = readPage(ctx, s.pipClient(), from.page(name))
		return err
	})
	switch {
	case err == nil, errors.Is(err, store.ErrNotOffered) && from.isIndex:
		return links, nil
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case store.Status(err) == http.StatusForbidden && from.isIndex:
		if offers(ctx, s.pipClient(), strings.TrimRight(from.address, "/")+"/") == nil { // a bucket says 403 of whatever it lacks
			return nil, nil
		}
		return nil, err // other packages may be allowed
	}
	all, _ := s.pipSources()
	if _, known := s.down.LoadOrStore(from.address, err); !known && len(all) > 1 {
		s.note(fmt.Sprintf("pip's source at %s is passed over: %v.", network.HostOf(from.address), err))
	}
	if errors.Is(err, store.ErrNotOffered) {
		return nil, nil
	}
	return nil, err
}
