package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"metalready/installer/stack"
	"metalready/probes/model/report"
	"metalready/probes/model/spec"
	"metalready/probes/project"
)

// ProjectChoices is what the user has decided of a project. An empty field leaves the earlier decision.
type ProjectChoices struct {
	AsOf   string // a date, Now or Auto
	Python string // such as 3.11, or Auto
	Part   string // a subfolder, or WholeProject
	// KeepFramework, if true, gives it its own release of PyTorch in place of the newest.
	KeepFramework *bool
	Into          string // the folder in which a zip or a repository gets its own; "" is the current one
}

// Words that stand in place of a value among ProjectChoices.
const (
	Now  = "now"
	Auto = "auto" // as the project itself shows
)

// stored gives what the project's environment remembers of it. It is empty for a new one.
func (p *projectSetup) stored() spec.Project {
	if p.seen == nil || p.seen.Sealed.Spec.Project == nil {
		return spec.Project{}
	}
	return *p.seen.Sealed.Spec.Project
}

// settleChoices fills in what the user has not chosen.
func (p *projectSetup) settleChoices(now time.Time) error {
	if err := cmp.Or(p.settleDate(now), p.settlePython()); err != nil {
		return err
	}
	if p.asOf != nil { // an environment that was built without them does not move for them
		p.read.ReadInstructions()
	}
	return nil
}

func (p *projectSetup) settlePython() error {
	p.python = cmp.Or(p.Python, p.stored().Python)
	if p.python == Auto {
		p.python = ""
	}
	if p.python != "" && !slices.Contains(stack.Pythons(), p.python) {
		return report.BadRequest(fmt.Sprintf("MetalReady does not install Python %q", p.python), "Choose "+strings.Join(stack.Pythons(), ", ")+" or auto.")
	}
	return nil
}

// ownPython gives what the project selects by a file such as .python-version, or "".
func (p *projectSetup) ownPython() string {
	if p.read.PythonIs != project.Selected {
		return ""
	}
	return p.read.Python
}

// followsPython reports whether the environment's Python is to be chosen anew.
func (p *projectSetup) followsPython() bool {
	was := p.stored()
	return p.Python == Auto || was.AsOf != nil && p.ownPython() != "" && p.ownPython() != was.OwnPython
}

// settleDate lets an environment that exists keep its own.
func (p *projectSetup) settleDate(now time.Time) error {
	switch {
	case p.AsOf == "" && p.seen != nil:
		p.asOf = p.stored().AsOf
	case p.AsOf == "", p.AsOf == Auto:
		p.asOf = new(p.read.Time(now))
	case p.AsOf == Now:
		p.asOf = &spec.AsOf{From: "you chose that", Chosen: true}
	default:
		day, err := time.Parse(time.DateOnly, p.AsOf)
		if err != nil || day.After(now.AddDate(0, 0, 1)) {
			return report.BadRequest(fmt.Sprintf("%q is not a day that has been", p.AsOf), "Give a date such as 2023-06-30, or now, or auto for the project's own.")
		}
		p.asOf = &spec.AsOf{Date: p.AsOf, From: "your choice", Chosen: true}
	}
	return nil
}

// redates reports whether the user gives an environment another date, so that its versions are chosen anew.
func (p *projectSetup) redates() bool {
	was := p.stored().AsOf
	return p.seen != nil && p.AsOf != "" && (was == nil || was.Date != p.asOf.Date || was.Chosen != p.asOf.Chosen)
}

func (p *projectSetup) toRemember(chosenStack string) *spec.Project {
	if p.isBare() {
		return nil
	}
	return &spec.Project{
		Folder: p.read.Folder, Paths: p.paths, Files: p.filesToRemember(), Digest: p.read.Digest(), Stack: chosenStack,
		AsOf: p.asOf, Part: p.part(), Pins: p.pins(), Python: p.python, OwnPython: p.ownPython(), Roots: p.roots,
		KeepFramework: p.keepsFramework(),
	}
}
