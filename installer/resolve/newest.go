package resolve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"metalready/installer/sources"
	"metalready/installer/wheels"
	"metalready/probes/base/progress"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/report"
	"metalready/probes/model/spec"
	"metalready/probes/pyenv"
)

// wantNewest lists the Python packages that must be at their newest, or have the reason said.
func (s *solver) wantNewest() (requests []spec.Request) {
	for i, request := range slices.Concat(s.Upgrade, s.Changed) {
		isNew := s.Installed.Version(request.Name) == "" && s.Previous.Find(pyenv.Pip, request.Name) == nil && s.Prefer[request.Name] == ""
		if request.Manager == pyenv.Pip && !request.Direct && (isNew || i < len(s.Upgrade)) && !slices.ContainsFunc(requests, request.Same) {
			requests = append(requests, request)
		}
	}
	return requests
}

// lines gives what uv is to meet. What has changed comes first, and so gets its way first.
func (s *solver) lines(without ...spec.Request) []string {
	var lines []string
	for _, request := range slices.Concat(s.Changed, s.Spec.Requests(), s.neededByHand()) {
		unbuilt := request.Direct && s.wheel(request.Name) == nil
		left := slices.ContainsFunc(without, func(other spec.Request) bool { return other.Line == request.Line }) &&
			!slices.ContainsFunc(s.Spec.Stack, func(other spec.Request) bool { return other.Line == request.Line })
		if line := request.Requirement(); request.Manager == pyenv.Pip && !unbuilt && !left && !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return append(lines, s.extra...)
}

// solveWheels gives every Python package of the new lock, those from conda included.
func (s *solver) solveWheels(ctx context.Context) ([]lockfile.File, error) {
	for {
		files, err := s.solveNewest(ctx)
		if err != nil {
			return nil, err
		}
		if more, err := s.addCompanions(ctx, files); err != nil || !more {
			return files, err
		}
	}
}

// newest is the latest release that a request admits.
type newest struct {
	name, version string
	obstacle      string // why it cannot be had, once that is known
}

func (n newest) pin() string { return n.name + "==" + n.version }

func (s *solver) solveNewest(ctx context.Context) ([]lockfile.File, error) {
	s.Sink(progress.Activity("finding versions that fit"))
	lines := s.lines()
	files, err := s.attempt(ctx, lines, true)
	if _, unsolvable := errors.AsType[wheels.NoSolution](err); err != nil && !unsolvable {
		return nil, err
	}
	wanted, findErr := s.findNewest()
	if findErr != nil {
		return nil, findErr
	}
	behind := func(n newest) bool { return !sameVersion((&lockfile.Lock{Wheels: files}).Version(n.name), n.version) }
	if err == nil && len(s.sources) == 0 && !slices.ContainsFunc(wanted, behind) && len(s.sprungBy(files)) == 0 {
		return files, nil // the usual case, in one question
	}
	if files, err = s.solveWithPins(ctx, lines, wanted); err != nil {
		return nil, err
	}
	s.result.HeldBack = nil
	for _, n := range wanted {
		if _, fromConda := s.fromConda()[n.name]; behind(n) && !fromConda {
			s.result.HeldBack = append(s.result.HeldBack, heldBack(n, (&lockfile.Lock{Wheels: files}).Version(n.name)))
		}
	}
	return files, nil
}

func (s *solver) findNewest() (wanted []newest, err error) {
	provided := s.fromConda()
	for _, request := range s.wantNewest() {
		if _, fromConda := provided[request.Name]; fromConda {
			continue
		}
		releases, err := s.index.releases(request.Name)
		if err != nil {
			return nil, err
		}
		at := slices.IndexFunc(releases, func(r sources.Release) bool { return !r.Pre && request.Admits(&pyenv.Package{Version: r.Version}) })
		if at < 0 {
			continue
		}
		n := newest{name: request.Name, version: releases[at].Version}
		if !s.runsOnThisPython(releases[at]) {
			n.obstacle = fmt.Sprintf("it needs Python %s, and the environment has %s", releases[at].RequiresPython, s.Previous.Version("python"))
		}
		wanted = append(wanted, n)
	}
	return wanted, nil
}

// solveWithPins gives as many packages their newest version as it can, and notes the obstacle of each other.
func (s *solver) solveWithPins(ctx context.Context, lines []string, wanted []newest) ([]lockfile.File, error) {
	var pins []string
	for _, n := range wanted {
		if n.obstacle == "" {
			pins = append(pins, n.pin())
		}
	}
	if len(pins) == len(wanted) {
		files, err := s.solveOrRevert(ctx, slices.Concat(pins, lines))
		if _, unsolvable := errors.AsType[wheels.NoSolution](err); !unsolvable {
			return files, err
		}
	}
	// Without pins first: if that fails, no choice of them would help.
	if _, err := s.solveAnyhow(ctx, lines); err != nil {
		return nil, s.blame(ctx, err)
	}
	pins = nil
	for i, n := range wanted {
		if n.obstacle != "" {
			continue
		}
		s.Sink(progress.Activity("trying " + n.pin()))
		_, err := s.solveOrRevert(ctx, slices.Concat(pins, []string{n.pin()}, lines))
		if failure, unsolvable := errors.AsType[wheels.NoSolution](err); unsolvable {
			wanted[i].obstacle = strings.Join(s.factsIn(failure), "; ")
		} else if err != nil {
			return nil, err
		} else {
			pins = append(pins, n.pin())
		}
	}
	// One that is held back should still get as far as moving others allows.
	return s.solve(ctx, slices.Concat(pins, lines), len(pins) == len(wanted))
}

// solveOrRevert leaves conda's packages as they were if moving them did not help.
func (s *solver) solveOrRevert(ctx context.Context, lines []string) ([]lockfile.File, error) {
	revert := s.rememberConda()
	files, err := s.solve(ctx, lines, true)
	if err != nil {
		revert()
	}
	return files, err
}

func (s *solver) rememberConda() (revert func()) {
	records, adopted, tried := s.conda, s.AdoptConda, maps.Clone(s.triedToMove)
	return func() { s.conda, s.AdoptConda, s.triedToMove = records, adopted, tried }
}

// solveAnyhow is solve with conda-forge's builds as the last resort.
func (s *solver) solveAnyhow(ctx context.Context, lines []string) ([]lockfile.File, error) {
	for {
		files, err := s.solveOrRevert(ctx, lines)
		failure, unsolvable := errors.AsType[wheels.NoSolution](err)
		if !unsolvable {
			return files, err
		}
		if taken, err := s.takeFromConda(ctx, lines, failure); err != nil || !taken {
			return nil, cmp.Or(err, error(failure))
		}
	}
}

func heldBack(n newest, version string) report.Finding {
	finding := report.Risky(report.PackageHeldBack, fmt.Sprintf("%s is %s, not the newest, %s", n.name, version, n.version), n.obstacle,
		"Nothing, if that version does what you need. Otherwise use an environment with another framework or Python for it.")
	finding.Kind = report.Limitation
	return finding
}
