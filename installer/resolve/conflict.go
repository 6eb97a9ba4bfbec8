package resolve

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"metalready/installer/conda"
	"metalready/installer/sources"
	"metalready/installer/wheels"
	"metalready/probes/base/progress"
	"metalready/probes/known"
	"metalready/probes/model/report"
	"metalready/probes/model/spec"
	"metalready/probes/pyenv"
	"metalready/probes/traps"
)

// Kind is the reason why a request cannot be met.
type Kind int

// Kinds.
const (
	Unknown       Kind = iota // no index has the name
	NoVersion                 // it has no such version
	NoBuild                   // nothing of it is built for this machine and Python
	NeedsCompiler             // only its source is, and that needs a compiler
	Protected                 // it would move what the stack's proof rests on
	Incompatible              // it does not fit with the other requests
	Unbuilt                   // building it failed
	Trapped                   // it can be met only by versions that are known to go wrong
)

// Conflict is one request that cannot be met.
type Conflict struct {
	Kind    Kind
	Name    string // the request's package, or "" if no one request is to blame
	Conda   bool   // that is one of conda's, whose names may be pip's too
	Request string
	Culprit string        // the package without a build, or the limit that is in the way
	Facts   []string      // in our words
	Trap    *traps.Sprung // for Trapped
	// LacksCompiler, for NeedsCompiler, says that one for C and C++ is all that is missing.
	LacksCompiler bool

	sourceMayHelp, onMac bool
}

// Conflicts is the error of a spec that cannot be met. It has every obstacle.
type Conflicts []Conflict

func (c Conflicts) Error() string { return c[0].Finding().Title }

func (c Conflicts) orNil() error {
	if len(c) == 0 {
		return nil
	}
	return c
}

// asConflicts divides an error into conflicts and anything else.
func asConflicts(err error) (Conflicts, error) {
	if conflicts, ok := errors.AsType[Conflicts](err); ok {
		return conflicts, nil
	}
	return nil, err
}

// Finding words a conflict, with a way forward.
func (c Conflict) Finding() report.Finding {
	id, title, fix := report.PackagesConflict, c.Request+" does not fit with what else is asked for",
		"Ask for another version of it, or change the other package with `metalready add` or `metalready uninstall`."
	var cures []report.Action
	switch c.Kind {
	case Trapped:
		return c.trapFinding()
	case Unknown:
		id, title = report.PackageNotFound, "There is no package named "+c.Culprit
		fix = "Check the spelling. A package's name may differ from the one that you import, and a program may need --conda."
	case NoVersion:
		id, title, fix = report.NoWheelForPython, "There is no such version as "+c.Request, "Ask for one of those, or leave the version out."
	case NoBuild:
		id, title = report.NoWheelForPython, c.Request+" cannot be installed here: nothing of "+c.Culprit+" is built for this machine and Python"
		fix = "Leave the version out, if you gave one. If it is only for Windows or NVIDIA, do without it."
	case NeedsCompiler:
		id, title = report.NeedsCompiler, c.Request+" needs a compiler to build "+c.Culprit+", and conda-forge has no build that fits"
		fix = "It needs CUDA, Rust or Fortran. Ask for a version that comes ready-built, or do without it."
		if c.LacksCompiler {
			fix, cures = wheels.HowToGetCompiler(c.onMac)
		}
	case Unbuilt:
		id, title, fix = report.BuildFailed, "It could not be fetched and built", "The log has the whole output."
	case Protected:
		id, title = report.WouldMoveAPin, c.Request+" does not fit the framework's "+c.Culprit
		fix = "The framework was tested within that limit. Ask for a version that suits it, or move the framework first with `metalready add NAME==VERSION`."
	}
	finding := report.Broken(id, title, strings.Join(c.Facts, "; "), strings.TrimSpace(fix+" "+known.PortsOf(c.Name)))
	finding.Cures = cures
	return finding
}

// blame finds every changed request that is in the way, by adding them one at a time.
func (s *solver) blame(ctx context.Context, err error) error {
	whole, unsolvable := errors.AsType[wheels.NoSolution](err)
	if !unsolvable {
		return err
	}
	if err := s.sourceFault(whole); err != nil {
		return err
	}
	var conflicts Conflicts
	var refused []spec.Request
	for i, request := range s.Changed {
		if request.Manager != pyenv.Pip {
			continue
		}
		s.Sink(progress.Activity("trying " + request.Requirement()))
		_, err := s.solveAnyhow(ctx, s.lines(slices.Concat(refused, s.Changed[i+1:])...))
		if failure, unsolvable := errors.AsType[wheels.NoSolution](err); unsolvable {
			conflicts, refused = append(conflicts, s.classify(request, failure)), append(refused, request)
		} else if err != nil {
			return err
		}
	}
	if len(conflicts) == 0 {
		return Conflicts{s.conflictOf("", "The change", whole)}
	}
	return conflicts
}

var absent = regexp.MustCompile(`([\w.-]+)(?:\[[^\]]*\])? was not found in`)

// sourceFault gives the failure of an index, where uv took it for the absence of a package.
func (s *solver) sourceFault(failure wheels.NoSolution) error {
	for _, match := range absent.FindAllStringSubmatch(string(failure), -1) {
		if _, err := s.index.releases(match[1]); err != nil {
			return err
		}
	}
	return nil
}

// conflictOf gives the conflict that the failure alone shows.
func (s *solver) conflictOf(name, request string, failure wheels.NoSolution) Conflict {
	conflict := Conflict{Kind: Incompatible, Name: name, Request: request, Facts: s.factsIn(failure)}
	if trap, trapped := s.deadEnds[failure]; trapped {
		conflict.Kind, conflict.Trap = Trapped, &trap
	}
	return conflict
}

func (s *solver) classify(request spec.Request, failure wheels.NoSolution) Conflict {
	conflict := s.conflictOf(request.Name, request.Requirement(), failure)
	if conflict.Kind == Trapped {
		return conflict
	}
	releases, _ := s.index.releases(request.Name)
	admitted := slices.DeleteFunc(slices.Clone(releases), func(r sources.Release) bool { return !request.Admits(&pyenv.Package{Version: r.Version}) })
	limit, protected := s.Spec.Limit(request.Name)
	unbuilt := withoutWheels(failure)
	switch {
	case len(releases) == 0 && !request.Direct:
		conflict.Kind, conflict.Culprit, conflict.Facts = Unknown, request.Name, append([]string{"none of pip's indexes has it"}, s.Sources.Notes()...)
	case len(admitted) == 0 && !request.Direct:
		var versions []string
		for _, release := range releases {
			versions = append(versions, release.Version)
		}
		conflict.Kind, conflict.Facts = NoVersion, []string{"its versions are " + report.Few(versions)}
		conflict.Facts = append(conflict.Facts, s.Sources.Notes()...)
	case protected:
		conflict.Kind, conflict.Culprit, conflict.Facts = Protected, limit.String(), []string{"the environment is held to " + limit.String()}
	case !request.Direct && !slices.ContainsFunc(admitted, s.runsOnThisPython):
		conflict.Kind, conflict.Culprit = Protected, "python=="+s.Previous.Version("python")
		conflict.Facts = []string{fmt.Sprintf("%s %s needs Python %s", request.Name, admitted[0].Version, admitted[0].RequiresPython)}
	case s.limitIn(failure) != "":
		conflict.Kind, conflict.Culprit = Protected, s.limitIn(failure)
	case len(unbuilt) > 0:
		conflict.Kind, conflict.Culprit = NoBuild, unbuilt[0]
		s.blameSource(&conflict)
	}
	return conflict
}

// limitIn gives the protected package that uv's account names, or "".
func (s *solver) limitIn(failure wheels.NoSolution) string {
	account, _, _ := strings.Cut(string(failure), "hint:")
	words := packageWord.FindAllString(account, -1)
	for _, limit := range s.Spec.Protected {
		if slices.Contains(words, limit.Name) {
			return limit.String()
		}
	}
	return ""
}

var (
	conclusion = regexp.MustCompile(`we can conclude that .*?\.(\s|$)`)
	// uv lists the pieces of a range that has gaps. Only where the last one ends matters here.
	pieces     = regexp.MustCompile(`one of: (?:[\w.-]+[<>=!]\S* )*([\w.-]+)(?:[<>=!]\S*,)?([<>=!][^\s,]*)`)
	dependency = regexp.MustCompile(`([\w.-]+)(?:\[[^\]]*\])?(==|[<>!~]=?)?(\S*) depends? on ([\w.-]+\S*?),?\s`)
)

// premises gives the sentences of uv's account that state facts, without what it concludes.
func premises(failure wheels.NoSolution) string {
	account, _, _ := strings.Cut(string(failure), "hint:")
	account = pieces.ReplaceAllString(strings.Join(strings.Fields(account), " "), "$1$2")
	return conclusion.ReplaceAllString(account, " ") + " "
}

// requirementsIn lists what the packages in uv's account depend on.
func requirementsIn(failure wheels.NoSolution) (lines []string) {
	for _, match := range dependency.FindAllStringSubmatch(premises(failure), -1) {
		lines = append(lines, match[4])
	}
	return lines
}

// factsIn retells uv's account as a few facts.
func (s *solver) factsIn(failure wheels.NoSolution) (facts []string) {
	if trap, trapped := s.deadEnds[failure]; trapped {
		return []string{strings.TrimSuffix(trap.Reason(), ".")}
	}
	said := map[string]int{}
	for _, match := range dependency.FindAllStringSubmatch(premises(failure), -1) {
		if match[1] == wheels.TheRest {
			continue
		}
		who := strings.TrimSpace(match[1] + strings.Replace(match[2], "==", " ", 1) + match[3])
		fact := who + " needs " + match[4]
		// uv goes through the versions from old to new, and the newest says the most.
		key := match[1] + " " + packageWord.FindString(strings.ToLower(match[4]))
		if at, repeated := said[key]; repeated {
			facts[at] = fact
		} else {
			said[key], facts = len(facts), append(facts, fact)
		}
	}
	for _, name := range withoutWheels(failure) {
		fact := name + " has no wheel for this machine and Python in that version"
		if source := s.sources[name]; source != nil && source.compiled {
			fact = name + " would need a compiler"
		}
		facts = append(facts, fact)
	}
	words := packageWord.FindAllString(premises(failure), -1)
	for _, request := range s.Spec.Asked {
		if !request.Direct && request.Line != request.Name && slices.Contains(words, request.Name) && !slices.ContainsFunc(s.Changed, request.Same) {
			facts = append(facts, "you asked for "+request.Line)
		}
	}
	for _, limit := range s.Spec.Protected {
		if slices.Contains(words, limit.Name) {
			facts = append(facts, "the environment is held to "+limit.String())
		}
	}
	if len(facts) == 0 {
		_, reason, _ := strings.Cut(strings.TrimSpace(premises(failure)), "Because ")
		return []string{strings.TrimRight(reason, ", ")}
	}
	return facts
}

var unknownToConda = regexp.MustCompile(`does not exist|nothing provides requested|not available from current channels|unsupported request`)

func (s *solver) condaConflict(line string, reason conda.Unsolvable) Conflict {
	request, _ := spec.ParseConda(line)
	conflict := Conflict{Kind: Incompatible, Name: request.Name, Conda: true, Request: line, Facts: []string{"conda says: " + strings.Join(strings.Fields(string(reason)), " ")}}
	if limit, protected := s.Spec.Limit(request.Name); protected {
		conflict.Kind, conflict.Culprit, conflict.Facts = Protected, limit.String(), []string{"the environment is held to " + limit.String()}
	} else if unknownToConda.MatchString(string(reason)) {
		conflict.Kind, conflict.Culprit, conflict.Facts = Unknown, line, append([]string{"conda-forge has none for this machine"}, s.Sources.Notes()...)
	}
	return conflict
}
