package translate

import (
	"slices"

	"metalready/probes/known"
	"metalready/probes/model/report"
	"metalready/probes/project"
)

// readApt goes only by the table, since conda-forge's namesake may be something else.
func (r *row) readApt() {
	r.name = known.PackageForApt(r.Name)
	switch {
	case r.name != "":
		r.replace("It comes from conda-forge.")
		r.askConda()
	case known.IsNeedlessApt(r.Name):
		r.settle(report.Dropped, "A Mac has its own, or does without it.")
	case slices.Contains([]string{"build-essential", "gcc", "g++", "clang"}, r.Name):
		r.settle(report.Dropped, "On a Mac the compilers are Apple's. The plan says so if a package needs them.")
	default:
		r.settle(report.Manual, "It is one of Debian's packages. If conda-forge has it, add it with `metalready add --conda NAME`.")
	}
}

// widgetLines asks for ipywidgets where the code draws widgets through another package. Colab
// has it, so projects seldom name it.
func widgetLines(p *project.Project) []project.Line {
	const widgets = "ipywidgets"
	if p.Code.Widgets == "" || slices.ContainsFunc(p.Lines, func(line project.Line) bool { return line.Name == widgets }) {
		return nil
	}
	return []project.Line{{Kind: project.Pip, Name: widgets, Text: widgets + ", to draw its widgets", Where: p.Code.Widgets}}
}
