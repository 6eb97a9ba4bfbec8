// Package resolve turns a spec into a lock, keeping the previous lock's choices where it can.
// uv and conda do the solving; this decides what to ask them. It runs no package's code.
package resolve

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"metalready/installer/conda"
	"metalready/installer/miniforge"
	"metalready/installer/sources"
	"metalready/installer/store"
	"metalready/installer/wheels"
	"metalready/probes/base/child"
	"metalready/probes/base/progress"
	"metalready/probes/base/transient"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/report"
	"metalready/probes/model/spec"
	"metalready/probes/pep508"
	"metalready/probes/pyenv"
	"metalready/probes/traps"
)

// Input is what to resolve.
type Input struct {
	Spec     spec.Spec
	Previous *lockfile.Lock
	// Installed supplies the packages' metadata and what was changed by hand. It may be nil.
	Installed *pyenv.Env
	// Changed lists the requests that are new or different. They are the ones to blame for a
	// conflict, and a package of theirs that is not there yet gets its newest version.
	Changed []spec.Request
	Upgrade []spec.Request    // packages to move to their newest version
	Prefer  map[string]string // further versions of wheels to keep where they fit
	Built   []lockfile.File   // stored wheels that were just built from source
	// AdoptConda takes conda's packages as they are installed, not as they were locked.
	AdoptConda bool

	// Loose lets the changed requests, but for those in Firm, move to other versions or be left out.
	Loose bool
	Firm  []spec.Request
	// Era, with Loose, is the time whose versions the packages that are left open should have.
	Era         time.Time
	Undated     []string                     // packages that do not go by Era
	Unbuildable []string                     // packages whose source has failed to build
	Offers      map[string][]sources.Release // what has been looked up already

	fromSource []string // packages that can be had in no other way
}

// Result is a lock, with what the user should know of it. Wheels that are still to be built
// have no hash, and direct requests without a wheel are left out.
type Result struct {
	Lock     *lockfile.Lock
	HeldBack []report.Finding
	Notes    []string
	Spec     spec.Spec // that the lock meets, which with Loose may not be the one asked for
	Fitted
}

// Resolver has the tools of one resolution.
type Resolver struct {
	Run     child.Runner
	Base    miniforge.Base
	Store   store.Store
	Sources *sources.Sources
	Sink    progress.Sink
	// OSVersion is this Mac's: additions are for it, not for the oldest that the stack supports.
	OSVersion string
	// UV is this machine's, for a lock that is for another. It may be nil.
	UV *lockfile.File
	// HasCompiler reports whether C and C++ can be built for the lock. Nil says no.
	HasCompiler func(context.Context) bool
	// Solved has conda's earlier answers. It may be nil.
	Solved *conda.Memory
}

// solver is one resolution under way.
type solver struct {
	Resolver
	Input
	scratch string
	target  *lockfile.Lock
	uv      func() (wheels.UV, error) // unpacks it when it is first needed
	stubs   map[string]string         // a digest of each, by its path
	// stubsLeadElsewhere says that one requires an address, which uv may read without the relay.
	stubsLeadElsewhere bool

	index    *index
	sources  map[string]*sourceOnly // by name
	metadata map[string]pyenv.Package
	conda    []conda.Record
	implied  []string // conda packages that no request names, and a Python package needs
	extra    []string // requirements that packages' metadata lacks
	// triedToMove names the packages that conda-forge has been asked for, so that no search goes in circles.
	triedToMove map[string]bool
	loose       []*loose
	later       map[string][]int // for each package that goes by the date, the months that it may still give way by
	datedUnder  bool
	lowest      []string // lines to meet by their lowest versions
	refused     []string // constraints that keep out releases for other Pythons
	detours     []detour // the ways round traps that the present attempt takes
	taken       []detour // those that have led to an answer
	deadEnds    map[wheels.NoSolution]traps.Sprung
	result      Result
}

// Resolve gives the lock, or an error that may be Conflicts.
func (r Resolver) Resolve(ctx context.Context, input Input) (*Result, error) {
	if len(input.Upgrade) > 0 {
		r.Sources.Revalidate()
	}
	r.Sources.Memo.Prune(time.Now())
	result, err := r.resolveOrCompile(ctx, input)
	if err != nil {
		return nil, r.Sources.Explain(err)
	}
	result.Notes = append(result.Notes, r.Sources.Notes()...)
	return result, nil
}

func (r Resolver) resolve(ctx context.Context, input Input) (*Result, error) {
	scratch, err := transient.Folder("", "resolve")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	s := &solver{Resolver: r, Input: input, scratch: scratch, target: input.Previous.Clone(), sources: map[string]*sourceOnly{}, triedToMove: map[string]bool{}}
	if s.target.MinOS != "" {
		s.target.MinOS = cmp.Or(pyenv.MinorVersion(r.OSVersion), s.target.MinOS)
	}
	s.deadEnds, s.stubs = map[wheels.NoSolution]traps.Sprung{}, map[string]string{}
	s.Installed = cmp.Or(s.Installed, &pyenv.Env{})
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	if err := s.prepare(ctx); err != nil {
		return nil, err
	}
	if err := s.offerLastResorts(); err != nil {
		return nil, err
	}
	if s.Loose {
		files, err := s.fit(ctx)
		if err != nil {
			return nil, err
		}
		return s.finish(files), nil
	}
	conflicts, err := asConflicts(s.solveCondaRequests(ctx))
	if err != nil {
		return nil, err
	}
	files, err := s.solveWheels(ctx)
	more, err := asConflicts(err)
	if conflicts = append(conflicts, more...); err != nil {
		return nil, err
	} else if len(conflicts) > 0 {
		return nil, conflicts
	}
	return s.finish(files), nil
}

// prepare does at once the things that each take a moment.
func (s *solver) prepare(ctx context.Context) error {
	s.index = newIndex(ctx, s.Sources, s.Offers)
	var names []string
	for _, request := range s.wantNewest() {
		names = append(names, request.Name)
	}
	go func() { _, _ = s.index.all(names) }()
	for _, name := range s.Unbuildable {
		s.sources[name] = &sourceOnly{compiled: true}
	}
	s.uv = sync.OnceValues(func() (wheels.UV, error) {
		if err := s.Store.Ensure(ctx, s.Sources.Item(s.uvWheel()), func(int64) {}); err != nil {
			return wheels.UV{}, err
		}
		return wheels.Unpack(s.Run, s.Store, s.uvWheel(), s.scratch)
	})
	s.readMetadata()
	s.conda = s.condaRecords(s.AdoptConda)
	_, err := s.Sources.Pip()
	return err
}

func (s *solver) uvWheel() lockfile.File { return *cmp.Or(s.UV, s.Previous.UV) }

// finish leaves out the conda packages that nothing needs any more.
func (s *solver) finish(files []lockfile.File) *Result {
	lock, provided := s.Previous.Clone(), s.fromConda()
	lock.Wheels, lock.Conda, lock.Added = nil, nil, nil
	roots := slices.Clone(s.implied)
	for _, file := range files {
		if from, ok := provided[file.Name]; ok {
			roots = append(roots, from.owner)
		} else {
			lock.Wheels = append(lock.Wheels, s.fileOf(file))
		}
	}
	for _, request := range slices.Concat(s.Spec.Requests(), s.neededByHand()) {
		if request.Manager == pyenv.Conda {
			roots = append(roots, request.Name)
		}
	}
	for _, record := range conda.Needed(s.conda, roots) {
		lock.Conda = append(lock.Conda, record.File)
	}
	s.explainTraps(lock)
	s.noteSharedOpenMP(lock)
	s.result.Lock, s.result.Spec = lock, s.Spec
	return &s.result
}

// fileOf completes a package that uv gave by name and version alone.
func (s *solver) fileOf(file lockfile.File) lockfile.File {
	if file.SHA256 != "" {
		return file
	}
	if have := s.wheel(file.Name); have != nil && sameVersion(have.Version, file.Version) {
		return *have
	}
	file.Built = true
	return file
}

// wheel gives the wheel that was just built or was locked before, or nil.
func (s *solver) wheel(name string) *lockfile.File {
	return cmp.Or((&lockfile.Lock{Wheels: s.Built}).Find(pyenv.Pip, name), s.Previous.Find(pyenv.Pip, name))
}

func sameVersion(a, b string) bool {
	return a == b || !strings.Contains(a+b, "+") && pep508.Meets(a, "=="+b)
}

func (s *solver) note(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(s.result.Notes, text) {
		s.result.Notes = append(s.result.Notes, text)
	}
}
