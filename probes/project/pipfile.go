package project

import (
	"strings"

	"go.yaml.in/yaml/v3"
)

// pipfile reads what `pipenv install` would install.
func (r *reader) pipfile(file source) {
	root := r.toml(file)
	var indexes []*value
	for _, index := range root.list("source") {
		if !strings.EqualFold(index.str("name"), "pypi") {
			indexes = append(indexes, index)
			r.addIndex(index.at("url"), file)
		}
	}
	for _, entry := range root.table("packages") {
		r.add(tableLine(entry.key, entry, file, indexes))
	}
	r.needPython(seriesOf(root.str("requires", "python_version") + "\n" + root.str("requires", "python_full_version")))
	r.noteLeftOut(file, "packages for developers", keysOf(root.table("dev-packages"), func(string) bool { return true }))
}

// pipfileLock reads Pipfile.lock. YAML's parser takes JSON, and knows its lines.
func (r *reader) pipfileLock(file source) {
	var document yaml.Node
	if yaml.Unmarshal([]byte(file.text), &document) != nil || len(document.Content) == 0 {
		r.unreadable(file.name, file.at(1), file.name+" is damaged: it is not valid JSON.")
		return
	}
	l := r.newLock(file, valueOf(document.Content[0]), "Pipfile", (*reader).pipfile)
	r.needPython(seriesOf(l.root.str("_meta", "requires", "python_version")))
	for _, entry := range l.root.table("default") {
		p := l.addPackage(entry.key, strings.TrimPrefix(entry.str("version"), "=="), entry)
		p.line.takePlace(entry, file.dir())
		p.needed[""] = l.when.of(entry.str("markers"))
	}
	l.finish(nil)
}

// valueOf keeps a document's tables and texts, and not its lists.
func valueOf(node *yaml.Node) *value {
	v := &value{line: node.Line, text: node.Value}
	for i := 0; node.Kind == yaml.MappingNode && i+1 < len(node.Content); i += 2 {
		key := node.Content[i]
		field := v.field(key.Value, key.Line)
		*field = *valueOf(node.Content[i+1])
		field.key = key.Value
	}
	return v
}
