package project

import (
	"cmp"
	"slices"
	"strings"

	"metalready/probes/pep508"
	"metalready/probes/plaintext"
)

// pyproject is a pyproject.toml, or a script's inline metadata, that is being read.
type pyproject struct {
	*reader
	file    source
	root    *value
	project *value          // the table that holds `dependencies`
	taken   map[string]bool // the groups, and the extras as [name], whose lines were added
}

func (r *reader) pyproject(file source) {
	root := r.toml(file)
	p := pyproject{r, file, root, root.at("project"), map[string]bool{}}
	r.setName(p.name())
	p.read()
}

func (p pyproject) name() string {
	return cmp.Or(p.project.str("name"), p.root.str("tool", "poetry", "name"))
}

func (p pyproject) read() {
	p.requirePython(p.project.at("requires-python"), p.file)
	p.requireAll(p.project.list("dependencies"), "")
	if slices.Contains(p.project.strs("dynamic"), "dependencies") {
		p.dynamic()
	}
	groups := p.root.table("dependency-groups")
	defaults := defaultGroups(p.root)
	for _, group := range groups {
		if defaults(group.key) {
			p.group(group.key)
		}
	}
	uv := p.root.at("tool", "uv")
	if defaults("dev") {
		p.requireAll(uv.list("dev-dependencies"), "")
	}
	p.poetry()
	for _, constraint := range uv.list("constraint-dependencies") {
		line := parsePip(constraint.text, p.file.at(constraint.line), p.file.dir())
		if line.isPackage() {
			line.Kind = Constraint
		}
		p.add(line)
	}
	if overrides := uv.strs("override-dependencies"); len(overrides) > 0 {
		p.note("%s overrides what other packages ask for, which was not followed: %s.", p.file.name, plaintext.Excerpt(strings.Join(overrides, ", ")))
	}
	p.indexes(uv)
	p.checkSections()
	p.noteLeftOut(p.file, "optional dependencies", keysOf(p.project.table("optional-dependencies"),
		func(key string) bool { return !p.taken["["+pep508.Normalize(key)+"]"] }))
	p.noteLeftOut(p.file, "groups of PDM", keysOf(p.root.table("tool", "pdm", "dev-dependencies"), func(string) bool { return true }))
	p.noteLeftOut(p.file, "dependency groups", keysOf(groups, func(key string) bool { return !p.taken[pep508.Normalize(key)] }))
}

func (r *reader) requirePython(versions *value, file source) {
	if versions == nil {
		return
	}
	specifier, ok := poetrySpecifier(versions.text)
	if !ok {
		r.unreadable(versions.key+" = "+versions.String(), file.at(versions.line), `These versions of Python cannot be read. Write them like ">=3.10".`)
	}
	r.needPython(specifier)
}

// defaultGroups tells which dependency groups `uv sync` installs.
func defaultGroups(root *value) func(string) bool {
	setting := root.at("tool", "uv", "default-groups")
	return func(group string) bool {
		if setting == nil {
			return group == "dev"
		}
		return setting.text == "all" || slices.ContainsFunc(setting.strs(), sameName(group))
	}
}

func sameName(name string) func(string) bool {
	return func(other string) bool { return pep508.Normalize(other) == pep508.Normalize(name) }
}

// named finds a table's value by the name of a package, an extra or a group.
func named(values []*value, name string) *value {
	if at := slices.IndexFunc(values, func(v *value) bool { return sameName(name)(v.key) }); at >= 0 {
		return values[at]
	}
	return nil
}

func keysOf(values []*value, keep func(string) bool) (keys []string) {
	for _, v := range values {
		if keep(v.key) {
			keys = append(keys, v.key)
		}
	}
	return keys
}

func (r *reader) noteLeftOut(file source, what string, names []string) {
	if len(names) > 0 {
		r.note("These %s of %s were not taken: %s.", what, file.name, plaintext.Excerpt(strings.Join(names, ", ")))
	}
}

// take reports whether this is the first time that a group or an extra is asked for.
func (p pyproject) take(key string) bool {
	first := !p.taken[key]
	p.taken[key] = true
	return first
}

func (p pyproject) group(name string) {
	if p.take(pep508.Normalize(name)) {
		p.requireAll(named(p.root.table("dependency-groups"), name).list(), "")
	}
}

func (p pyproject) requireAll(items []*value, marker string) {
	for _, item := range items {
		where := p.file.at(item.line)
		if group := item.str("include-group"); group != "" && named(p.root.table("dependency-groups"), group) != nil {
			p.group(group)
			continue
		}
		if item.text == "" {
			p.unreadable(item.String(), where, `A package in quotes should stand here, such as "numpy>=1.26".`)
			continue
		}
		line := withMarker(parsePip(item.text, where, p.file.dir()), marker)
		if line.Kind != Pip || !sameName(p.name())(line.Name) {
			p.addFromSources(line)
			continue
		}
		// A project that asks for itself means its own extras, not a package of that name in an index.
		for _, extra := range line.Extras {
			if p.take("[" + extra + "]") {
				p.requireAll(named(p.project.table("optional-dependencies"), extra).list(), line.Marker)
			}
		}
	}
}

// dynamic follows dependencies that the build tool takes from other files.
func (p pyproject) dynamic() {
	tool := p.root.at("tool")
	hook := tool.at("hatch", "metadata", "hooks", "requirements_txt")
	files := slices.Concat(tool.list("setuptools", "dynamic", "dependencies", "file"), hook.list("files"), hook.list("filename"))
	for _, name := range files {
		p.include(name.text, Line{Text: "dependencies from " + name.text, Where: p.file.at(name.line)}, p.file.dir(), false)
	}
	if len(files) == 0 && tool.at("poetry", "dependencies") == nil {
		p.unread("%s leaves its dependencies to be worked out when it is built.", p.file.name)
	}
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
