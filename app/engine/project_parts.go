package engine

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"metalready/app/home"
	"metalready/probes/model/report"
	"metalready/probes/project"
)

// From this many parts on, a repository is a collection of examples, and none of them speaks for it.
const manyParts = 6

// WholeProject, as a part, asks for one environment for all of a project.
const WholeProject = "."

// readProject reads the paths, or the part of them that the user has chosen.
func (p *projectSetup) readProject() (err error) {
	for _, path := range p.Paths {
		absolute, err := filepath.Abs(path)
		if err != nil {
			return err
		}
		p.paths = append(p.paths, absolute)
	}
	if p.read, err = project.Read(p.paths...); err != nil {
		return err
	}
	p.top, p.parts = p.read.Folder, p.read.Parts
	if p.Part == "" || filepath.Clean(p.Part) == WholeProject {
		return nil
	}
	folder, found := project.PartOf(p.top, p.Part)
	if !found || len(p.paths) > 1 || p.paths[0] != p.top {
		return report.BadRequest(fmt.Sprintf("%s has no part named %q", filepath.Base(p.paths[0]), p.Part),
			"Give a folder's subfolder, such as "+cmp.Or(report.Few(p.parts), "examples/mnist")+".")
	}
	name := p.read.Name + "-" + filepath.Base(folder)
	if p.read, err = project.Read(folder); err != nil {
		return err
	}
	p.read.Name, p.paths = name, []string{folder}
	return nil
}

// part gives the chosen part as it is stored.
func (p *projectSetup) part() string {
	if p.Part == "" {
		return p.stored().Part
	}
	return filepath.Clean(p.Part)
}

// isAround reports whether a folder is the project, or one of its parts.
func (p *projectSetup) isAround(folder string) bool {
	return home.SameFolder(folder, p.read.Folder) || slices.ContainsFunc(append(slices.Clone(p.parts), WholeProject), func(part string) bool {
		return home.SameFolder(folder, filepath.Join(p.top, part))
	})
}

// askWhichPart is the answer for a collection of examples of which none has been chosen. It gives nil for any other project.
func (p *projectSetup) askWhichPart() *Change {
	if p.Part != "" || p.seen != nil || len(p.parts) < manyParts {
		return nil
	}
	finding := report.Broken(report.ProjectHasParts, fmt.Sprintf("%s has %d parts, each with needs of its own", p.read.Name, len(p.parts)),
		strings.Join(p.parts, ", "), "Choose one, as with --part "+p.parts[0]+".")
	finding.Details = p.parts
	result := report.New(report.Fail, "Which part of "+p.read.Name+" do you want to run?")
	result.Findings, result.Parts = []report.Finding{finding}, p.parts
	return &Change{Report: result}
}

// noteOnParts keeps the choice among a few parts from being a silent one.
func (p *projectSetup) noteOnParts() []string {
	if len(p.parts) == 0 || p.part() != "" {
		return nil
	}
	return []string{"This plan is for the whole project, though these parts have lists of their own: " + strings.Join(p.parts, ", ") + ". --part builds for one."}
}
