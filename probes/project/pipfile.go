package project

import (
	"slices"
)

// pipfile reads what `pipenv install` would install.
func (r *reader) pipfile(file source) {
	root := r.toml(file)
	indexes := root.list("source")
	r.pipenvSources(indexes, file)
	for _, entry := range root.table("packages") {
		r.add(tableLine(entry.key, entry, file, indexes))
	}
	r.needPython(seriesOf(root.str("requires", "python_version") + "\n" + root.str("requires", "python_full_version")))
	r.noteLeftOut(file, "packages for developers", keysOf(root.table("dev-packages"), func(string) bool { return true }))
	r.otherPipfileSections(root, file)
}

// otherPipfileSections names them. Pipenv takes any as a group of packages.
func (r *reader) otherPipfileSections(root *value, file source) {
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
