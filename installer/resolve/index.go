package resolve

import (
	"archive/zip"
	"context"
	"sync"

	"golang.org/x/sync/errgroup"

	"metalready/installer/sources"
)

// atOnce is how many source archives are fetched together.
const atOnce = 12

// index remembers what the user's indexes offer. It is safe for concurrent use.
type index struct {
	fetch func(name string) ([]sources.Release, error)
	known sync.Map
}

func newIndex(ctx context.Context, from *sources.Sources, offers map[string][]sources.Release) *index {
	return &index{fetch: func(name string) ([]sources.Release, error) {
		if releases, known := offers[name]; known {
			return releases, nil
		}
		return from.Releases(ctx, name)
	}}
}

func (x *index) releases(name string) ([]sources.Release, error) {
	once, _ := x.known.LoadOrStore(name, sync.OnceValues(func() ([]sources.Release, error) { return x.fetch(name) }))
	return once.(func() ([]sources.Release, error))()
}

func (x *index) all(names []string) (map[string][]sources.Release, error) {
	var group errgroup.Group
	group.SetLimit(sources.AtOnce)
	lists := make([][]sources.Release, len(names))
	for i, name := range names {
		group.Go(func() (err error) {
			lists[i], err = x.releases(name)
			return err
		})
	}
	err := group.Wait()
	found := map[string][]sources.Release{}
	for i, name := range names {
		found[name] = lists[i]
	}
	return found, err
}

// LookInto gives the files of a release's wheel.
func (r Resolver) LookInto(ctx context.Context, name, version string, target sources.Target) (*zip.Reader, error) {
	return r.Sources.LookInto(ctx, name, version, target)
}

// Releases gives what the user's indexes offer of each package.
func (r Resolver) Releases(ctx context.Context, names []string) (map[string][]sources.Release, error) {
	found, err := newIndex(ctx, r.Sources, nil).all(names)
	if err != nil {
		return nil, r.Sources.Explain(err)
	}
	return found, nil
}
