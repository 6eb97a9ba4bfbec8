package project

import (
	"cmp"
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"strings"

	"metalready/probes/pep508"
)

var (
	address     = pattern(`^([a-zA-Z][a-zA-Z0-9+.-]*://|(git\+)?git@|(git\+)?file:)`)
	namedPlace  = pattern(`^([A-Za-z0-9][\w.-]*\s*(?:\[[\w\s,.-]*\])?)\s*@\s*(\S.*)$`)
	archive     = pattern(`(?i)\.(whl|zip|tar|tgz|tar\.(gz|bz2|xz))$`)
	wheelName   = pattern(`^([\w.]+)-(\d[^-]*)(-[^-]+){3,4}\.whl$`)
	eggName     = pattern(`[#&]egg=([A-Za-z0-9][\w.-]*?)(?:-\d[\w.+]*|-dev)?(?:$|[&=\[<>])`)
	extrasAtEnd = pattern(`^(.*)\[([\w\s,.-]*)\]$`)
	markerStart = pattern(`\s+;|;\s+|;\(*(python_|sys_|platform_|os_|implementation_|extra)`)
	fileHash    = pattern(`#(sha\d+|md5)=\w+$`)
	localPath   = pattern(`^(\.|/|~/|[A-Za-z]:[\\/]|\$\{\w+\}/|[\w.-]+[/\\]\S*$)`)
	// slip is a version after one =, a colon, a space or =>.
	slip = pattern(`^([A-Za-z][\w.-]*(?:\[[\w,-]*\])?)\s*(=>|=<|=|:|\s)\s*v?(\d[\w.*+]*)(=[\w.]+)?$`)
	// openEnded is >=1.2.*, which older pips took for >=1.2.
	openEnded = pattern(`([<>]=?|~=)([\d.]*\d)\.?\*`)
)

// parsePip reads a requirement, an address or a path.
func parsePip(text, where, dir string) Line {
	line := parseRequirement(strings.TrimSpace(text), dir)
	line.Text, line.Where = fileHash().ReplaceAllString(text, ""), where
	return line
}

func parseRequirement(text, dir string) Line {
	head, _, _ := strings.Cut(text, ";")
	if match := namedPlace().FindStringSubmatch(head); match != nil && !isPlace(head) && !isPlace(match[2]) && !exists(placeOf(match[2], dir)) {
		return Line{Kind: Unreadable, Problem: "An address or a path should follow the @. A version is written like ==1.2.3."}
	}
	if isPlace(head) || namedPlace().MatchString(text) {
		return parseDirect(text, dir, false)
	}
	requirement, err := pep508.Parse(strings.ReplaceAll(text, "\t", " "))
	if err != nil {
		return Line{Kind: Unreadable, Problem: whyUnreadable(text)}
	}
	specifier := strings.Trim(openEnded().ReplaceAllString(requirement.Specifier, "$1$2"), ",")
	if !isSpecifier(specifier) {
		return Line{Kind: Unreadable, Problem: whyUnreadable(text)}
	}
	return withMarker(Line{Name: requirement.Name, Specifier: specifier, Extras: requirement.Extras}, requirement.Marker)
}

func isPlace(text string) bool {
	return address().MatchString(text) || localPath().MatchString(text) || projectRoot().MatchString(text) ||
		archive().MatchString(strings.TrimSpace(text))
}

func isSpecifier(text string) bool {
	_, err := pep508.Allows(text, "1")
	return err == nil
}

func whyUnreadable(text string) string {
	if match := slip().FindStringSubmatch(text); match != nil {
		operator := cmp.Or(map[string]string{"=>": ">=", "=<": "<="}[match[2]], "==")
		return fmt.Sprintf("pip does not take a version written that way. Write %s%s%s.", match[1], operator, match[3])
	}
	switch _, err := pep508.Parse(text); {
	case strings.Contains(text, "${"):
		return "It depends on a variable, which is not filled in. Write the value in its place."
	case installCommand().MatchString(text):
		return "This is a command. Write only the packages, one on each line."
	case strings.HasPrefix(text, "<<<<<<<"), strings.HasPrefix(text, "======="), strings.HasPrefix(text, ">>>>>>>"):
		return "This is left over from a conflict in git. Keep one side of it."
	case err == nil:
		return "Its version cannot be read. Write it like ==1.2.3 or >=1.2."
	}
	return "This is not a package's name with an optional version, an address or a path."
}

var installCommand = pattern(`\b(pip[\d.]*|conda|mamba|micromamba)\s+install\b`)

// anyTarget has every variable that a marker may name.
var anyTarget = func() pep508.Target {
	target := pep508.NewTarget("linux-64", "3.12.0")
	target["platform_release"], target["platform_version"] = "1", "1"
	return target
}()

// withMarker adds a condition to a line.
func withMarker(line Line, marker string) Line {
	marker = strings.TrimSpace(marker)
	if _, err := anyTarget.Applies(marker, ""); err != nil && line.Kind != Unreadable {
		return Line{Kind: Unreadable, Text: line.Text, Where: line.Where,
			Problem: `Its condition cannot be read. Write one like ; sys_platform == "linux".`}
	}
	line.Marker = both(line.Marker, marker)
	return line
}

// both joins two markers, of which "" always holds.
func both(a, b string) string {
	if a == "" || b == "" || a == b {
		return cmp.Or(a, b)
	}
	return grouped(a) + " and " + grouped(b)
}

func grouped(marker string) string {
	if strings.Contains(marker, " or ") {
		return "(" + marker + ")"
	}
	return marker
}

// parseDirect reads an address or a path, with or without a name before it.
func parseDirect(text, dir string, editable bool) Line {
	line, marker := Line{Kind: Direct, Editable: editable}, ""
	if at := markerStart().FindStringIndex(text); at != nil {
		text, marker = text[:at[0]], strings.TrimLeft(text[at[0]:], " \t;")
	}
	named := ""
	if match := namedPlace().FindStringSubmatch(text); match != nil && !address().MatchString(text) {
		named, text = match[1], match[2]
	}
	if match := extrasAtEnd().FindStringSubmatch(text); match != nil {
		requirement, _ := pep508.Parse("x[" + match[2] + "]")
		text, line.Extras = match[1], requirement.Extras
	}
	if text = strings.TrimSpace(text); text == "" ||
		address().MatchString(text) && !strings.HasPrefix(text, "file:") && strings.ContainsAny(text, " \t") {
		return Line{Kind: Unreadable, Problem: "One address or path should stand here."}
	}
	line.setPlace(text, dir)
	if match := eggName().FindStringSubmatch(text); match != nil {
		named = cmp.Or(named, match[1])
	}
	if requirement, err := pep508.Parse(named); err == nil {
		line.Name, line.Extras = requirement.Name, append(line.Extras, requirement.Extras...)
	}
	return withMarker(line, marker)
}

// setPlace makes the line a direct one, and takes what a wheel's name shows.
func (l *Line) setPlace(place, dir string) {
	l.Kind, l.Place, l.Specifier = Direct, placeOf(place, dir), ""
	file, _, _ := strings.Cut(l.Place, "#")
	file, _, _ = strings.Cut(file, "?")
	if match := wheelName().FindStringSubmatch(unescaped(path.Base(file))); match != nil && isSpecifier("=="+match[2]) {
		l.Name, l.Specifier = cmp.Or(l.Name, pep508.Normalize(match[1])), "=="+match[2]
	}
}

var (
	fileScheme = pattern(`^file:(//localhost|//)?`)
	// projectRoot is how PDM, uv and Hatch write the project's folder.
	projectRoot = pattern(`^/?(\$\{PROJECT_ROOT\}|\{root:uri\})`)
	drive       = pattern(`^[A-Za-z]:/`)
)

// placeOf gives an address as it is, and a path or a file: address as an absolute path.
func placeOf(text, dir string) string {
	if scheme := fileScheme().FindString(text); scheme != "" {
		text, _, _ = strings.Cut(text[len(scheme):], "#")
		text = unescaped(text)
	} else if address().MatchString(text) {
		return text
	}
	text, _, _ = strings.Cut(text, "#egg=")
	text = strings.ReplaceAll(projectRoot().ReplaceAllString(text, "."), `\`, "/")
	if filepath.IsAbs(text) || drive().MatchString(text) {
		dir = "/"
	} else if rest, ok := strings.CutPrefix(text, "~/"); ok {
		dir, text = cmp.Or(homeFolder(), "/"), rest
	}
	return filepath.Join(dir, text)
}

func unescaped(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}
