package resolve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"metalready/installer/sources"
	"metalready/installer/wheels"
	"metalready/probes/base/progress"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/spec"
	"metalready/probes/pep508"
	"metalready/probes/pyenv"
)

// Fitted is what had to give way for loose requests to be met.
type Fitted struct {
	Why  map[string]string // by name: why a package is not in the version that was wanted
	Left Conflicts         // the requests that could not be met at all
}

// slack is how far a loose request has been let go.
type slack int

const (
	asAsked   slack = iota
	upwards         // to the lowest later version that fits
	anywhere        // to the highest that fits, which for a package that is too new is the least move too
	abandoned       // it is left out
)

// loose is one request for a wheel that may give way.
type loose struct {
	spec.Request
	requirement pep508.Requirement // what uv is told while it is asAsked
	anchor      sources.Release    // the version that it should have
	written     time.Time          // when the version that was asked for came out, if that is known
	displaced   bool               // the version that was asked for cannot be had, so it is the first to give way
	bounded     bool               // it refuses later releases
	slack       slack
}

// A package that has to move down stays within this many years, or uv would find some
// ancient release that requires nothing.
const yearsDown = 3

func (l *loose) line(releases []sources.Release) string {
	line := l.requirement
	switch {
	case l.Direct:
		return l.Requirement()
	case l.slack == upwards:
		line.Specifier = ">=" + l.anchor.Version
	case l.slack == anywhere:
		if line.Specifier = ""; !l.written.IsZero() {
			line.Specifier = ">=" + sources.AsOf(releases, l.written.AddDate(-yearsDown, 0, 0)).Version
		}
	}
	return line.String()
}

// fit meets as many of the changed requests as it can, and moves the fewest by the least.
// uv names the requests in each conflict; only those are let go, one step at a time.
func (s *solver) fit(ctx context.Context) (files []lockfile.File, err error) {
	s.result.Why, s.Prefer = map[string]string{}, maps.Collect(maps.All(s.Prefer))
	s.later = map[string][]int{}
	if err := s.fitConda(ctx); err != nil {
		return nil, err
	}
	if _, err := s.dateConda(ctx, s.isRequested); err != nil {
		return nil, err
	}
	if err := s.place(ctx); err != nil {
		return nil, err
	}
	for again := true; again; {
		if files, err = s.giveWay(ctx); err != nil {
			return nil, err
		}
		again, err = s.dateCondaUnder(ctx, files) // first, or its newest versions would push the wheels past their date
		if err == nil && !again {
			again, err = s.preferEra(files)
		}
		if err == nil && !again {
			again, err = s.refuseOtherPythons(files)
		}
		if err == nil && !again {
			again, err = s.refusePreReleases(files)
		}
		if err == nil && !again {
			again, err = s.addCompanions(ctx, files)
		}
		if err != nil {
			return nil, err
		}
	}
	if files, err = s.tighten(ctx, files); err != nil {
		return nil, err
	}
	s.restate(files)
	return files, nil
}

// looseLines gives what uv is to meet, with pins first, and sets which of it by the lowest versions.
func (s *solver) looseLines(pins ...string) []string {
	lines := slices.Concat(pins, s.firmLines()) // the framework gets its way before what rests on it
	s.lowest = nil
	for _, l := range s.loose {
		releases, _ := s.index.releases(l.Name)
		switch {
		case l.slack == upwards && !l.Direct:
			s.lowest = append(s.lowest, l.line(releases))
		case l.slack != abandoned:
			lines = append(lines, l.line(releases))
		}
	}
	return lines
}

func (s *solver) firmLines() []string {
	var without []spec.Request
	for _, l := range s.loose {
		without = append(without, l.Request)
	}
	return s.lines(without...)
}

func (s *solver) giveWay(ctx context.Context) ([]lockfile.File, error) {
	for {
		s.Sink(progress.Activity("finding versions that fit"))
		lines := s.looseLines()
		files, err := s.solveOrRevert(ctx, lines)
		failure, unsolvable := errors.AsType[wheels.NoSolution](err)
		if !unsolvable {
			return files, err
		}
		if err := s.sourceFault(failure); err != nil {
			return nil, err
		}
		involved := s.involvedIn(failure)
		if taken, err := s.keepPinByConda(ctx, involved, failure); err != nil {
			return nil, err
		} else if taken {
			continue
		}
		displaced := slices.DeleteFunc(slices.Clone(involved), func(l *loose) bool { return !l.displaced })
		if s.letGo(displaced, failure) || s.letGo(involved, failure) {
			continue
		}
		if taken, err := s.takeFromConda(ctx, slices.Concat(lines, s.lowest), failure); err != nil {
			return nil, err
		} else if taken {
			continue
		}
		if len(involved) == 0 {
			return nil, Conflicts{s.conflictOf("", "The change", failure)}
		}
		if err := s.abandonOne(ctx, involved, failure); err != nil {
			return nil, err
		}
	}
}

func (s *solver) involvedIn(failure wheels.NoSolution) (involved []*loose) {
	account, _, _ := strings.Cut(string(failure), "hint:")
	words := packageWord.FindAllString(account, -1)
	for _, l := range s.loose {
		if l.slack != abandoned && slices.Contains(words, l.Name) {
			involved = append(involved, l)
		}
	}
	return involved
}

// letGo gives the least free of the requests one more step, and reports whether there was one to give.
func (s *solver) letGo(involved []*loose, failure wheels.NoSolution) bool {
	for _, step := range []slack{upwards, anywhere} {
		moved := false
		for _, l := range involved {
			if l.slack < step && !l.Direct && l.requirement.Specifier != "" && (l.bounded || step == anywhere) {
				l.slack, moved = step, true
				delete(s.later, l.Name)
				s.explain(l.Name, failure)
			}
		}
		if moved {
			return true
		}
	}
	return false
}

// explain keeps the first reason that was met for moving a package.
func (s *solver) explain(name string, failure wheels.NoSolution) {
	if trap, trapped := s.deadEnds[failure]; trapped {
		s.result.Why[name] = cmp.Or(s.result.Why[name], trap.Reason())
		return
	}
	facts := s.factsIn(failure)
	about := slices.DeleteFunc(slices.Clone(facts), func(fact string) bool { return !slices.Contains(packageWord.FindAllString(fact, -1), name) })
	if len(about) == 0 {
		about = facts
	}
	if _, said := s.result.Why[name]; !said {
		s.result.Why[name] = "It has to fit the rest: " + strings.Join(about[:min(len(about), 2)], "; ") + "."
	}
}

// abandonOne leaves out the first request that cannot be met even alone, or else the last.
func (s *solver) abandonOne(ctx context.Context, involved []*loose, failure wheels.NoSolution) error {
	culprit := involved[len(involved)-1]
	s.lowest = nil
	for _, l := range involved {
		releases, _ := s.index.releases(l.Name)
		_, err := s.solveOrRevert(ctx, append([]string{l.line(releases)}, s.firmLines()...))
		if alone, unsolvable := errors.AsType[wheels.NoSolution](err); unsolvable {
			culprit, failure = l, alone
			break
		} else if err != nil {
			return err
		}
	}
	s.abandon(culprit, s.classify(spec.Request{Manager: pyenv.Pip, Name: culprit.Name, Line: culprit.Name, Direct: culprit.Direct}, failure))
	return nil
}

func (s *solver) abandon(l *loose, why Conflict) {
	if l.slack = abandoned; l.Direct {
		why.Request = l.String()
	}
	s.result.Left = append(s.result.Left, why)
}

// tighten takes back what uv did beyond need: it tries the lowest later version of a package
// that went up, and the version aimed at for one that the author left open.
func (s *solver) tighten(ctx context.Context, files []lockfile.File) ([]lockfile.File, error) {
	var pins []string
	for _, l := range s.loose {
		version, slack, tried := (&lockfile.Lock{Wheels: files}).Version(l.Name), l.slack, pins
		if _, fromConda := s.fromConda()[l.Name]; fromConda || l.Direct || l.slack == abandoned || l.anchor.Version == "" {
			continue
		}
		switch {
		case l.slack == anywhere && l.bounded && pep508.Meets(version, ">"+l.anchor.Version):
			l.slack = upwards
		case l.slack == asAsked && !sameVersion(version, l.anchor.Version):
			tried = append(slices.Clone(pins), l.Name+"=="+l.anchor.Version)
		default:
			continue
		}
		s.Sink(progress.Activity("trying " + l.Name + " " + l.anchor.Version))
		closer, err := s.solveOrRevert(ctx, s.looseLines(tried...))
		if failure, unsolvable := errors.AsType[wheels.NoSolution](err); unsolvable {
			if l.slack = slack; slack == asAsked && pep508.Meets(version, "<"+l.anchor.Version) {
				s.result.Why[l.Name] = fmt.Sprintf("%s is held back: %s.", l.anchor.Version, strings.Join(s.factsIn(failure), "; "))
			}
		} else if err != nil {
			return nil, err
		} else {
			files, pins = closer, tried
		}
	}
	return files, nil
}

// restate makes the spec ask for what could be had.
func (s *solver) restate(files []lockfile.File) {
	for _, l := range s.loose {
		version := (&lockfile.Lock{Wheels: files}).Version(l.Name)
		switch {
		case l.slack == abandoned:
			s.Spec = s.Spec.Without(l.Request)
		case !l.Direct && !l.Admits(&pyenv.Package{Version: version}):
			l.requirement.Specifier = "==" + version
			s.Spec = s.Spec.With(spec.Request{Manager: pyenv.Pip, Name: l.Name, Line: l.requirement.String()})
		case l.slack != asAsked:
			delete(s.result.Why, l.Name) // it was let go, and stayed
		}
	}
}
