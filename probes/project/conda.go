package project

import (
	"cmp"
	"strings"

	"metalready/probes/pep508"
)

var (
	matchSpec   = pattern(`^(?:(\S+)::)?(\w[\w.+-]*)\s*([^\[]*?)\s*(?:\[(.*)\])?$`)
	specKey     = pattern(`(\w+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^,\s]+))`)
	looseSpaces = pattern(`\s*([,|])\s*|([<>=!~])\s+`)
	// versionAndBuild parts 1.2=py39_0 and "1.2 py39_0".
	versionAndBuild = pattern(`^(.*?[\w*])(?:(?:\s*=|\s+)([\w.*+]+))?$`)
	condaClause     = pattern(`^([<>=!~]=|[<>=])?(\*|v?\d[\w.!+]*?)(\.?\*)*$`)
	condaFile       = pattern(`^(\w+://.*)/[\w-]+/([\w.+-]+)-([^-/]+)-([^-/]+)\.(?:conda|tar\.bz2)(?:#.*)?$`)
	subdir          = pattern(`/(noarch|(linux|osx|win)-\w+)$`)
)

// parseConda reads one of conda's match specs, or the address of a package's file.
func parseConda(text, where string) Line {
	line := Line{Kind: Conda, Text: text, Where: where}
	unreadable := Line{Kind: Unreadable, Text: text, Where: where,
		Problem: "This is not a conda package with an optional version, such as numpy=1.26."}
	var version string
	if match := condaFile().FindStringSubmatch(text); match != nil {
		line.Text, _, _ = strings.Cut(text, "#")
		line.Place, line.Name, version, line.Build = match[1], match[2], unescaped(match[3]), match[4]
	} else if match := matchSpec().FindStringSubmatch(text); match != nil {
		line.Place, line.Name = subdir().ReplaceAllString(match[1], ""), match[2]
		version = looseSpaces().ReplaceAllString(match[3], "$1$2")
		if parts := versionAndBuild().FindStringSubmatch(version); parts != nil && parts[2] != "" {
			if version, line.Build = parts[1], parts[2]; !strings.HasPrefix(version, "==") {
				version = strings.TrimPrefix(version, "=") // with a build, =1.2 is exact
			}
		}
		keys := map[string]string{}
		for _, key := range specKey().FindAllStringSubmatch(match[4], -1) {
			keys[key[1]] = key[2] + key[3] + key[4]
		}
		version = cmp.Or(looseSpaces().ReplaceAllString(keys["version"], "$1$2"), version)
		line.Build, line.Place = cmp.Or(keys["build"], line.Build), cmp.Or(keys["channel"], line.Place)
	} else {
		return unreadable
	}
	var ok bool
	if line.Specifier, ok = condaSpecifier(version); !ok {
		return unreadable
	}
	if line.Name = strings.ToLower(line.Name); line.Build == "pypi_0" { // conda lists what pip installed so
		line.Kind, line.Name, line.Build = Pip, pep508.Normalize(line.Name), ""
	}
	return line
}

// condaSpecifier gives conda's versions as PEP 440's. That has no "or", so of alternatives the
// last holds, which by custom is the newest. A version such as 2021e can only be compared as text.
func condaSpecifier(version string) (specifier string, ok bool) {
	if version == "" {
		return "", true
	}
	var clauses []string
	for text := range strings.SplitSeq(version[strings.LastIndex(version, "|")+1:], ",") {
		match := condaClause().FindStringSubmatch(text)
		if match == nil {
			return "", false
		}
		operator, number, series := match[1], match[2], match[3] != "" || match[1] == "="
		if operator == "" || operator == "=" {
			operator = "=="
		}
		switch {
		case number == "*":
		case series && isSpecifier(operator+number+".*"):
			clauses = append(clauses, operator+number+".*")
		case isSpecifier(operator + number):
			clauses = append(clauses, operator+number)
		case operator == "==":
			clauses = append(clauses, "==="+number)
		}
	}
	return strings.Join(clauses, ","), true
}

var (
	selectorComment = pattern(`#\s*\[([\w\s()]+)\]\s*$`)
	selectors       = map[string][2]string{ // the marker of each, and that of its opposite
		"win":     {`sys_platform == "win32"`, `sys_platform != "win32"`},
		"unix":    {`sys_platform != "win32"`, `sys_platform == "win32"`},
		"linux":   {`sys_platform == "linux"`, `sys_platform != "linux"`},
		"osx":     {`sys_platform == "darwin"`, `sys_platform != "darwin"`},
		"arm64":   {`platform_machine == "arm64"`, `platform_machine != "arm64"`},
		"aarch64": {`platform_machine == "aarch64"`, `platform_machine != "aarch64"`},
		"ppc64le": {`platform_machine == "ppc64le"`, `platform_machine != "ppc64le"`},
		"x86":     {`platform_machine == "x86_64"`, `platform_machine != "x86_64"`},
	}
	selectorAliases = strings.NewReplacer("win64", "win", "win32", "win", "linux64", "(linux and x86)",
		"osx64", "(osx and x86)", "x86_64", "x86")
	selectorWord = pattern(`\w+|[()]`)
)

// selectorMarker gives a selector such as `linux or not osx` as a marker. Words that are no
// selector make it a mere comment.
func selectorMarker(selector string) string {
	var words []string
	negated := []int{0} // for each open bracket, 1 if a `not` applies to it
	not := 0
	for _, word := range selectorWord().FindAllString(selectorAliases.Replace(selector), -1) {
		outer := negated[len(negated)-1]
		switch markers, known := selectors[word]; {
		case word == "not":
			not ^= 1
			continue
		case known:
			word = markers[outer^not]
		case word == "(":
			negated = append(negated, outer^not)
		case word == ")" && len(negated) > 1:
			negated = negated[:len(negated)-1]
		case word == "and" && outer == 1:
			word = "or"
		case word == "or" && outer == 1:
			word = "and"
		}
		words, not = append(words, word), 0
	}
	marker := strings.Join(words, " ")
	if _, err := anyTarget.Applies(marker, ""); err != nil {
		return ""
	}
	return marker
}
