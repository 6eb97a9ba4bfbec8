package resolve

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"metalready/installer/conda"
	"metalready/installer/sources"
	"metalready/installer/wheels"
	"metalready/probes/base/progress"
	"metalready/probes/known"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/spec"
	"metalready/probes/pep508"
	"metalready/probes/pyenv"
)

// solveConda moves conda's packages to meet match specs. Its error may be conda.Unsolvable.
func (s *solver) solveConda(ctx context.Context, specs []string, update bool) error {
	s.Sink(progress.Activity("asking conda-forge for " + strings.Join(specs, ", ")))
	channel, err := s.Sources.Channel(ctx, *s.Previous.Find(pyenv.Conda, "python"))
	if err != nil {
		return err
	}
	if !s.AdoptConda { // from here on the answer has to fit what is really installed
		s.AdoptConda, s.conda = true, s.condaRecords(true)
	}
	solver := conda.Solver{
		Run: s.Run, Tool: s.Base.Tool, Platform: s.target.Platform, MacOS: s.target.MinOS, Channel: channel,
		Cache: filepath.Join(s.Store.Dir, "conda-index"), Scratch: s.scratch, Memory: s.Solved,
	}
	if err := s.learnDepends(ctx, solver); err != nil {
		return err
	}
	task := conda.Task{Have: s.conda, Specs: specs, Update: update}
	for _, limit := range s.Spec.Protected {
		task.Pins = append(task.Pins, conda.MatchSpec(limit))
	}
	for _, request := range s.Spec.Asked {
		if request.Manager == pyenv.Conda && request.Line != request.Name && s.hasConda(request) {
			task.Pins = append(task.Pins, request.Line)
		}
	}
	records, err := solver.Solve(ctx, task)
	if err != nil {
		return err
	}
	for _, request := range s.Spec.Requests() {
		isLost := !slices.ContainsFunc(records, func(r conda.Record) bool { return r.Name == request.Name })
		if request.Manager == pyenv.Conda && isLost && s.hasConda(request) {
			return conda.Unsolvable("it would remove " + request.Name)
		}
	}
	// Where conda brings its own copy of a wheel, that takes the wheel's place, at best in the same version.
	same := task
	for _, record := range records {
		if wheel := s.wheel(known.DistributionName(record.Name)); wheel != nil && !s.hasConda(spec.Named(pyenv.Conda, record.Name)) && pythonBuild.MatchString(record.Build) {
			if limit, _ := s.Spec.Limit(wheel.Name); limit.Exact() {
				return conda.Unsolvable("it would put conda's " + record.Name + " in the place of the framework's own")
			}
			if wheel.Version != record.Version {
				same.Pins = append(slices.Clone(same.Pins), record.Name+"=="+wheel.Version)
			}
		}
	}
	if len(same.Pins) > len(task.Pins) {
		if closer, err := solver.Solve(ctx, same); err == nil {
			records = closer
		}
	}
	s.conda = records
	return context.Cause(ctx)
}

// learnDepends looks up what the packages of a lock that is not installed need, so that they can
// move. Where conda-forge no longer lists them all, they stay as they are.
func (s *solver) learnDepends(ctx context.Context, solver conda.Solver) error {
	if s.Installed.Prefix != "" || !slices.ContainsFunc(s.conda, func(r conda.Record) bool { return r.Depends == nil }) {
		return nil
	}
	var exact []string
	for _, record := range s.conda {
		exact = append(exact, record.Name+"="+record.Version+"="+record.Build)
	}
	listed, err := solver.Solve(ctx, conda.Task{Specs: exact})
	for i, record := range s.conda {
		if at := slices.IndexFunc(listed, func(r conda.Record) bool { return r.Name == record.Name }); at >= 0 {
			s.conda[i].Depends = listed[at].Depends
		}
	}
	if _, unsolvable := errors.AsType[conda.Unsolvable](err); unsolvable {
		return nil
	}
	return err
}

func (s *solver) hasConda(request spec.Request) bool {
	return slices.ContainsFunc(s.conda, func(r conda.Record) bool {
		return r.Name == request.Name && request.Admits(&pyenv.Package{Version: r.Version, Build: r.Build})
	})
}

// isOffItsLimit reports whether conda's package is there in a version that the spec no longer allows.
func (s *solver) isOffItsLimit(name string) bool {
	limit, protected := s.Spec.Limit(name)
	return protected && slices.ContainsFunc(s.conda, func(r conda.Record) bool { return r.Name == name && !pep508.Meets(r.Version, limit.Specifier) })
}

// solveCondaRequests meets the requests for conda packages. If they do not fit together, it
// finds each one that is in the way.
func (s *solver) solveCondaRequests(ctx context.Context) error {
	var lines, upgrades []string
	for _, request := range s.Spec.Requests() {
		if request.Manager == pyenv.Conda && (!s.hasConda(request) || s.isOffItsLimit(request.Name)) {
			lines = append(lines, request.Line)
		}
	}
	provided := s.fromConda()
	for _, request := range s.Upgrade {
		if request.Manager == pyenv.Conda {
			upgrades = append(upgrades, request.Name)
		} else if from, ok := provided[request.Name]; ok {
			upgrades = append(upgrades, from.owner)
		}
	}
	if len(upgrades) > 0 {
		if err := s.solveConda(ctx, upgrades, true); err != nil {
			return err
		}
	}
	if len(lines) == 0 {
		return nil
	}
	err := s.solveConda(ctx, lines, false)
	if _, unsolvable := errors.AsType[conda.Unsolvable](err); !unsolvable {
		return err
	}
	isConda := func(r spec.Request) bool { return r.Manager == pyenv.Conda }
	if s.Loose && !slices.ContainsFunc(s.Changed, isConda) {
		lines = lines[:1] // only the stack's are asked for, and none of those can give way
	}
	var conflicts Conflicts
	for _, line := range lines {
		if len(lines) > 1 {
			err = s.solveConda(ctx, []string{line}, false)
		}
		if reason, unsolvable := errors.AsType[conda.Unsolvable](err); unsolvable {
			conflicts = append(conflicts, s.condaConflict(line, reason))
		} else if err != nil {
			return err
		}
	}
	return conflicts.orNil()
}

// tryConda is solveConda for a way out, whose failure is no error.
func (s *solver) tryConda(ctx context.Context, specs ...string) (solved bool, err error) {
	err = s.solveConda(ctx, specs, false)
	if _, unsolvable := errors.AsType[conda.Unsolvable](err); unsolvable {
		return false, nil
	}
	return err == nil, err
}

// moveConda moves the Python packages of conda's that stand in the lines' way, and says whether it has.
func (s *solver) moveConda(ctx context.Context, lines []string, failure wheels.NoSolution) (bool, error) {
	provided := s.fromConda()
	var freed []string
	for {
		before := len(freed)
		for _, word := range packageWord.FindAllString(string(failure), -1) {
			_, supplied := provided[word]
			if limit, _ := s.Spec.Limit(word); supplied && !limit.Exact() && !slices.Contains(freed, word) && !s.triedToMove[word] {
				freed = append(freed, word)
			}
		}
		if len(freed) == before {
			return false, nil
		}
		files, err := s.attempt(ctx, lines, false, freed...)
		var unsolvable bool
		if failure, unsolvable = errors.AsType[wheels.NoSolution](err); unsolvable {
			continue
		} else if err != nil {
			return false, err
		}
		return s.moveTowards(ctx, files, freed)
	}
}

// moveTowards asks conda-forge for the versions that uv chose, or else for ones beyond them.
func (s *solver) moveTowards(ctx context.Context, files []lockfile.File, freed []string) (bool, error) {
	var exact, beyond []string
	provided := s.fromConda()
	for _, file := range files {
		if from := provided[file.Name]; slices.Contains(freed, file.Name) && !sameVersion(from.Version, file.Version) {
			s.triedToMove[file.Name] = true
			bound := "<=" + file.Version
			if pep508.Meets(file.Version, ">"+from.Version) {
				bound = ">" + from.Version + ",<=" + file.Version
			}
			exact, beyond = append(exact, from.owner+"=="+file.Version), append(beyond, from.owner+bound)
		}
	}
	if exact == nil {
		return false, nil
	}
	if solved, err := s.tryConda(ctx, exact...); solved || err != nil {
		return solved, err
	}
	return s.tryConda(ctx, beyond...)
}

var packageWord = regexp.MustCompile(`[a-z][a-z0-9-]*[a-z0-9]`)

// takeFromConda asks conda-forge for the packages that would need a compiler here.
func (s *solver) takeFromConda(ctx context.Context, lines []string, failure wheels.NoSolution) (taken bool, err error) {
	for _, name := range withoutWheels(failure) {
		// One without source is for another system, and conda-forge's is then an empty shell.
		if releases, _ := s.index.releases(name); s.triedToMove[name] || !slices.ContainsFunc(releases, sources.Release.HasSource) {
			continue
		}
		s.triedToMove[name] = true
		match := known.CondaName(name)
		for _, line := range slices.Concat(lines, requirementsIn(failure)) {
			if requirement, err := pep508.Parse(line); err == nil && requirement.Name == name && requirement.Specifier != "" {
				match = conda.MatchSpec(spec.Limit{Name: known.CondaName(name), Specifier: requirement.Specifier})
			}
		}
		solved, err := s.tryConda(ctx, match)
		if err != nil {
			return false, err
		}
		if _, supplied := s.fromConda()[name]; solved && supplied {
			s.note("%s has no wheel for this machine and would need a compiler, so it comes from conda-forge.", name)
			taken = true
		}
	}
	return taken, nil
}

// tryMostOfConda meets all of the match specs, or else as many as it can in their order.
func (s *solver) tryMostOfConda(ctx context.Context, matches []string) error {
	var held []string // or the solver may meet the others by removing these
	for _, record := range s.conda {
		_, protected := s.Spec.Limit(record.Name)
		if slices.Contains(s.Undated, record.Name) {
			held = append(held, record.Name+"=="+record.Version)
		} else if protected && record.Name != "python" {
			held = append(held, record.Name)
		}
	}
	_, err := s.tryBeside(ctx, held, matches)
	return err
}

// tryBeside halves what does not fit beside the held match specs, and gives all that are then held.
func (s *solver) tryBeside(ctx context.Context, held, matches []string) ([]string, error) {
	if len(matches) == 0 {
		return held, nil
	}
	all := slices.Concat(held, matches)
	solved, err := s.tryConda(ctx, all...)
	if solved {
		return all, nil
	}
	if err != nil || len(matches) == 1 {
		return held, err
	}
	half := len(matches) / 2
	if held, err = s.tryBeside(ctx, held, matches[:half]); err != nil {
		return nil, err
	}
	return s.tryBeside(ctx, held, matches[half:])
}

// keepPinByConda lets a pinned package stay where all that it lacks is a wheel of something that
// it needs, and conda-forge has built that. Moving it would change what the project's code imports.
func (s *solver) keepPinByConda(ctx context.Context, involved []*loose, failure wheels.NoSolution) (taken bool, err error) {
	if len(involved) != 1 || involved[0].slack != asAsked || !involved[0].bounded || slices.Contains(withoutWheels(failure), involved[0].Name) {
		return false, nil
	}
	tried := maps.Clone(s.triedToMove)
	if taken, err = s.takeFromConda(ctx, nil, failure); !taken {
		s.triedToMove = tried // another version of it may yet be asked for
	}
	return taken, err
}
