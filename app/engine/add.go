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

	"metalready/app/job"
	"metalready/app/state"
	"metalready/installer/translate"
	"metalready/probes/base/progress"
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
}

// PlanAdd plans to add packages, or to change what was asked of them.
func (e *Engine) PlanAdd(ctx context.Context, options AddOptions) (*Change, error) {
	lines, listed, err := options.read()
	if err != nil {
		return nil, err
	}
	ed, err := e.beginEdit(ctx, state.Addition, options.PackageOptions)
	if err != nil {
		return nil, err
	}
	if !ed.seen.Drift.Healthy() {
		return e.repairFirst(ed.seen), nil
	}
	unagreed, err := ed.settleSources(cmp.Or(listed, &project.Project{}), ed.seen.Sealed.Lock.Platform, ed.sources, options.IndexChoices)
	if err != nil {
		return nil, err
	} else if len(unagreed) > 0 {
		return askToContact(unagreed, options.IndexChoices, func(ctx context.Context, choices IndexChoices, sink progress.Sink) (*Change, error) {
			options.IndexChoices, options.Sink = choices, sink
			return e.PlanAdd(ctx, options)
		}), nil
	}
	requests := ed.interpret(lines)
	ed.typed = len(requests) > 0
	for _, request := range requests {
		if request.Direct {
			ed.builds = append(ed.builds, request)
		}
	}
	ed.forgetBuilds(requests)
	ed.input.Spec, ed.input.Changed = ed.input.Spec.With(requests...), requests
	wanted := wordRequests(requests)
	if listed != nil {
		wanted = strings.TrimPrefix(wanted+", ", ", ") + "what " + cmp.Or(strings.Join(baseNames(options.Files), " and "), "that command") + " lists"
		ed.prepare = func(j *job.Job) error { return e.translateInto(ctx, j, ed, listed) }
	}
	ed.summary, ed.title, ed.done = "Added "+wanted, "Add "+wanted+" to "+ed.record.Name, "Added "+wanted+"."
	if ed.unchanged = "The environment already has that."; len(requests) == 0 && (listed == nil || len(listed.Lines) == 0) {
		ed.unchanged = "There is nothing to add."
	}
	return e.planEdit(ctx, ed, options.Sink, false)
}

func baseNames(paths []string) (names []string) {
	for _, path := range paths {
		names = append(names, filepath.Base(path))
	}
	return names
}

// translateInto asks for a project's lines too, as they can be had in this environment.
func (e *Engine) translateInto(ctx context.Context, j *job.Job, ed *edit, listed *project.Project) error {
	in := translate.Input{Project: listed, Machine: e.Inspect.Machine(), Stacks: e.Inspect.Stacks, Current: ed.seen.Sealed.Lock, Sources: ed.sources}
	offers, err := e.lookUp(ctx, j, ed.revision, &in)
	if err != nil {
		return err
	}
	t := translate.Into(in)
	t.AddTo(&ed.input)
	ed.input.Spec.Variables = withVariables(ed.input.Spec.Variables, listed.Variables)
	ed.note(slices.Concat(listed.Notes, describeVariables(listed.Variables))...)
	ed.forgetBuilds(ed.input.Changed)
	ed.input.Offers, ed.imports = offers, max(ed.imports, importOrWarn)
	ed.translate(t, ed.input)
	return nil
}

// forgetBuilds has a package that came from a folder or an address, and is now asked for by
// name, come from the index.
func (ed *edit) forgetBuilds(requests []spec.Request) {
	for _, old := range ed.seen.Sealed.Spec.Asked {
		if at := slices.IndexFunc(requests, old.Same); !old.Direct || at < 0 || requests[at].Direct {
			continue
		}
		ed.input.Forget(old.Name)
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
func (ed *edit) interpret(lines []typedLine) (requests []spec.Request) {
	lock := ed.seen.Sealed.Lock
	target := pep508.NewTarget(lock.Platform, lock.Version("python"))
	for _, line := range lines {
		request := line.Request
		if applies, _ := target.Applies(line.Marker, ""); !applies {
			ed.notes = append(ed.notes, fmt.Sprintf("%s is left out: it is for %s.", request, line.Marker))
			continue
		}
		if request.Manager == pyenv.Pip && !request.Direct {
			request = ed.asMeant(request)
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
func (ed *edit) asMeant(request spec.Request) spec.Request {
	requirement, _ := pep508.Parse(request.Line)
	if real := known.RealName(request.Name); real != request.Name {
		ed.notes = append(ed.notes, fmt.Sprintf("The package that holds %s is %s.", request.Name, real))
		requirement.Name = real
		return spec.Request{Manager: pyenv.Pip, Name: real, Line: requirement.String()}
	}
	if known.All()[request.Name].Program {
		ed.notes = append(ed.notes, request.Name+" is a program, so it comes from conda-forge.")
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
