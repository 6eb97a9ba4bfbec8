package project

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"metalready/probes/plaintext"
	"metalready/probes/requirement"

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
	lines := r.firstLines(file)
	entries, err := yamlEntries(strings.Join(lines, "\n"))
	if err != nil {
		fault := yamlFault().FindStringSubmatch(err.Error())
		line, _ := strconv.Atoi(fault[1])
		r.malformed(file, max(line, 1), "YAML", fault[2])
		return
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
			r.Lines[i] = withMarker(r.Lines[i], requirement.SelectorMarker(e.selector))
		}
	}
}

var (
	yamlFault       = pattern(`^(?:yaml: )?(?:line (\d+): )?(.*)`)
	selectorComment = pattern(`#\s*\[([\w\s()]+)\]\s*$`)
	variable        = pattern(`^([A-Za-z_]\w*=)[^\x00]*$`)
)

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
		r.note("%s: The section %q is not read.", where, plaintext.Excerpt(e.text))
	}
}

// nameEnvironment takes an environment's name for the project's, unless it is a path or conda's own.
func (r *reader) nameEnvironment(name string) {
	if name != "base" && name != "root" && name != "null" {
		r.setName(name)
	}
}

func yamlEntries(text string) (entries []entry, err error) {
	var document yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(text))
	if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	top := document.Content[0]
	if top.Kind != yaml.MappingNode && top.Tag != "!!null" {
		return []entry{{text: top.Value, line: top.Line}}, nil
	}
	steps := 0
	var gather func(node *yaml.Node, section, selector string, depth int)
	gather = func(node *yaml.Node, section, selector string, depth int) {
		switch steps++; {
		case depth > 10 || steps > 2*MaxLines: // aliases can make a loop, or a billion items
			err = fmt.Errorf("line %d: it holds itself, or too many items", node.Line)
		case node.Kind == yaml.AliasNode:
			gather(node.Alias, section, selector, depth+1)
		case node.Kind == yaml.ScalarNode:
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
	for pair := range slices.Chunk(top.Content, 2) {
		key, content := pair[0], cmp.Or(pair[1].Alias, pair[1])
		switch section := strings.ToLower(key.Value); {
		case section == "variables":
			entries = append(entries, variableEntries(content)...)
		case slices.Contains([]string{"name", "channels", "dependencies", "pip"}, section):
			gather(content, section, "", 0)
		case len(content.Content) > 0:
			entries = append(entries, entry{section: strayList, text: key.Value, line: key.Line})
		default:
			entries = append(entries, entry{section: straySetting, text: key.Value, line: key.Line})
		}
	}
	for err == nil {
		var next yaml.Node
		err = decoder.Decode(&next)
		if err == nil && len(next.Content) > 0 && next.Content[0].Tag != "!!null" {
			return append(entries, entry{section: secondDocument, text: "---", line: next.Line}), nil
		}
	}
	if errors.Is(err, io.EOF) {
		return entries, nil
	}
	return nil, err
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
