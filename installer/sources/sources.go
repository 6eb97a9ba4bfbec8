// Package sources turns a lock's files into addresses, from the user's conda and pip settings.
package sources

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"metalready/installer/store"
	"metalready/probes/base/child"
	"metalready/probes/base/progress"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/report"
	"metalready/probes/network"
)

// Sources asks each client once, and only if a file is missing.
type Sources struct {
	Conda func() (network.CondaSettings, error)
	Pip   func() (network.PipSettings, error)

	condaClient, pipClient func() (*http.Client, error)
}

// New makes sources from a conda client and a Python that has pip.
func New(ctx context.Context, run child.Runner, condaTool, python string) *Sources {
	system := sync.OnceValue(func() network.Route { return network.SystemRoute(ctx, run) })
	s := &Sources{
		Conda: sync.OnceValues(func() (network.CondaSettings, error) { return network.AskConda(ctx, run, condaTool, system()) }),
		Pip:   sync.OnceValues(func() (network.PipSettings, error) { return network.AskPip(ctx, run, python, system()) }),
	}
	s.condaClient = sync.OnceValues(func() (*http.Client, error) {
		settings, err := s.Conda()
		return clientOf(settings.Route, err)
	})
	s.pipClient = sync.OnceValues(func() (*http.Client, error) {
		settings, err := s.Pip()
		return clientOf(settings.Route, err)
	})
	return s
}

func clientOf(route network.Route, err error) (*http.Client, error) {
	client, clientErr := route.Client()
	if err = cmp.Or(err, clientErr); err != nil {
		return nil, report.NewProblem(report.NetworkSettings, "Your conda or pip settings could not be used", err.Error(),
			"Correct the file that the message names, and try again.")
	}
	return client, nil
}

// Item makes the store's item for a locked file.
func (s *Sources) Item(file lockfile.File) store.Item {
	item := store.Item{Name: file.File, Size: file.Size, SHA256: file.SHA256}
	item.Locate = func(ctx context.Context) (store.Location, error) {
		if file.Subdir != "" {
			return s.locateConda(file)
		}
		return s.locateWheel(ctx, file)
	}
	return item
}

func (s *Sources) locateConda(file lockfile.File) (store.Location, error) {
	client, err := s.condaClient()
	location := store.Location{Client: client}
	settings, _ := s.Conda()
	for _, mirror := range settings.Mirrors {
		location.URLs = append(location.URLs, strings.TrimRight(mirror, "/")+"/"+file.Subdir+"/"+file.File)
	}
	return location, err
}

// ChannelAddress is where conda-forge is, without any password.
func (s *Sources) ChannelAddress() string {
	settings, err := s.Conda()
	if err != nil {
		return network.Channel
	}
	address, err := url.Parse(strings.TrimRight(settings.Mirrors[0], "/"))
	if err != nil {
		return network.Channel
	}
	address.User = nil
	return address.String()
}

// Meter adds up the downloads of a job. It is safe for concurrent use.
type Meter struct {
	sink progress.Sink

	mu    sync.Mutex
	sizes map[string]int64
	total progress.Transfer
}

// NewMeter expects those of the files that the store seems to lack.
func NewMeter(s store.Store, files []lockfile.File, sink progress.Sink) *Meter {
	return &Meter{sink: sink, sizes: map[string]int64{}, total: progress.Transfer{Total: MissingBytes(s, files)}}
}

// MissingBytes estimates how much of files has to be downloaded.
func MissingBytes(s store.Store, files []lockfile.File) (total int64) {
	for _, file := range files {
		if !s.Has(file.SHA256, file.Size) {
			total += file.Size
		}
	}
	return total
}

func (m *Meter) set(name string, size int64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if _, begun := m.sizes[name]; !begun {
		m.sink.Logf("Downloading %s", name)
	}
	m.total.Done += size - m.sizes[name]
	m.total.Total = max(m.total.Total, m.total.Done)
	m.sizes[name] = size
	m.sink(m.total)
}

// Fetch brings files into the store, several at a time and the largest first.
func (s *Sources) Fetch(ctx context.Context, into store.Store, files []lockfile.File, meter *Meter) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(6)
	largestFirst := func(a, b lockfile.File) int { return cmp.Compare(b.Size, a.Size) }
	for _, file := range slices.SortedFunc(slices.Values(files), largestFirst) {
		group.Go(func() error {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			return into.Ensure(ctx, s.Item(file), func(size int64) { meter.set(file.File, size) })
		})
	}
	return group.Wait()
}
