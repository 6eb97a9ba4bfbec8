package resolve

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"metalready/installer/sources"
	"metalready/installer/wheels"
	"metalready/probes/base/progress"
	"metalready/probes/model/lockfile"
	"metalready/probes/pep508"
	"metalready/probes/pyenv"
)

// sourceOnly is a package for whose versions without a wheel uv has been given stubs. uv
// would have to run such a version to learn its requirements, so they are read from its
// archive once uv has chosen it.
type sourceOnly struct {
	releases map[string]sources.Release // by version
	read     map[string]bool
	compiled bool // it needs a compiler, so its stubs are gone
	beyondC  bool // one for C and C++ would not do
}

func (s *solver) sourceStubs() string { return filepath.Join(s.scratch, "source-only") }

func (s *solver) isSourceOnly(name, version string) bool {
	return s.sources[name] != nil && s.sources[name].releases[version].HasSource()
}

var lacksWheels = regexp.MustCompile("(?:all versions of )?([\\w.-]+?)(?:\\[[^\\]]*\\])?(?:[<>=!~][^ ]*)? ha(?:s|ve) no (?:usable )?wheels|Wheels are required for `([^`]+)`")

// withoutWheels lists the packages that uv found no wheel of.
func withoutWheels(failure wheels.NoSolution) (names []string) {
	oneLine := strings.Join(strings.Fields(string(failure)), " ")
	for _, match := range lacksWheels.FindAllStringSubmatch(oneLine, -1) {
		if name := pep508.Normalize(match[1] + match[2]); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// offerSources gives uv stubs for the packages that it found no wheel of, and says whether any are new.
func (s *solver) offerSources(failure wheels.NoSolution) (offered bool, err error) {
	for _, name := range withoutWheels(failure) {
		isNew, err := s.offerSource(name)
		if err != nil {
			return false, err
		}
		offered = offered || isNew
	}
	return offered, nil
}

func (s *solver) offerSource(name string) (offered bool, err error) {
	if s.sources[name] != nil {
		return false, nil
	}
	releases, err := s.index.releases(name)
	if err != nil {
		return false, err
	}
	source := &sourceOnly{releases: map[string]sources.Release{}, read: map[string]bool{}}
	s.sources[name] = source
	for _, release := range releases {
		have := s.wheel(name)
		if !s.comesAsSource(name, release) || !s.runsOnThisPython(release) || have != nil && have.Version == release.Version {
			continue
		}
		source.releases[release.Version], offered = release, true
		if _, err := s.stub(s.sourceStubs(), pyenv.Package{Name: name, Version: release.Version}); err != nil {
			return false, err
		}
	}
	return offered, nil
}

func (s *solver) runsOnThisPython(release sources.Release) bool {
	return sources.TargetOf(s.target).Allows(release)
}

// readSources gives the stubs that uv chose their true requirements, and says whether that is news.
func (s *solver) readSources(ctx context.Context, files []lockfile.File) (news bool, err error) {
	files = slices.DeleteFunc(slices.Clone(files), func(f lockfile.File) bool {
		return !s.isSourceOnly(f.Name, f.Version) || s.sources[f.Name].read[f.Version]
	})
	read := make([]wheels.Source, len(files))
	var group errgroup.Group
	group.SetLimit(atOnce)
	for i, file := range files {
		s.Sink(progress.Activity("reading the source of " + file.Name))
		group.Go(func() (err error) {
			read[i], err = s.readSource(ctx, file.Name, s.sources[file.Name].releases[file.Version])
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return false, err
	}
	for i, file := range files {
		source, found := s.sources[file.Name], read[i]
		source.read[file.Version], news = true, news || found.Compiled || len(found.Requires) > 0
		if _, err := s.stub(s.sourceStubs(), pyenv.Package{Name: file.Name, Version: file.Version, Requires: found.Requires}); err != nil {
			return false, err
		}
		if found.Compiled && s.compiles(ctx, file.Name, found) {
			s.note("%s has no wheel for this machine, so it is compiled from its source.", file.Name)
		} else if found.Compiled {
			if err := s.dropStubs(s.sourceStubs(), file.Name); err != nil {
				return false, err
			}
			source.compiled, source.beyondC, source.releases = true, found.BeyondC, nil
		}
	}
	return news, nil
}

func (s *solver) readSource(ctx context.Context, name string, release sources.Release) (source wheels.Source, err error) {
	question := s.Sources.SourceQuestion(release)
	if question != nil && s.Sources.Memo.Load(question, &source) {
		return source, nil
	}
	path, err := s.Sources.FetchSource(ctx, release, s.scratch)
	if err != nil {
		return source, err
	}
	source, err = wheels.ReadSource(path)
	if err != nil {
		return source, fmt.Errorf("cannot read the source of %s %s: %w", name, release.Version, err)
	}
	if question != nil {
		s.Sources.Memo.Save(question, source)
	}
	return source, nil
}
