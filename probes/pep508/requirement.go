// Package pep508 reads Python requirements and evaluates their markers for any target,
// not only for the machine that it runs on.
package pep508

import (
	"fmt"
	"regexp"
	"strings"

	pep440 "github.com/aquasecurity/go-pep440-version"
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
	separators         = regexp.MustCompile(`[-_.]+`)
)

// Normalize gives the form in which package names are compared.
func Normalize(name string) string {
	return separators.ReplaceAllString(strings.ToLower(name), "-")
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

// The library matches a prefix as text, and would find 2025.5 outside 2025.05.*.
var leadingZeros = regexp.MustCompile(`([.=])0+(\d+)\b`)

// Allows reports whether version meets a PEP 440 specifier. As for pip, an installed
// pre-release counts.
func Allows(specifier, version string) (bool, error) {
	if specifier == "" {
		return true, nil
	}
	parsed, err := pep440.Parse(version)
	if err != nil {
		return false, err
	}
	specifiers, err := pep440.NewSpecifiers(leadingZeros.ReplaceAllString(strings.Trim(specifier, ","), "$1$2"))
	if err != nil {
		return false, err
	}
	return specifiers.Check(parsed), nil
}

// Meets is Allows for callers to whom an unreadable version is no match.
func Meets(version, specifier string) bool {
	ok, err := Allows(specifier, version)
	return ok && err == nil
}
