// Package mend searches for the fewest changes of packages with which a project's code finds all
// the names that it uses. It decides what to try; a Lab does the trying.
package mend

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"slices"

	"metalready/installer/sources"
	"metalready/probes/known"
	"metalready/probes/model/spec"
	"metalready/probes/pep508"
	"metalready/probes/proof"
	"metalready/probes/pycode"
	"metalready/probes/pyenv"
)

// MaxTrials is how many sets of packages one search may install.
const MaxTrials = 12

// Lab is an environment in which other packages can be tried.
type Lab interface {
	Releases(ctx context.Context, name string) ([]sources.Release, error)
	// Wheel gives a release's files, or nil if they cannot be looked at.
	Wheel(ctx context.Context, name string, release sources.Release) *zip.Reader
	// Try proves the project with these changes, and leaves the environment as it was. It gives
	// nil if they cannot be installed.
	Try(ctx context.Context, mends []spec.Mend) (*proof.Proof, error)
	Freedom(name string) Freedom
}

// Freedom is how far a package may be changed.
type Freedom int

// Freedoms.
const (
	Open   Freedom = iota
	Pinned         // the authors chose its version, so it moves only if the project as a whole cannot start
	Fixed          // it is a framework, or is held by a hash, an address or the user's own request
)

// Search is one search under way.
type Search struct {
	Lab    Lab
	Target sources.Target
	// Framework is nil unless its release may go back.
	Framework *Framework
	Proof     *proof.Proof // with the mends so far
	Mends     []spec.Mend
	// GaveUp says that it ran out of trials, with faults that it had not looked into.
	GaveUp bool

	trials, frameworkTrials int
	done                    map[string]bool // the causes that have had their turn
}

var errOutOfTrials = errors.New("out of trials")

// Run mends the weightiest fault first, until none is left that could be.
func (s *Search) Run(ctx context.Context) error {
	s.done = map[string]bool{}
	for {
		at := slices.IndexFunc(s.Proof.Faults, s.isOpen)
		if at < 0 {
			return nil
		}
		var err error
		if fault := s.Proof.Faults[at]; fault.Kind == proof.Absent {
			err = s.addAbsent(ctx)
		} else {
			s.done[fault.Cause] = true
			err = s.move(ctx, fault)
		}
		if s.GaveUp = errors.Is(err, errOutOfTrials); s.GaveUp {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// HasWork reports whether other packages might cure any fault.
func (s *Search) HasWork() bool { return slices.ContainsFunc(s.Proof.Faults, s.isOpen) }

func (s *Search) isOpen(fault proof.Fault) bool {
	if s.done[fault.Cause] || fault.Need == pycode.Optional || fault.Kind == proof.Foreign {
		return false
	}
	if fault.Kind == proof.Absent {
		return fault.Sure && s.Lab.Freedom(fault.Provider) != Fixed
	}
	return len(s.earlierFor(fault)) > 0 || s.mayMove(fault.Holder, fault) || s.mayMove(fault.User, fault)
}

func (s *Search) try(ctx context.Context, more ...spec.Mend) (*proof.Proof, error) {
	if s.trials++; s.trials > MaxTrials {
		return nil, errOutOfTrials
	}
	return s.Lab.Try(ctx, spec.WithMends(s.Mends, more...))
}

// addAbsent adds all the packages that are certain at once, and one by one if that does harm.
func (s *Search) addAbsent(ctx context.Context) error {
	var additions []spec.Mend
	for _, fault := range s.Proof.Faults {
		if fault.Kind == proof.Absent && s.isOpen(fault) {
			s.done[fault.Cause] = true
			why := fmt.Sprintf("%s imports %s, and nothing asks for it.", userOf(fault), fault.Cause)
			additions = spec.WithMends(additions, spec.Mend{Name: fault.Provider, Why: why})
		}
	}
	added, err := s.add(ctx, additions...)
	for i := 0; !added && err == nil && len(additions) > 1 && i < len(additions); i++ {
		_, err = s.add(ctx, additions[i])
	}
	return err
}

func (s *Search) add(ctx context.Context, additions ...spec.Mend) (added bool, err error) {
	after, err := s.try(ctx, additions...)
	if after == nil || losses(s.Proof, after) > 0 {
		return false, err
	}
	additions = slices.DeleteFunc(slices.Clone(additions), func(addition spec.Mend) bool { // the resolver has left it out
		return slices.ContainsFunc(after.Faults, func(f proof.Fault) bool { return f.Kind == proof.Absent && f.Provider == addition.Name })
	})
	s.Proof, s.Mends = after, spec.WithMends(s.Mends, additions...)
	return true, nil
}

func userOf(fault proof.Fault) string {
	if fault.User != nil {
		return fault.User.String()
	}
	return fault.Where
}

// move first takes back what the framework's move has broken. Then it looks for a release of the
// package that lacks the name, then of the one that wants it.
func (s *Search) move(ctx context.Context, fault proof.Fault) error {
	if moved, err := s.goBack(ctx, fault); moved || err != nil {
		return err
	}
	for _, pkg := range []*pyenv.Package{fault.Holder, fault.User} {
		if !s.mayMove(pkg, fault) {
			continue
		}
		ways, err := s.waysFor(ctx, pkg, fault)
		if err != nil {
			return err
		}
		for _, releases := range ways {
			taken, err := s.moveAlong(ctx, spec.Mend{Name: pkg.Name, Why: whyMoved(pkg, fault)}, releases, fault, s.try)
			if taken != "" || err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Search) mayMove(pkg *pyenv.Package, fault proof.Fault) bool {
	if pkg == nil || s.Framework != nil && s.Framework.includes(pkg) {
		return false
	}
	_, all := s.Proof.Weights()
	switch s.Lab.Freedom(pkg.Name) {
	case Pinned:
		return fault.Need == pycode.AtStart && 3*fault.Weight >= all
	case Fixed:
		return false
	}
	return true
}

// waysFor gives the lists of releases to go through. Where a name is known to be lacking, each
// starts at the nearest whose files may have it, which costs no trial.
func (s *Search) waysFor(ctx context.Context, pkg *pyenv.Package, fault proof.Fault) (ways [][]sources.Release, err error) {
	releases, err := s.Lab.Releases(ctx, pkg.Name)
	if err != nil {
		return nil, err
	}
	if moved := known.MovedName(fault.Cause); moved != nil {
		if needs, _ := pep508.Parse(moved.Needs); needs.Name == pkg.Name {
			releases = sources.Admitted(releases, needs.Specifier)
		}
	}
	older, newer := around(releases, pkg.Version, s.Target)
	switch {
	case pkg == fault.Holder:
	case fault.Holder != nil && s.Lab.Freedom(fault.Holder.Name) == Pinned: // it is too new for what the authors had
		return [][]sources.Release{older}, nil
	default: // a package that fails beside the others is usually too old for them
		return [][]sources.Release{newer}, nil
	}
	var distances []int
	for _, way := range [][]sources.Release{older, newer} {
		at, err := nearest(way, func(release sources.Release) (bool, error) {
			wheel := s.Lab.Wheel(ctx, pkg.Name, release)
			return wheel == nil || mayHave(wheel, fault), context.Cause(ctx)
		})
		if err != nil {
			return nil, err
		} else if at >= 0 {
			ways, distances = append(ways, way[at:]), append(distances, at)
		}
	}
	if len(ways) == 2 && distances[1] < distances[0] {
		slices.Reverse(ways)
	}
	return ways, nil
}

// trial proves the project with further mends.
type trial func(ctx context.Context, more ...spec.Mend) (*proof.Proof, error)

// moveAlong gives a mend the nearest release that cures a fault, unless that does more harm than
// good. It returns the version that it has taken, or "".
func (s *Search) moveAlong(ctx context.Context, candidate spec.Mend, releases []sources.Release, fault proof.Fault, try trial) (taken string, err error) {
	var best *proof.Proof
	var mend spec.Mend
	_, err = nearest(releases, func(release sources.Release) (bool, error) {
		candidate.Version = release.Version
		after, err := try(ctx, candidate)
		if after == nil || !cures(s.Proof, after, fault) {
			return false, err
		}
		if isBetter(s.Proof, after) {
			best, mend = after, candidate
		}
		return true, nil
	})
	if best != nil {
		s.Proof, s.Mends = best, spec.WithMends(s.Mends, mend)
	}
	return mend.Version, err
}

func whyMoved(pkg *pyenv.Package, fault proof.Fault) string {
	if pkg == fault.Holder {
		return fmt.Sprintf("%s uses %s, which %s lacks.", userOf(fault), fault.Cause, pkg.Version)
	}
	if fault.Kind == proof.Lacking {
		return fmt.Sprintf("%s needs %s, which is not there.", pkg.Version, fault.Cause)
	}
	return fmt.Sprintf("%s could not be imported: %s.", pkg.Version, fault.Error)
}

// cures does not count a cause that is only hidden behind a worse one.
func cures(before, after *proof.Proof, fault proof.Fault) bool {
	if after.Has(fault.Cause) {
		return false
	}
	isThere := func(name int) bool { return !after.Lacks(name) }
	return slices.ContainsFunc(fault.Names, isThere) || fault.User != nil && losses(before, after) == 0
}

// isBetter allows a loss only where more of the project's programs can start for it.
func isBetter(before, after *proof.Proof) bool {
	was, _ := before.Weights()
	is, _ := after.Weights()
	return losses(before, after) == 0 || is > was
}

// losses counts the names that the code cannot do without, and that were there before.
func losses(before, after *proof.Proof) (count int) {
	for i, name := range before.Names {
		if name.Need > pycode.Optional && !before.Lacks(i) && after.Lacks(i) {
			count++
		}
	}
	return count
}
