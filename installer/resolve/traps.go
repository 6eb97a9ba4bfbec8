package resolve

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"metalready/installer/conda"
	"metalready/installer/wheels"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/report"
	"metalready/probes/model/spec"
	"metalready/probes/pep508"
	"metalready/probes/traps"
)

// detour is one way round a trap: a limit on a package, or a package to add.
type detour struct {
	spec.Limit
	trap traps.Sprung
	from string // the version that sprang the trap, or "" where the package was absent
}

// solve is solveLeast without the known traps. Where every answer is one, its error is a
// wheels.NoSolution that deadEnds knows. A trap that the environment is in already, and cannot
// leave, stops no other change.
func (s *solver) solve(ctx context.Context, lines []string, mayFreeze bool) ([]lockfile.File, error) {
	files, err := s.solveLeast(ctx, lines, mayFreeze)
	if err != nil {
		return nil, err
	}
	for _, trap := range s.sprungBy(files) {
		around, err := s.solveAround(ctx, lines, trap, s.settingOf(files))
		_, unsolvable := errors.AsType[wheels.NoSolution](err)
		if !unsolvable || !s.isAlreadyIn(trap) {
			return around, err
		}
	}
	return files, nil
}

// solveAround takes the first of a trap's ways out that leads to an answer.
func (s *solver) solveAround(ctx context.Context, lines []string, trap traps.Sprung, in traps.Setting) ([]lockfile.File, error) {
	// The account names the packages that might give way, as uv's own do.
	account := trap.Evidence + ": " + strings.Join(trap.Packages, " ")
	var another wheels.NoSolution // a way has worked, and another trap of the same answer has none
	for _, way := range trap.Avoid {
		requirement, _ := pep508.Parse(way)
		name := in.Distribution(requirement.Name)
		d := detour{Limit: spec.Limit{Name: name, Specifier: requirement.Specifier}, trap: trap, from: in.Versions[name]}
		if s.isPinned(name) || slices.ContainsFunc(s.detours, func(other detour) bool { return other.Limit == d.Limit }) {
			continue
		}
		files, err := s.solveBy(ctx, lines, d)
		failure, unsolvable := errors.AsType[wheels.NoSolution](err)
		if !unsolvable {
			return files, err
		}
		if next, trapped := s.deadEnds[failure]; trapped && slices.ContainsFunc(in.Sprung(), next.Same) && !next.Same(trap) {
			another = cmp.Or(another, failure)
		}
		obstacle, _, _ := strings.Cut(string(failure), "hint:")
		account += "\n" + obstacle
	}
	if another != "" {
		return nil, another
	}
	s.deadEnds[wheels.NoSolution(account)] = trap
	return nil, wheels.NoSolution(account)
}

// isPinned reports whether the spec protects one very version of a package.
func (s *solver) isPinned(name string) bool {
	limit, _ := s.Spec.Limit(name)
	return limit.Exact() && !strings.HasSuffix(limit.Specifier, "*")
}

func (s *solver) solveBy(ctx context.Context, lines []string, d detour) (files []lockfile.File, err error) {
	revert := s.rememberConda()
	s.detours = append(s.detours, d)
	defer func() { s.detours = s.detours[:len(s.detours)-1] }()
	if from, supplied := s.fromConda()[d.Name]; supplied {
		_, err = s.tryConda(ctx, conda.MatchSpec(spec.Limit{Name: from.owner, Specifier: d.Specifier}))
	}
	if err == nil {
		files, err = s.solve(ctx, lines, true)
	}
	if err != nil {
		revert()
		return nil, err
	}
	s.taken = append(s.taken, d)
	return files, nil
}

// settingOf describes the environment that an answer of uv's would make.
func (s *solver) settingOf(files []lockfile.File) traps.Setting {
	lock := s.target.Clone()
	lock.Wheels, lock.Conda = files, nil
	for _, record := range s.conda {
		lock.Conda = append(lock.Conda, record.File)
	}
	return traps.Planned(lock, s.target.MinOS)
}

func (s *solver) sprungBy(files []lockfile.File) []traps.Sprung { return s.settingOf(files).Sprung() }

// isAlreadyIn reports whether the installed environment has that trap, in the same versions.
func (s *solver) isAlreadyIn(trap traps.Sprung) bool {
	same := func(old traps.Sprung) bool { return old.Reason() == trap.Reason() }
	return s.Installed.Prefix != "" && slices.ContainsFunc(traps.Planned(s.Previous, s.target.MinOS).Sprung(), same)
}

// explainTraps says which versions of the lock are there to avoid a trap, and which traps remain.
func (s *solver) explainTraps(lock *lockfile.Lock) {
	setting := traps.Planned(lock, s.target.MinOS)
	told := map[string]bool{}
	for _, d := range slices.Backward(s.taken) {
		version := setting.Versions[d.Name]
		// The search may have left that way behind.
		avoids := version != "" && version != d.from && slices.ContainsFunc(setting.With(d.Name, d.from).Sprung(), d.trap.Same)
		isNews := s.Previous.Version(d.Name) != version
		if !avoids || !isNews || told[d.Name] {
			continue
		}
		told[d.Name] = true
		switch {
		case d.from == "":
			s.note("%s comes too. %s", d.Name, d.trap.Reason())
		case slices.ContainsFunc(s.loose, func(l *loose) bool { return l.Name == d.Name }):
			s.result.Why[d.Name] = cmp.Or(s.result.Why[d.Name], d.trap.Reason())
		default:
			s.note("%s is %s, not %s. %s", d.Name, version, d.from, d.trap.Reason())
		}
	}
	for _, trap := range setting.Sprung() {
		s.note("This remains, since what is asked for or protected allows no way round it: %s", trap.Reason())
	}
}

// trapFinding words a request that only a trap would meet.
func (c Conflict) trapFinding() report.Finding {
	finding := c.Trap.Finding()
	finding.Severity = report.Fail
	finding.Title = c.Request + " can be had only in versions that are known to go wrong here"
	finding.Evidence = strings.TrimSuffix(c.Trap.Reason(), ".")
	if len(c.Trap.Avoid) > 0 {
		finding.Fix = "Ask for versions that allow " + strings.Join(c.Trap.Avoid, " or ") + ", or leave the version out."
	}
	return finding
}
