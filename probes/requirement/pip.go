package requirement

import (
	"cmp"
	"strings"

	"metalready/probes/pep508"
)

var (
	installCommand = pattern(`\b(pip[\d.]*|conda|mamba|micromamba)\s+install\b`)
	// slip is a version after one =, a colon, a space or =>.
	slip = pattern(`^([A-Za-z][\w.-]*(?:\[[\w,-]*\])?)\s*(=>|=<|=|:|\s)\s*v?(\d[\w.*+]*)(=[\w.]+)?$`)
	// openEnded is >=1.2.*, which older pips took for >=1.2.
	openEnded = pattern(`([<>]=?|~=)([\d.]*\d)\.?\*`)
)

// Mistakes that the readers of files also find.
const (
	ErrVariable Mistake = "It depends on a variable, which is not filled in. Write the value in its place."
	ErrMarker   Mistake = `Its condition cannot be read. Write one like ; sys_platform == "linux".`
)

// ParsePip reads a requirement, an address, or a path, which is taken from dir. Its error is a Mistake.
func ParsePip(text, dir string) (Requirement, error) {
	text = strings.TrimSpace(text)
	head, _, _ := strings.Cut(text, ";")
	head = strings.TrimSpace(head)
	named := namedPlace().FindStringSubmatch(head)
	switch {
	case isPlace(head), named != nil && (isPlace(named[2]) || isThere(named[2], dir)):
		return parseDirect(text, dir)
	case named != nil:
		return Requirement{}, Mistake("An address or a path should follow the @. A version is written like ==1.2.3.")
	}
	parsed, err := pep508.Parse(strings.ReplaceAll(text, "\t", " "))
	if err != nil && isThere(extrasAtEnd().ReplaceAllString(head, "$1"), dir) { // such as "my project"
		return parseDirect(text, dir)
	}
	specifier := WithoutOpenEnds(strings.Trim(parsed.Specifier, ","))
	if err != nil || parsed.URL != "" || !pep508.IsSpecifier(specifier) {
		return Requirement{}, mistakeIn(text)
	}
	return Requirement{Name: parsed.Name, Specifier: specifier, Extras: parsed.Extras}.when(parsed.Marker)
}

// WithoutOpenEnds gives >=1.2.* as >=1.2.
func WithoutOpenEnds(specifier string) string { return openEnded().ReplaceAllString(specifier, "$1$2") }

// IsCommand reports whether a line is a command that installs.
func IsCommand(text string) bool { return installCommand().MatchString(text) }

func (r Requirement) when(marker string) (Requirement, error) {
	r.Marker = strings.TrimSpace(marker)
	if _, err := pep508.AnyTarget.Applies(r.Marker, ""); err != nil {
		return Requirement{}, ErrMarker
	}
	return r, nil
}

func mistakeIn(text string) Mistake {
	if match := slip().FindStringSubmatch(text); match != nil {
		operator := cmp.Or(map[string]string{"=>": ">=", "=<": "<="}[match[2]], "==")
		return Mistake("pip does not take a version written that way. Write " + match[1] + operator + match[3] + ".")
	}
	switch _, err := pep508.Parse(text); {
	case strings.Contains(text, "${"):
		return ErrVariable
	case IsCommand(text):
		return "This is a command. Write only the packages, one on each line."
	case strings.HasPrefix(text, "<<<<<<<"), strings.HasPrefix(text, "======="), strings.HasPrefix(text, ">>>>>>>"):
		return "This is left over from a conflict in git. Keep one side of it."
	case err == nil:
		return "Its version cannot be read. Write it like ==1.2.3 or >=1.2."
	}
	return "This is not a package's name with an optional version, an address or a path."
}
