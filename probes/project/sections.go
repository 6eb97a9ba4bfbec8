package project

import (
	"fmt"
	"slices"
	"strings"
)

// otherWords are what people write for a list of dependencies, after another tool's fashion.
var otherWords = strings.Fields("dependencies dependency requirements requires install_requires install-requires packages deps")

// meant gives the name of which a key is a misspelling, or "".
func meant(key string, names ...string) string {
	if slices.Contains(names, key) || len(key) > 40 {
		return ""
	}
	for _, name := range names {
		if editDistance(strings.ToLower(strings.TrimSpace(key)), name) <= min(2, len(name)/3) {
			return name
		}
	}
	return ""
}

// editDistance counts the letters that must be added, dropped, changed or swapped.
func editDistance(a, b string) int {
	rows := make([][]int, len(a)+1)
	for i := range rows {
		rows[i] = make([]int, len(b)+1)
		for j := range rows[i] {
			switch {
			case i == 0 || j == 0:
				rows[i][j] = i + j
			case a[i-1] == b[j-1]:
				rows[i][j] = rows[i-1][j-1]
			case i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1]:
				rows[i][j] = 1 + min(rows[i-2][j-2], rows[i-1][j], rows[i][j-1])
			default:
				rows[i][j] = 1 + min(rows[i-1][j-1], rows[i-1][j], rows[i][j-1])
			}
		}
	}
	return rows[len(a)][len(b)]
}

// misspelt names a key that is nearly one of those names, and reports whether it is.
func (r *reader) misspelt(key, where string, names ...string) bool {
	name := meant(key, names...)
	if name != "" {
		r.unreadable(key, where, fmt.Sprintf("%q is not read. If you meant %q, write that.", key, name))
	}
	return name != ""
}

func (r *reader) misspeltIn(table *value, file source, names ...string) {
	for _, field := range table.table() {
		r.misspelt(field.key, file.at(field.line), names...)
	}
}

func (r *reader) misplaced(key, where, home string) {
	r.unreadable(key, where, fmt.Sprintf("%q is not read here. List the packages as %s.", key, home))
}

// checkSections names what its author took for a list of packages, and no tool reads as one.
func (p pyproject) checkSections() {
	tool := p.root.at("tool")
	p.misspeltIn(p.root, p.file, "project", "dependency-groups", "tool")
	p.misspeltIn(p.project, p.file, "dependencies", "optional-dependencies", "requires-python", "dynamic")
	p.misspeltIn(tool, p.file, "poetry")
	p.misspeltIn(tool.at("uv"), p.file, "dev-dependencies", "constraint-dependencies", "default-groups", "sources", "index")
	p.misspeltIn(tool.at("poetry"), p.file, "dependencies", "dev-dependencies", "group", "source")
	for _, group := range tool.table("poetry", "group") {
		p.misspeltIn(group, p.file, "dependencies")
	}
	var strays []*value
	for _, field := range p.project.table() {
		if field.key != "dependencies" && slices.Contains(otherWords, field.key) {
			strays = append(strays, field)
		} else if inner := field.at("dependencies"); inner != nil && inner.isList && field.key != "optional-dependencies" {
			strays = append(strays, inner) // it was written below the heading of another table
		}
	}
	if p.root != p.project {
		strays = append(strays, p.root.at("dependencies"), p.root.at("build-system", "dependencies"), tool.at("uv", "dependencies"))
	}
	strays = append(strays, tool.at("flit", "metadata", "requires"), tool.at("pixi", "dependencies"), tool.at("pixi", "pypi-dependencies"))
	for _, stray := range strays {
		if stray != nil {
			p.misplaced(stray.key, p.file.at(stray.line), "dependencies = [...], directly under [project]")
		}
	}
}

// checkedPipfile reads a Pipfile, and names its other sections. Pipenv takes any as a group of packages.
func (r *reader) checkedPipfile(file source) {
	r.pipfile(file)
	root, _, _ := parseTOML(file.text)
	sections := []string{"packages", "dev-packages", "source", "requires", "scripts", "pipenv"}
	var groups []string
	for _, field := range root.table() {
		switch where := file.at(field.line); {
		case slices.Contains(sections, field.key), r.misspelt(field.key, where, sections...):
		case slices.Contains(otherWords, field.key):
			r.misplaced(field.key, where, "[packages]")
		default:
			groups = append(groups, field.key)
		}
	}
	r.noteLeftOut(file, "groups of packages", groups)
}
