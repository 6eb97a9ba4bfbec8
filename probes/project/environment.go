package project

import (
	"strings"

	"go.yaml.in/yaml/v3"
)

// entry is one item of an environment file.
type entry struct {
	section  string // name, channels, dependencies or pip; "" if the item is of no known shape
	text     string
	line     int
	selector string
}

// environment reads conda's environment.yml.
func (r *reader) environment(file source) {
	lines := strings.Split(file.text, "\n")
	lines = lines[:min(len(lines), 2*MaxLines)]
	entries, ok := yamlEntries(strings.Join(lines, "\n"))
	if !ok {
		entries = entriesByLine(lines)
	}
	for _, e := range entries {
		start, where := len(r.Lines), file.at(e.line)
		switch e.section {
		case "name":
			r.nameEnvironment(e.text)
		case "channels":
			if e.text != "nodefaults" {
				r.add(Line{Kind: Channel, Text: e.text, Where: where, Place: e.text})
			}
		case "dependencies":
			r.add(parseConda(e.text, where))
		case "pip":
			r.pipLine(e.text, where, file.dir())
		default:
			r.unreadable(e.text, where, `This is not an item of a list. Write it like "- numpy=1.26", under "dependencies:".`)
		}
		if match := selectorComment().FindStringSubmatch(lines[min(e.line, len(lines))-1]); match != nil {
			e.selector = match[1]
		}
		for i := start; i < len(r.Lines) && e.selector != ""; i++ {
			r.Lines[i] = withMarker(r.Lines[i], selectorMarker(e.selector))
		}
	}
}

// nameEnvironment takes an environment's name for the project's, unless it is a path or conda's own.
func (r *reader) nameEnvironment(name string) {
	if name != "base" && name != "root" && name != "null" {
		r.setName(name)
	}
}

func yamlEntries(text string) (entries []entry, ok bool) {
	var document yaml.Node
	if yaml.Unmarshal([]byte(text), &document) != nil || len(document.Content) == 0 || document.Content[0].Kind != yaml.MappingNode {
		return nil, false
	}
	ok, steps := true, 0
	var gather func(node *yaml.Node, section, selector string, depth int)
	gather = func(node *yaml.Node, section, selector string, depth int) {
		switch steps++; {
		case depth > 10 || steps > 2*MaxLines: // aliases can make a loop, or a billion items
			ok = false
		case node.Kind == yaml.AliasNode:
			gather(node.Alias, section, selector, depth+1)
		case node.Kind == yaml.ScalarNode:
			// YAML joins an item that is indented too far to the one before.
			ok = ok && !strings.Contains(node.Value, " - ")
			if text := strings.TrimSpace(node.Value); text != "" {
				entries = append(entries, entry{section, text, node.Line, selector})
			}
		case node.Kind == yaml.SequenceNode:
			for _, item := range node.Content {
				gather(item, section, selector, depth+1)
			}
		default:
			for i := 0; i+1 < len(node.Content); i += 2 {
				key, value := node.Content[i], node.Content[i+1]
				if inner, isSelector := strings.CutPrefix(key.Value, "sel("); isSelector {
					gather(value, section, strings.TrimSuffix(inner, ")"), depth+1)
				} else if strings.EqualFold(key.Value, "pip") {
					gather(value, "pip", selector, depth+1)
				} else {
					entries = append(entries, entry{text: key.Value + ": " + value.Value, line: key.Line})
				}
			}
		}
	}
	top := document.Content[0].Content
	for i := 0; i+1 < len(top); i += 2 {
		if section := strings.ToLower(top[i].Value); isSection(section) {
			gather(top[i+1], section, "", 0)
		}
	}
	return entries, ok
}

func isSection(key string) bool {
	return key == "name" || key == "channels" || key == "dependencies" || key == "pip"
}

var (
	yamlKey  = pattern(`^(\w+)\s*:(?:\s+(.*))?$`)
	yamlItem = pattern(`^-\s*(.*)$`)
)

// entriesByLine reads a file that is not valid YAML, so that a tab or a stray line costs no more than itself.
func entriesByLine(lines []string) (entries []entry) {
	section, pipIndent := "", -1
	for i, line := range lines {
		line = strings.ReplaceAll(comment().ReplaceAllString(line, ""), "\t", "    ")
		text := strings.TrimSpace(line)
		if text == "" || text == "---" {
			continue
		}
		indent := len(line) - len(strings.TrimLeft(line, " "))
		if indent <= pipIndent {
			section, pipIndent = "dependencies", -1
		}
		e := entry{text: text, line: i + 1}
		if key := yamlKey().FindStringSubmatch(text); key != nil {
			if section = strings.ToLower(key[1]); key[2] == "" || !isSection(section) {
				continue
			}
			if section == "name" {
				e.section, e.text = section, unquoted(key[2])
			}
		} else if item := yamlItem().FindStringSubmatch(text); section != "" && !isSection(section) {
			continue
		} else if item != nil && strings.ReplaceAll(item[1], " ", "") == "pip:" {
			section, pipIndent = "pip", indent
			continue
		} else if item != nil && section != "name" {
			e.section, e.text = section, unquoted(item[1])
		}
		if e.text != "" {
			entries = append(entries, e)
		}
	}
	return entries
}

func unquoted(text string) string {
	if len(text) > 1 && (text[0] == '"' || text[0] == '\'') && text[len(text)-1] == text[0] {
		return text[1 : len(text)-1]
	}
	return text
}
