// Package pep508 reads Python requirements and evaluates their markers for any target,
// not only for the machine that it runs on.
package pep508

import (
	"fmt"
	"regexp"
	"strings"
)

// Requirement is a line such as `numpy[extra]>=1.26,<2; python_version >= "3.12"`.
type Requirement struct {
	Name      string // normalised
	Extras    []string
	Specifier string // "" allows any version
	URL       string
	Marker    string
}

var (
	requirementPattern = regexp.MustCompile(`^\s*([A-Za-z0-9](?:[\w.-]*[A-Za-z0-9])?)\s*(?:\[([\w\s,.-]*)\])?\s*(?:@\s*(\S+)|\(?\s*((?:[<>=!~]+ *[\w.*+!-]+[ ,]*)*)\s*\)?)\s*(?:;(.*))?$`)
)

// Normalize gives the form in which package names are compared.
func Normalize(name string) string {
	name = strings.ReplaceAll(strings.ReplaceAll(strings.ToLower(name), "_", "-"), ".", "-")
	for strings.Contains(name, "--") { // a pattern would be slow for the many files on an index's page
		name = strings.ReplaceAll(name, "--", "-")
	}
	return name
}

// Parse reads one requirement.
func Parse(line string) (Requirement, error) {
	match := requirementPattern.FindStringSubmatch(line)
	if match == nil {
		return Requirement{}, fmt.Errorf("%q is not a package name with an optional version", line)
	}
	requirement := Requirement{
		Name: Normalize(match[1]), URL: match[3],
		Specifier: strings.Join(strings.Fields(match[4]), ""), Marker: strings.TrimSpace(match[5]),
	}
	for _, extra := range strings.FieldsFunc(match[2], func(r rune) bool { return r == ',' || r == ' ' }) {
		requirement.Extras = append(requirement.Extras, Normalize(extra))
	}
	return requirement, nil
}

// String words the name, extras and versions.
func (r Requirement) String() string {
	if len(r.Extras) == 0 {
		return r.Name + r.Specifier
	}
	return r.Name + "[" + strings.Join(r.Extras, ",") + "]" + r.Specifier
}
