package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"metalready/app/state"
	"metalready/installer/resolve"
	"metalready/probes/known"
	"metalready/probes/machine"
	"metalready/probes/model/report"
	"metalready/probes/model/spec"
	"metalready/probes/pep508"
	"metalready/probes/project"
	"metalready/probes/pyenv"
)

// AddOptions says what to add.
type AddOptions struct {
	PackageOptions
	Requirements []string
	Editable     []string // folders
	Files        []string // requirements files
	Conda        bool     // Requirements are conda's
	WhatFits     bool     // one of them that cannot be met is left out
}

// PlanAdd plans to add packages, or to change what was asked of them.
func (e *Engine) PlanAdd(ctx context.Context, options AddOptions) (*Change, error) {
	lines, listed, err := options.read()
	if err != nil {
		return nil, err
	}
	goal, err := e.goalOfEdit(ctx, state.Addition, options.PackageOptions)
	if err != nil {
		return nil, err
	}
	if !goal.Seen.Drift.Healthy() {
		return e.repairFirst(goal.Seen), nil
	}
	requests := goal.interpret(lines)
	if move := moveIn(requests, goal.Seen); move != nil && listed == nil {
		return e.planMove(ctx, *goal, move, options.PackageOptions)
	}
	goal.Edit.Typed, goal.Edit.Lenient = len(requests) > 0, options.WhatFits && listed == nil
	for _, request := range requests {
		if request.Direct {
			goal.Builds = append(goal.Builds, request)
		}
	}
	forgetBuilds(&goal.Edit.Input, goal.Seen.Sealed.Spec, requests)
	goal.Edit.Spec, goal.Edit.Changed, goal.Edit.List = goal.Edit.Spec.With(requests...), requests, listed
	wanted := wordRequests(requests)
	if listed != nil {
		wanted = strings.TrimPrefix(wanted+", ", ", ") + "what " + cmp.Or(strings.Join(baseNames(options.Files), " and "), "that command") + " lists"
		goal.Edit.Spec.Variables = withVariables(goal.Edit.Spec.Variables, listed.Variables)
		goal.Imports, goal.Details = max(goal.Imports, importOrWarn), describeVariables(listed.Variables)
		goal.note(listed.Notes...)
	}
	goal.describeAddition(wanted)
	goal.Unchanged = "The environment already has that."
	if len(requests) == 0 && (listed == nil || len(listed.Lines) == 0) {
		goal.Unchanged = "There is nothing to add."
	}
	return e.plan(ctx, *goal)
}

func (g *Goal) describeAddition(wanted string) {
	g.History, g.Title, g.Done = "Added "+wanted, "Add "+wanted+" to "+g.Name, "Added "+wanted+"."
}

func baseNames(paths []string) (names []string) {
	for _, path := range paths {
		names = append(names, filepath.Base(path))
	}
	return names
}

// forgetBuilds has a package that came from a folder or an address, and is now asked for by
// name, come from the index.
func forgetBuilds(input *resolve.Input, was *spec.Spec, requests []spec.Request) {
	for _, old := range was.Asked {
		if at := slices.IndexFunc(requests, old.Same); old.Direct && at >= 0 && !requests[at].Direct {
			input.Forget(old.Name)
		}
	}
}

// typedLine is a requirement from the command line.
type typedLine struct {
	spec.Request
	Marker string
}

// sentenceWords give away prose or code that was pasted in place of names. An index has a stranger's package for most.
var sentenceWords = strings.Fields("install sudo import from as and or with the a an to of for in please")

// read parses everything that was given, and names all that it cannot.
func (o AddOptions) read() (lines []typedLine, listed *project.Project, err error) {
	dir, err := os.Getwd()
	errs := []error{err}
	var lists []*project.Project
	if pasted := project.ReadCommand(strings.Join(o.Requirements, " "), dir); pasted != nil {
		lists, o.Requirements = append(lists, pasted), nil
	}
	for _, word := range o.Requirements {
		if slices.Contains(sentenceWords, strings.ToLower(word)) {
			errs = append(errs, fmt.Errorf("%q is a word of a sentence or of code, and not the name of a package", word))
		}
	}
	for i, text := range slices.Concat(o.Requirements, o.Editable) {
		var line typedLine
		if editable := i >= len(o.Requirements); o.Conda && !editable {
			line.Request, err = spec.ParseConda(text)
		} else {
			line.Request, line.Marker, err = spec.ParsePip(text, dir, editable)
		}
		lines, errs = append(lines, line), append(errs, err)
	}
	for _, path := range o.Files {
		file, err := project.ReadList(path)
		if err != nil {
			return nil, nil, err
		}
		lists = append(lists, file)
	}
	for _, file := range lists {
		listed = cmp.Or(listed, &project.Project{Folder: file.Folder})
		listed.Lines, listed.Notes = append(listed.Lines, file.Lines...), append(listed.Notes, file.Notes...)
		listed.Variables = withVariables(listed.Variables, file.Variables)
		for _, line := range file.Lines {
			if line.Kind == project.Unreadable {
				errs = append(errs, fmt.Errorf("%s: %s", line.Where, line.Problem))
			}
		}
	}
	for _, line := range lines {
		if _, err := pep508.NewTarget(machine.AppleSiliconMac, "3.12.0").Applies(line.Marker, ""); err != nil {
			errs = append(errs, fmt.Errorf("the marker of %s cannot be read: %w", line.Request, err))
		}
	}
	if err := errors.Join(errs...); err != nil {
		return nil, nil, report.BadRequest(err.Error(), "Write a package like pandas or 'pandas>=2.2', or give a git address or a folder.")
	}
	return lines, listed, nil
}

// interpret turns lines into requests: those for this machine, by their real names, each package once.
func (goal *Goal) interpret(lines []typedLine) (requests []spec.Request) {
	lock := goal.Seen.Sealed.Lock
	target := pep508.NewTarget(lock.Platform, lock.Version("python"))
	for _, line := range lines {
		request := line.Request
		if applies, _ := target.Applies(line.Marker, ""); !applies {
			goal.Notes = append(goal.Notes, fmt.Sprintf("%s is left out: it is for %s.", request, line.Marker))
			continue
		}
		if request.Manager == pyenv.Pip && !request.Direct {
			request = goal.asMeant(request)
		}
		at := slices.IndexFunc(requests, request.Same)
		if at < 0 {
			requests = append(requests, request)
		} else if requests[at].Manager == pyenv.Pip && !requests[at].Direct && !request.Direct {
			requests[at].Line = joinRequirements(requests[at].Line, request.Line)
		} else {
			requests[at] = request
		}
	}
	return requests
}

// asMeant knows the names that people type for a package or a program.
func (goal *Goal) asMeant(request spec.Request) spec.Request {
	requirement, _ := pep508.Parse(request.Line)
	if real := known.RealName(request.Name); real != request.Name {
		goal.Notes = append(goal.Notes, fmt.Sprintf("The package that holds %s is %s.", request.Name, real))
		requirement.Name = real
		return spec.Request{Manager: pyenv.Pip, Name: real, Line: requirement.String()}
	}
	if known.All()[request.Name].Program {
		goal.Notes = append(goal.Notes, request.Name+" is a program, so it comes from conda-forge.")
		return spec.Request{Manager: pyenv.Conda, Name: request.Name, Line: request.Name + requirement.Specifier}
	}
	return request
}

// joinRequirements asks for what both lines do, as pip would.
func joinRequirements(first, second string) string {
	a, _ := pep508.Parse(first)
	b, _ := pep508.Parse(second)
	if a.Extras = slices.Compact(slices.Sorted(slices.Values(append(a.Extras, b.Extras...)))); a.Specifier != b.Specifier {
		a.Specifier = strings.Trim(a.Specifier+","+b.Specifier, ",")
	}
	return a.String()
}
