package exported

import (
	"cmp"
	"slices"

	"metalready/probes/known"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/spec"
	"metalready/probes/pep508"
	"metalready/probes/project"
	"metalready/probes/pyenv"
	"metalready/probes/requirement"
	"metalready/probes/workload"
)

// AsProject words the export as a project, for a machine that needs other files. It asks for its
// Python, frameworks and requests in their locked versions, and prefers the versions of the rest.
func (e *Env) AsProject(frameworks []*workload.Framework) *project.Project {
	p := &project.Project{Name: e.Name, Python: "==" + pyenv.MinorVersion(e.Version("python")) + ".*", Variables: e.Spec.Variables}
	var own []string
	for _, f := range frameworks {
		f = f.Beneath(e.Stack)
		own = append(append(own, f.GPUPackage), f.Distributions...)
	}
	seen := map[string]bool{}
	for _, file := range e.Packages() {
		if line, wanted := e.lineFor(file, own); wanted && !seen[line.Text] {
			seen[line.Text], line.Where = true, FileName
			p.Lines = append(p.Lines, line)
		}
	}
	return p
}

// lineFor passes over conda's libraries, which differ from one platform to the next in any case.
func (e *Env) lineFor(file lockfile.File, frameworks []string) (line project.Line, wanted bool) {
	line = project.Line{Kind: project.Constraint, Name: file.Name, Specifier: "==" + file.Version}
	conda := file.Manager() == pyenv.Conda
	at := slices.IndexFunc(e.Spec.Asked, spec.Named(file.Manager(), file.Name).Same)
	switch ofFramework := slices.IndexFunc(frameworks, func(name string) bool { return file.Name == name || file.Name == known.CondaName(name) }); {
	case ofFramework >= 0:
		line.Kind, line.Name = project.Pip, frameworks[ofFramework]
	case conda && (at >= 0 || file.Name == "python"):
		line.Kind = project.Conda
	case conda && known.KindOf(file.Name) != known.Python:
		return line, false
	case conda:
		line.Name = known.DistributionName(file.Name)
	case at >= 0 && e.Spec.Asked[at].Direct:
		request := e.Spec.Asked[at]
		return project.Line{Kind: project.Direct, Text: request.String(), Name: file.Name, Place: request.Line, Extras: request.Extras,
			Obstacle: requirement.Obstacle(request.Line, request.Editable)}, true
	case at >= 0:
		asked, _ := pep508.Parse(e.Spec.Asked[at].Line)
		line.Kind, line.Extras = project.Pip, asked.Extras
	}
	line.Text = line.Name + line.Specifier
	return line, true
}

// AskedAgain puts the export's own requests in place of AsProject's exact ones, wherever a lock
// meets them, so that those packages can be upgraded as before.
func (e *Env) AskedAgain(exact []spec.Request, lock *lockfile.Lock) (asked []spec.Request) {
	for _, request := range exact {
		at, file := slices.IndexFunc(e.Spec.Asked, request.Same), cmp.Or(lock.Find(request.Manager, request.Name), &lockfile.File{})
		if at >= 0 && e.Spec.Asked[at].Admits(&pyenv.Package{Version: file.Version, Build: file.Build}) {
			request = e.Spec.Asked[at]
		}
		asked = append(asked, request)
	}
	return asked
}
