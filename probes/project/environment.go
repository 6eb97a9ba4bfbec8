package project

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// entry is one item of an environment file.
type entry struct {
	section  string // name, channels, dependencies or pip; variables or one of the faults below; "" if the item is of no known shape
	text     string
	line     int
	selector string
}

// Entries that are not taken.
const (
	strayList      = "stray list"    // an unknown section that holds items
	straySetting   = "stray setting" // any other unknown section
	secondDocument = "second document"
)

// environment reads conda's environment.yml.
func (r *reader) environment(file source) {
	lines := strings.Split(file.text, "\n")
	if len(lines) > maxListLines {
		lines = lines[:maxListLines]
		r.unread("Only the first %d lines of %s were read.", maxListLines, file.name)
	}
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
		case "variables":
			r.setVariable(e.text, where)
		case strayList, straySetting:
			r.straySection(e, where)
		case secondDocument:
			r.unreadable(e.text, where, "A second YAML document starts here, and is not read. Join it to the first.")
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

var variable = pattern(`^([A-Za-z_]\w*=)[^\x00]*$`)

// setVariable takes NAME=VALUE. It shows no value, which may be a secret.
func (r *reader) setVariable(setting, where string) {
	match := variable().FindStringSubmatch(setting)
	if match == nil {
		r.note(`%s: This variable is not set. Write it like "NAME: value", with a name of letters, digits and _.`, where)
		return
	}
	r.Variables = slices.DeleteFunc(r.Variables, func(earlier string) bool { return strings.HasPrefix(earlier, match[1]) })
	r.Variables = append(r.Variables, setting)
}

func (r *reader) straySection(e entry, where string) {
	switch {
	case e.text == "prefix": // where its author's environment lay
	case r.misspelt(e.text, where, "dependencies", "channels", "variables"):
	case e.section == strayList && e.text != "platforms", slices.Contains(otherWords, e.text):
		r.misplaced(e.text, where, `items under "dependencies:"`)
	default:
		r.note("%s: The section %q is not read.", where, shown(e.text))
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
	decoder := yaml.NewDecoder(strings.NewReader(text))
	if decoder.Decode(&document) != nil || len(document.Content) == 0 || document.Content[0].Kind != yaml.MappingNode {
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
			if text := strings.TrimSpace(node.Value); text != "" && node.Tag != "!!null" {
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
		key, content := top[i], cmp.Or(top[i+1].Alias, top[i+1])
		switch section := strings.ToLower(key.Value); {
		case section == "variables":
			entries = append(entries, variableEntries(content)...)
		case isSection(section):
			gather(content, section, "", 0)
		case len(content.Content) > 0:
			entries = append(entries, entry{section: strayList, text: key.Value, line: key.Line})
		default:
			entries = append(entries, entry{section: straySetting, text: key.Value, line: key.Line})
		}
	}
	for {
		var next yaml.Node
		if err := decoder.Decode(&next); err != nil {
			return entries, ok && errors.Is(err, io.EOF)
		}
		if len(next.Content) > 0 && next.Content[0].Tag != "!!null" {
			return append(entries, entry{section: secondDocument, text: "---", line: next.Line}), ok
		}
	}
}

// variableEntries gives an entry without text for what is no name with a plain value.
func variableEntries(section *yaml.Node) (entries []entry) {
	if section.Kind != yaml.MappingNode && section.Tag != "!!null" {
		return []entry{{section: "variables", line: section.Line}}
	}
	for pair := range slices.Chunk(section.Content, 2) {
		name, content := pair[0], cmp.Or(pair[1].Alias, pair[1])
		e := entry{section: "variables", line: name.Line}
		if content.Kind == yaml.ScalarNode && !strings.Contains(name.Value, "=") {
			e.text = name.Value + "=" + content.Value
		}
		entries = append(entries, e)
	}
	return entries
}

func isSection(key string) bool {
	return key == "name" || key == "channels" || key == "dependencies" || key == "pip"
}

var (
	yamlKey  = pattern(`^(\w[\w-]*)\s*:(?:\s+(.*))?$`)
	yamlItem = pattern(`^-\s*(.*)$`)
)

// entriesByLine reads a file that is not valid YAML, so that a tab or a stray line costs no more than itself.
func entriesByLine(lines []string) (entries []entry) {
	section, pipIndent := "", -1
	for i, line := range lines {
		line = strings.ReplaceAll(comment().ReplaceAllString(line, ""), "\t", "    ")
		text := strings.TrimSpace(line)
		if text == "---" && section != "" {
			return append(entries, entry{section: secondDocument, text: text, line: i + 1})
		}
		if text == "" || text == "---" {
			continue
		}
		indent := len(line) - len(strings.TrimLeft(line, " "))
		if indent <= pipIndent {
			section, pipIndent = "dependencies", -1
		}
		e := entry{text: text, line: i + 1}
		if key := yamlKey().FindStringSubmatch(text); key != nil && section == "variables" && indent > 0 {
			e.section, e.text = section, key[1]+"="+unquoted(key[2])
		} else if key != nil {
			switch section = strings.ToLower(key[1]); {
			case !isSection(section) && section != "variables" && key[2] == "":
				e.section, e.text = strayList, key[1]
			case !isSection(section) && section != "variables":
				e.section, e.text = straySetting, key[1]
			case key[2] == "":
				continue
			case section == "name":
				e.section, e.text = section, unquoted(key[2])
			}
		} else if section == "variables" {
			e.section = section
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
