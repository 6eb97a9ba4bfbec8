package project

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// pipfileLock reads Pipfile.lock. YAML's parser takes JSON, and knows its lines.
func (r *reader) pipfileLock(file source) {
	var document yaml.Node
	if yaml.Unmarshal([]byte(file.text), &document) != nil || len(document.Content) == 0 {
		r.unreadable(file.name, file.at(1), file.name+" is damaged: it is not valid JSON.")
		return
	}
	l := r.newLock(file, valueOf(document.Content[0]), "Pipfile", (*reader).pipfile)
	r.needPython(seriesOf(l.root.str("_meta", "requires", "python_version")))
	indexes := l.root.list("_meta", "sources")
	if !slices.ContainsFunc(r.Lines, func(line Line) bool { return line.Kind == Index }) { // the Pipfile has not given them
		r.pipenvSources(indexes, file)
	}
	for _, entry := range l.root.table("default") {
		p := l.addPackage(entry.key, strings.TrimPrefix(entry.str("version"), "=="), entry)
		p.line.Place, p.line.Hashes = indexNamed(entry.str("index"), indexes, file.dir()), entry.strs("hashes")
		p.line.takePlace(entry, file.dir())
		p.needed[""] = l.when.of(entry.str("markers"))
	}
	l.finish(nil)
}

func valueOf(node *yaml.Node) *value {
	v := &value{line: node.Line, text: node.Value, isList: node.Kind == yaml.SequenceNode}
	for i := 0; v.isList && i < len(node.Content); i++ {
		v.items = append(v.items, valueOf(node.Content[i]))
	}
	for i := 0; node.Kind == yaml.MappingNode && i+1 < len(node.Content); i += 2 {
		key := node.Content[i]
		field := v.field(key.Value, key.Line)
		*field = *valueOf(node.Content[i+1])
		field.key = key.Value
	}
	return v
}
