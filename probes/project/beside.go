package project

import (
	"errors"
	"path/filepath"
	"slices"
)

// beside reads a file of the project's that need not be there.
func (r *reader) beside(dir, name string) source {
	path := filepath.Join(dir, name)
	file, err := r.load(path)
	if errors.As(err, &unavailableError{}) && !slices.Contains(r.Files, path) {
		r.note("%s %v.", file.name, err)
	}
	if err != nil {
		return source{}
	}
	return file
}

// describePackage finds out whether the folder is a package itself, whichever file was chosen.
func (r *reader) describePackage() {
	root, _, _ := parseTOML(r.beside(r.Folder, "pyproject.toml").text)
	p := pyproject{root: root, project: root.at("project")}
	r.setName(p.name())
	uv, poetry := root.str("tool", "uv", "package"), root.str("tool", "poetry", "package-mode")
	builds := p.name() != "" && (root.at("build-system") != nil || uv == "true") ||
		setupCall().MatchString(r.beside(r.Folder, "setup.py").text)
	r.Packaged = builds && uv != "false" && poetry != "false" &&
		!slices.ContainsFunc(r.Lines, func(l Line) bool { return l.Kind == Direct && l.Place == r.Folder })
	if r.Python == "" && p.project.str("requires-python") != "" {
		specifier, _ := poetrySpecifier(p.project.str("requires-python"))
		r.needPython(specifier)
		r.PythonFrom = "pyproject.toml"
	}
}

var (
	setupCall    = pattern(`(?s)\b(setuptools|distutils|skbuild)\b.*\bsetup\s*\(`)
	pythonSeries = pattern(`(?m)^\s*(?:c?python[-@]?)?([23]\.\d+)\b`)
)

// takePythonBeside takes the series that pyenv, uv or Binder would in this folder.
func (r *reader) takePythonBeside() {
	for _, name := range []string{".python-version", "runtime.txt"} {
		series := seriesOf(r.beside(r.Folder, name).text)
		if series != "" && r.Python == "" {
			r.Python, r.PythonIs, r.PythonFrom = series, Selected, name
		}
	}
}

func seriesOf(version string) string {
	if match := pythonSeries().FindStringSubmatch(version); match != nil {
		return "==" + match[1] + ".*"
	}
	return ""
}
