package project

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"metalready/probes/pep508"
	"metalready/probes/requirement"
)

// poetry adds what `poetry install` would: the main dependencies, and groups that are not optional.
func (p pyproject) poetry() {
	tool := p.root.at("tool", "poetry")
	entries := tool.table("dependencies")
	if p.project.at("dependencies") != nil {
		entries = nil // then they only say where packages come from
	}
	p.requirePython(tool.at("dependencies", "python"), p.file)
	entries = slices.Concat(entries, tool.table("dev-dependencies"))
	var groups, optional []string
	for _, group := range tool.table("group") {
		if group.str("optional") == "true" {
			groups = append(groups, group.key)
		} else {
			entries = append(entries, group.table("dependencies")...)
		}
	}
	for _, entry := range entries {
		for _, choice := range entry.list() {
			if choice.str("optional") == "true" {
				optional = append(optional, entry.key)
			} else if entry.key != "python" {
				p.add(tableLine(entry.key, choice, p.file, tool.list("source")))
			}
		}
	}
	p.noteLeftOut(p.file, "optional packages", slices.Compact(optional))
	p.noteLeftOut(p.file, "optional groups", groups)
}

// tableLine reads `name = "version"` or `name = {…}`, as Poetry and Pipenv write a package.
func tableLine(name string, entry *value, file source, indexes []*value) Line {
	line := parsePip(name, file.at(entry.line), file.dir())
	line.Text = name + " = " + entry.String()
	specifier, ok := poetrySpecifier(cmp.Or(entry.text, entry.str("version")))
	python, pythonOK := pythonMarker(entry.str("python"))
	if line.Kind != Pip || !ok || !pythonOK {
		return Line{Kind: Unreadable, Text: line.Text, Where: line.Where,
			Problem: `This is not a package with versions that can be read, such as numpy = ">=1.26".`}
	}
	line.Specifier = specifier
	for _, extra := range entry.strs("extras") {
		line.Extras = append(line.Extras, pep508.Normalize(extra))
	}
	line.Place = indexNamed(cmp.Or(entry.str("source"), entry.str("index")), indexes, file.dir())
	line.takePlace(entry, file.dir())
	marker := pep508.Both(entry.str("markers"), python)
	for _, field := range entry.table() {
		if _, isVariable := pep508.AnyTarget[field.key]; isVariable {
			marker = pep508.Both(marker, field.key+" "+field.text)
		} else if field.key == "platform" {
			marker = pep508.Both(marker, fmt.Sprintf("sys_platform == %q", field.text))
		}
	}
	return withMarker(line, marker)
}

var (
	poetryClause = pattern(`^[\s,]*(\^|~=|~|===|[<>=!]=|[<>=])?\s*v?([\w.*+!-]+)[\s,]*`)
	anyPatch     = pattern(`(\.[xX*])+$`)
	release      = pattern(`^\d+(\.\d+)*`)
	alternatives = pattern(`\|\|?`)
	clauseParts  = pattern(`^([<>=!~]+)(.*)$`)
)

// poetrySpecifier gives Poetry's versions as PEP 440's. Of alternatives the last holds, as for conda.
func poetrySpecifier(text string) (specifier string, ok bool) {
	var clauses []string
	for text = strings.TrimSpace(text[strings.LastIndex(text, "|")+1:]); text != ""; {
		match := poetryClause().FindStringSubmatch(text)
		if match == nil {
			return "", false
		}
		text = text[len(match[0]):]
		switch operator, version := match[1], anyPatch().ReplaceAllString(match[2], ".*"); {
		case version == "*":
		case operator == "^" || operator == "~":
			clauses = append(clauses, ">="+strings.Split(strings.TrimSuffix(version, ".*"), "+")[0], "<"+nextSeries(operator, version))
		case operator == "" || operator == "=":
			clauses = append(clauses, "=="+version)
		default:
			clauses = append(clauses, requirement.WithoutOpenEnds(operator+version))
		}
	}
	if specifier = strings.Join(clauses, ","); !pep508.IsSpecifier(specifier) {
		return "", false
	}
	return specifier, true
}

// nextSeries gives the first version that ^ or ~ leaves out.
func nextSeries(operator, version string) string {
	numbers := strings.Split(release().FindString(version), ".")
	at := min(1, len(numbers)-1)
	if operator == "^" {
		if at = slices.IndexFunc(numbers, func(n string) bool { return n != "0" }); at < 0 {
			at = len(numbers) - 1
		}
	}
	number, _ := strconv.Atoi(numbers[at])
	return strings.Join(append(numbers[:at], strconv.Itoa(number+1)), ".")
}

// pythonMarker gives versions of Python as a marker.
func pythonMarker(versions string) (marker string, ok bool) {
	var either []string
	for _, alternative := range alternatives().Split(versions, -1) {
		specifier, ok := poetrySpecifier(alternative)
		if specifier == "" {
			return "", ok
		}
		all := ""
		for clause := range strings.SplitSeq(specifier, ",") {
			parts, variable := clauseParts().FindStringSubmatch(clause), "python_version"
			if strings.Count(clause, ".") > 1 {
				variable = "python_full_version"
			}
			all = pep508.Both(all, fmt.Sprintf("%s %s %q", variable, parts[1], parts[2]))
		}
		either = append(either, all)
	}
	return strings.Join(either, " or "), true
}
