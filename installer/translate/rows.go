package translate

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"metalready/installer/conda"
	"metalready/installer/handoff"
	"metalready/installer/sources"
	"metalready/probes/known"
	"metalready/probes/model/report"
	"metalready/probes/model/spec"
	"metalready/probes/pep508"
	"metalready/probes/project"
	"metalready/probes/pyenv"
	"metalready/probes/requirement"
	"metalready/probes/workload"
)

// role says who meets a line.
type role int

const (
	settled     role = iota // nobody: its fate is already known
	asked                   // the resolver
	ofFramework             // the choice of a framework's release
	ofPython                // Python's own lock
	limiting                // it asks for nothing, and is preferred where it applies
)

// row is a line on its way to being accounted for.
type row struct {
	project.Line
	role    role
	name    string // of what is installed for it
	wanted  string // the author's versions of that
	request spec.Request
	fate    report.Fate // Kept stands until the lock shows otherwise
	reasons []string
	guessed bool // its package is a guess that the user has not chosen
}

func (r *row) settle(fate report.Fate, format string, values ...any) {
	r.role, r.fate, r.reasons = settled, fate, []string{fmt.Sprintf(format, values...)}
}

func (r *row) replace(format string, values ...any) {
	r.fate, r.reasons = report.Replaced, append(r.reasons, fmt.Sprintf(format, values...))
}

var (
	localPart = regexp.MustCompile(`\+[\w.]+`)
	include   = regexp.MustCompile(`^(-[rc]|--requirement|--constraint)`)
)

func readRows(in Input, target sources.Target) (rows []*row) {
	markers := pep508.NewTarget(target.Platform, target.Python)
	for _, line := range slices.Concat(in.Project.Lines, widgetLines(in.Project)) {
		if line.FromProse && len(sources.Admitted(in.Offers(line.Name), line.Specifier)) == 0 {
			continue // that number was no version of it, and its import has a line too
		}
		if line.FromProse && in.Policy != Own && strings.HasPrefix(line.Specifier, "==") && (FrameworkOf(line.Name) == usualFramework || slices.Contains(in.undated(), line.Name)) {
			// "Thanks to PyTorch 2.0" is no reason for a release that computes wrongly on a Mac's GPU.
			line.Specifier = ">=" + sources.NamedIn(line.Specifier)
			line.Text = line.Name + line.Specifier
		}
		r := &row{Line: line, role: asked, name: line.Name, wanted: line.Specifier, fate: report.Kept}
		rows = append(rows, r)
		switch applies, err := markers.Applies(line.Marker, ""); {
		case line.Kind == project.Unreadable:
			r.settle(report.Manual, "It cannot be read: %s.", strings.TrimSuffix(line.Problem, "."))
		case err != nil:
			r.settle(report.Manual, "Its condition cannot be read: %v.", err)
		case !applies:
			r.settle(report.Dropped, "Its condition does not hold here: %s.", line.Marker)
		default:
			r.read(in, target)
			r.refuseNamesake()
		}
	}
	return rows
}

func (r *row) read(in Input, target sources.Target) {
	switch r.Kind {
	case project.Index:
		r.readIndex(in)
	case project.Channel:
		r.readChannel()
	case project.Option:
		if r.settle(report.Dropped, "It tells pip how to work, and MetalReady's list of exact versions makes that needless."); include.MatchString(r.Text) {
			r.settle(report.Kept, "The lines of that file are read too.")
		} else if r.Search.Replaces && len(spec.InUse(in.Sources)) > 0 {
			r.settle(report.Kept, "Its packages come only from the places that it names.")
		}
	case project.Constraint:
		r.role, r.wanted = limiting, localPart.ReplaceAllString(r.wanted, "")
	case project.Import:
		r.readImport(in)
	case project.Direct:
		r.readDirect(in, target)
	case project.Conda:
		r.readConda(in)
	case project.Apt:
		r.readApt()
	default:
		r.readPackage(false)
	}
}

func (r *row) readChannel() {
	switch path.Base(r.Place) {
	case "conda-forge", "nodefaults":
		r.settle(report.Kept, "conda's packages come from conda-forge.")
	case "apple":
		r.settle(report.Replaced, "Apple's channel is out of date, and what it held now comes as wheels.")
	default:
		r.settle(report.Replaced, "That channel is not contacted: packages come as wheels, or from conda-forge.")
	}
}

func (r *row) readImport(in Input) {
	module := r.Name
	for _, imported := range in.Project.Code.Imports { // google.protobuf says more than google
		if _, sure := known.Provider(imported.Name); sure && strings.HasPrefix(imported.Name, r.Name+".") && module == r.Name {
			module = imported.Name
		}
	}
	name, sure := known.Provider(module)
	chosen := slices.Contains(in.Guesses, name) || in.Current != nil && in.Current.Version(name) != "" ||
		slices.ContainsFunc(in.Project.Lines, func(line project.Line) bool { return line.Kind == project.Pip && line.Name == name && !line.FromProse })
	switch {
	case name == "" && !r.Optional:
		r.settle(report.Manual, "No package can be told from that name. It may be a file of the project's that is missing.")
	case sure || chosen && name != "":
		r.name = name
		r.readPackage(false)
	case r.Optional:
		r.settle(report.Dropped, "The code imports it only in some cases, and its package could only be guessed.")
	default:
		r.name, r.guessed = name, true
		r.settle(report.Manual, "Its package can only be guessed, and the %s on the index may be a stranger's. If that is the one meant, add --guess %[1]s.", name)
	}
}

func (r *row) readDirect(in Input, target sources.Target) {
	file, _, _ := strings.Cut(path.Base(r.Place), "#")
	missing := errors.Is(r.Obstacle, requirement.ErrMissing)
	switch {
	case r.name == handoff.StartupPackage:
		r.settle(report.Dropped, "MetalReady installs its guard and its choice of back end by itself.")
		return
	case r.name != "" && (known.ForeignAs(r.name, false) != nil || frameworkNaming(r.name) != nil):
		r.replace("The index has this machine's build of it.")
	case r.name != "" && strings.HasSuffix(file, ".whl") && !target.Runs(file):
		r.replace("That wheel is for another machine, so it comes from the index.")
	case missing && r.name != "" && !r.Editable && !strings.HasPrefix(r.Place, in.Project.Folder+"/"):
		r.replace("That path was on the author's machine, so it comes from the index.")
	case missing:
		r.settle(report.Manual, "%s is not there. If it is a submodule, run `git submodule update --init`, and sync again.", r.Place)
		return
	case r.Obstacle != nil:
		r.settle(report.Manual, "%v.", r.Obstacle)
		return
	default:
		r.askDirect()
		return
	}
	r.Place = ""
	r.readPackage(false)
}

func (r *row) askDirect() {
	local := path.IsAbs(r.Place)
	r.request = spec.Request{Manager: pyenv.Pip, Line: r.Place, Direct: true, Editable: r.Editable && local, Extras: r.Extras}
	r.wanted = ""
	if !strings.HasPrefix(r.Place, "git+") {
		r.request.Hashes = sources.Strong(r.Hashes)
	}
	switch {
	case !local && r.Editable:
		r.replace("It is fetched and built once you agree, but not as an editable checkout.")
	case !local:
		r.reasons = []string{"It is fetched and built once you agree."}
	case r.Editable:
		r.reasons = []string{"It is built once you agree, which may leave an .egg-info folder there."}
	default:
		r.reasons = []string{"It is built once you agree, which may leave a build folder there."}
	}
}

var pythonBuild = regexp.MustCompile(`(^|_)(py|np)(h|_|\d)`)

func (r *row) readConda(in Input) {
	r.name = pep508.Normalize(r.Name)
	kind := known.KindOf(r.Name)
	// An exact version that the index has too shows that its package is no mere namesake.
	if kind == known.Unlisted && (r.Build == "" || pythonBuild.MatchString(r.Build)) && strings.HasPrefix(r.wanted, "==") && strings.Contains(r.wanted, ".") &&
		known.ForeignAs(r.name, true) == nil && len(sources.Admitted(in.Offers(known.DistributionName(r.Name)), r.wanted)) > 0 {
		kind = known.Python
	}
	switch {
	case r.isPythonsOwn() || known.ForeignAs(r.name, true) != nil || known.CounterpartOf(r.name, true) != nil:
		r.readPackage(true)
	case kind == known.Python:
		if name := known.DistributionName(r.Name); name != r.name {
			r.name = name
			r.replace("That is its name for pip.")
		}
		r.readPackage(false)
	case kind == known.Plumbing, kind == known.Unlisted && r.Build != "" && !pythonBuild.MatchString(r.Build):
		r.settle(report.Dropped, "It is a library that conda's packages needed. Python and the wheels bring their own.")
	default:
		r.name = r.Name
		r.askConda()
	}
	r.Place = "" // a channel, and no index
}

func (r *row) askConda() {
	r.request = spec.Request{Manager: pyenv.Conda, Name: r.name, Line: conda.MatchSpec(spec.Limit{Name: r.name, Specifier: r.wanted})}
}

func (r *row) isPythonsOwn() bool {
	return slices.Contains([]string{"python", "pip", "setuptools", "wheel"}, r.name)
}

// readPackage settles the name that a Python package has here.
func (r *row) readPackage(ofConda bool) {
	if foreign := known.ForeignAs(r.name, ofConda); foreign != nil {
		if r.settle(report.Dropped, "It is only for %s.", foreign.For); foreign.Loses != "" {
			r.reasons = append(r.reasons, "You lose "+foreign.Loses)
		}
		return
	}
	if counterpart := known.CounterpartOf(r.name, ofConda); counterpart != nil {
		if r.name = counterpart.Instead; !counterpart.SameVersions {
			r.wanted = ""
		}
		r.replace("%s takes its place: %s.", r.name, counterpart.Why)
	} else if real := known.RealName(r.name); real != r.name {
		r.replace("The package that holds %s is %s.", r.name, real)
		r.name, r.wanted = real, ""
	}
	if build := localPart.FindString(r.wanted); build != "" {
		r.wanted = localPart.ReplaceAllString(r.wanted, "")
		r.replace("The %s build is for other machines.", build)
	}
	pkg := known.All()[r.name]
	extras := slices.DeleteFunc(slices.Clone(r.Extras), pkg.NotExtras.Has)
	if len(extras) < len(r.Extras) {
		r.replace("Its extra for other machines is left out.")
	}
	r.request = spec.Request{Manager: pyenv.Pip, Name: r.name, Line: pep508.Requirement{Name: r.name, Extras: extras, Specifier: r.wanted}.String()}
	switch {
	case r.isPythonsOwn():
		r.role = ofPython
	case frameworkNaming(r.name) != nil:
		r.role = ofFramework
	case pkg.Program:
		r.wanted = ""
		r.replace("It is a program, so it comes from conda-forge.")
		r.askConda()
	}
}

// frameworkNaming gives the framework whose own distribution or GPU package that is, or nil.
func frameworkNaming(name string) *workload.Framework {
	frameworks, _ := workload.Standalone()
	for _, framework := range frameworks {
		if slices.Contains(framework.Distributions, name) || name == framework.GPUPackage {
			return framework
		}
	}
	return nil
}

func (t *Translation) hasFrameworkOf(r *row) bool {
	framework := frameworkNaming(r.name)
	return slices.ContainsFunc(framework.Distributions, func(name string) bool {
		return cmp.Or(t.in.Current.Version(name), t.in.Current.Version(known.CondaName(name))) != ""
	})
}
