// Package sources turns a lock's files into addresses, from the user's conda and pip settings.
package sources

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"metalready/installer/memo"
	"metalready/installer/store"
	"metalready/probes/base/child"
	"metalready/probes/base/progress"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/report"
	"metalready/probes/network"
)

// Sources asks each client once, and only if a file is missing.
type Sources struct {
	Pip func() (network.PipSettings, error)
	// PipMemory is a file in which pip's answer may be kept, or "".
	PipMemory string
	// Memo keeps pages and metadata between runs. Set it before anything is asked.
	Memo memo.Folder

	indexClient            func() *http.Client // for pages and metadata
	identity               func() func(*url.URL) string
	conda                  func() (network.CondaSettings, error)
	public                 func() (string, error)
	condaClient, pipClient func() *http.Client
	log                    func(string)

	mirrors struct {
		sync.Once
		found []string
	}
	project  Project
	relay    relayServer
	pages    sync.Map // each as a function that gives its links, by its address
	releases sync.Map // by the package's name
	down     sync.Map // why a source of pip's cannot be used, by its address

	revalidates atomic.Bool

	mu    sync.Mutex
	notes []string
}

// New makes sources from a conda client and a Python that has pip.
func New(ctx context.Context, run child.Runner, condaTool, python string) *Sources {
	system := sync.OnceValues(func() (network.Route, error) { return network.SystemRoute(ctx, run) })
	s := &Sources{log: run.Log}
	s.public = sync.OnceValues(func() (string, error) { return network.PublicChannel(ctx, run, condaTool) })
	s.conda = sync.OnceValues(func() (network.CondaSettings, error) {
		route, routeErr := system()
		public, err := s.public()
		if err = cmp.Or(routeErr, err); err != nil {
			return network.CondaSettings{}, unreadable(err)
		}
		return network.ReadConda(condaTool, public, route)
	})
	s.Pip = sync.OnceValues(func() (network.PipSettings, error) {
		route, err := system()
		if err != nil {
			return network.PipSettings{}, err
		}
		settings, err := network.AskPip(ctx, run, python, s.PipMemory, route)
		return settings, unreadable(err)
	})
	s.condaClient = sync.OnceValue(func() *http.Client {
		settings, _ := s.conda()
		s.note(settings.Unused...)
		return settings.Client()
	})
	s.pipClient = sync.OnceValue(func() *http.Client {
		settings, _ := s.Pip()
		s.note(settings.Unused...)
		return settings.Client()
	})
	s.indexClient = sync.OnceValue(func() *http.Client { return network.Multiplexed(s.pipClient()) })
	s.identity = sync.OnceValue(func() func(*url.URL) string {
		settings, _ := s.Pip()
		return settings.Identity()
	})
	return s
}

// unreadable words a client's failure to give its settings.
func unreadable(err error) error {
	if _, worded := errors.AsType[*report.Problem](err); worded || err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	return report.NewProblem(report.NetworkSettings, "Your conda or pip settings could not be read", err.Error(),
		"Correct what the message names, and try again.")
}

func (s *Sources) note(sentences ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, sentence := range sentences {
		if s.notes = append(s.notes, sentence); s.log != nil {
			s.log(sentence)
		}
	}
}

// Notes says which of the user's sources have been passed over so far, and why.
func (s *Sources) Notes() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.notes)
}

// Explain adds the notes to a problem, since a source that was passed over may be its cause.
func (s *Sources) Explain(err error) error {
	problem, ok := errors.AsType[*report.Problem](err)
	if !ok || len(s.Notes()) == 0 {
		return err
	}
	explained := *problem
	explained.Evidence = strings.Join(append([]string{problem.Evidence}, s.Notes()...), "\n")
	return &explained
}

// Item makes the store's item for a locked file.
func (s *Sources) Item(file lockfile.File) store.Item {
	item := store.Item{Name: file.File, Size: file.Size, SHA256: file.SHA256}
	item.Locate = func(ctx context.Context) (store.Location, error) {
		if file.Subdir != "" {
			return s.locateConda(ctx, file)
		}
		return s.locateWheel(ctx, file)
	}
	return item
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
	return s.Explain(group.Wait())
}
