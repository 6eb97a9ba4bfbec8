package project

import (
	"errors"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// value is a piece of a TOML file that knows its line and the order of its keys, which
// decoding into Go's types would lose. A nil value is one that is absent.
type value struct {
	line   int
	key    string // under which its table holds it
	text   string // of a string, a number or a boolean
	items  []*value
	fields []*value
	byKey  map[string]*value // not nil for a table
	isList bool
}

func (v *value) at(keys ...string) *value {
	for _, key := range keys {
		if v == nil {
			break
		}
		v = v.byKey[key]
	}
	return v
}

func (v *value) str(keys ...string) string {
	if v = v.at(keys...); v == nil {
		return ""
	}
	return v.text
}

// list gives the items of a list. Any other value is a list of one.
func (v *value) list(keys ...string) []*value {
	if v = v.at(keys...); v == nil {
		return nil
	} else if !v.isList {
		return []*value{v}
	}
	return v.items
}

func (v *value) strs(keys ...string) (texts []string) {
	for _, item := range v.list(keys...) {
		texts = append(texts, item.text)
	}
	return texts
}

// table gives the values of a table, in the file's order.
func (v *value) table(keys ...string) []*value {
	if v = v.at(keys...); v == nil {
		return nil
	}
	return v.fields
}

// String words a value as TOML would.
func (v *value) String() string {
	var parts []string
	for _, item := range v.items {
		parts = append(parts, item.String())
	}
	for _, field := range v.fields {
		parts = append(parts, field.key+" = "+field.String())
	}
	switch {
	case v.isList:
		return "[" + strings.Join(parts, ", ") + "]"
	case v.byKey != nil:
		return "{" + strings.Join(parts, ", ") + "}"
	case v.text == "true" || v.text == "false":
		return v.text
	}
	return `"` + v.text + `"`
}

// field gives the value under a key, and makes it if need be.
func (v *value) field(key string, line int) *value {
	if len(v.items) > 0 { // [a.b] after [[a]] belongs to the last a
		v = v.items[len(v.items)-1]
	}
	if v.byKey == nil {
		v.byKey = map[string]*value{}
	}
	if v.byKey[key] == nil {
		v.byKey[key] = &value{key: key, line: line}
		v.fields = append(v.fields, v.byKey[key])
	}
	return v.byKey[key]
}

// toml gives nil for a file with a fault.
func (r *reader) toml(file source) *value {
	root, line, problem := parseTOML(file.text)
	if problem != "" {
		r.malformed(file, line, "TOML", problem)
		return nil
	}
	return root
}

// parseTOML gives what stands before the first fault, and that fault's line.
func parseTOML(text string) (root *value, line int, problem string) {
	var t tomlParser
	for i := range len(text) {
		if text[i] == '\n' {
			t.ends = append(t.ends, i)
		}
	}
	t.Reset([]byte(text))
	root = &value{line: 1}
	table := root
	for t.NextExpression() {
		switch node := t.Expression(); node.Kind {
		case unstable.KeyValue:
			t.fill(t.descend(table, node), node.Value())
		case unstable.Table:
			table = t.descend(root, node)
		case unstable.ArrayTable:
			list := t.descend(root, node)
			table = &value{line: t.lineOf(node.Child().Raw)}
			list.isList, list.items = true, append(list.items, table)
		}
	}
	if t.Error() == nil {
		return root, 0, ""
	}
	line = len(t.ends) + 1
	if fault := (*unstable.ParserError)(nil); errors.As(t.Error(), &fault) && len(fault.Highlight) > 0 {
		line = t.lineOf(t.Range(fault.Highlight))
	}
	return root, line, t.Error().Error()
}

type tomlParser struct {
	unstable.Parser
	ends []int // where each line ends
}

func (t *tomlParser) lineOf(place unstable.Range) int {
	line, _ := slices.BinarySearch(t.ends, int(place.Offset))
	return line + 1
}

func (t *tomlParser) descend(v *value, node *unstable.Node) *value {
	for keys, depth := node.Key(), 0; keys.Next() && depth < 100; depth++ {
		v = v.field(string(keys.Node().Data), t.lineOf(keys.Node().Raw))
	}
	return v
}

func (t *tomlParser) fill(v *value, node *unstable.Node) {
	if node.Raw.Length > 0 {
		v.line = t.lineOf(node.Raw)
	}
	v.isList = node.Kind == unstable.Array
	if node.Kind != unstable.InlineTable && !v.isList {
		v.text = string(node.Data)
	}
	for children := node.Children(); children.Next(); {
		if child := children.Node(); v.isList {
			v.items = append(v.items, &value{line: v.line})
			t.fill(v.items[len(v.items)-1], child)
		} else {
			t.fill(t.descend(v, child), child.Value())
		}
	}
}
