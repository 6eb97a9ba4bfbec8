package requirement

import (
	"cmp"
	"strings"

	"metalready/probes/base/address"
	"metalready/probes/pep508"
)

var (
	matchSpec   = pattern(`^(?:(\S+)::)?(\w[\w.+-]*)\s*([^\[]*?)\s*(?:\[(.*)\])?$`)
	specKey     = pattern(`(\w+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^,\s]+))`)
	looseSpaces = pattern(`\s*([,|])\s*|([<>=!~])\s+`)
	// versionAndBuild parts 1.2=py39_0 and "1.2 py39_0".
	versionAndBuild = pattern(`^(.*?[\w*])(?:(?:\s*=|\s+)([\w.*+]+))?$`)
	condaClause     = pattern(`^(===|[<>=!~]=|[<>=])?(\*|v?\d[\w.!+]*?)(\.?\*)*$`)
	condaFile       = pattern(`^(\w+://.*)/[\w-]+/([\w.+-]+)-([^-/]+)-([^-/]+)\.(?:conda|tar\.bz2)(?:#.*)?$`)
	subdir          = pattern(`/(noarch|(linux|osx|win)-\w+)$`)
)

// ParseConda reads one of conda's match specs, or the address of a package's file. It gives Pip
// for what conda lists as installed by pip. Its error is a Mistake.
func ParseConda(text string) (Requirement, error) {
	r := condaParts(strings.TrimSpace(text))
	specifier, ok := condaSpecifier(r.CondaVersions)
	if r.Name == "" || !ok {
		return Requirement{}, Mistake("This is not a conda package with an optional version, such as numpy=1.26.")
	}
	if r.Build == "pypi_0" {
		return Requirement{Kind: Pip, Name: pep508.Normalize(r.Name), Specifier: specifier, Place: r.Place}, nil
	}
	r.Kind, r.Name, r.Specifier = Conda, strings.ToLower(r.Name), specifier
	return r, nil
}

func condaParts(text string) Requirement {
	if match := condaFile().FindStringSubmatch(text); match != nil {
		return Requirement{Place: match[1], Name: match[2], CondaVersions: address.Unescaped(match[3]), Build: match[4]}
	}
	match := matchSpec().FindStringSubmatch(text)
	if match == nil {
		return Requirement{}
	}
	versions, build := looseSpaces().ReplaceAllString(match[3], "$1$2"), ""
	if parts := versionAndBuild().FindStringSubmatch(versions); parts != nil && parts[2] != "" {
		versions, build = parts[1], parts[2]
		if !strings.HasPrefix(versions, "==") {
			versions = strings.TrimPrefix(versions, "=") // with a build, =1.2 is exact
		}
	}
	keys := map[string]string{}
	for _, key := range specKey().FindAllStringSubmatch(match[4], -1) {
		keys[key[1]] = key[2] + key[3] + key[4]
	}
	return Requirement{
		Name:          match[2],
		Place:         cmp.Or(keys["channel"], subdir().ReplaceAllString(match[1], "")),
		CondaVersions: cmp.Or(looseSpaces().ReplaceAllString(keys["version"], "$1$2"), versions),
		Build:         cmp.Or(keys["build"], build),
	}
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
		case series && operator != "===" && pep508.IsSpecifier(operator+number+".*"):
			clauses = append(clauses, operator+number+".*")
		case pep508.IsSpecifier(operator + number):
			clauses = append(clauses, operator+number)
		case operator == "==":
			clauses = append(clauses, "==="+number)
		}
	}
	return strings.Join(clauses, ","), true
}

// MatchSpec words a conda package as conda takes it, less its channel.
func (r Requirement) MatchSpec() string {
	switch {
	case r.Build != "":
		return r.Name + " " + cmp.Or(r.CondaVersions, "*") + " " + r.Build
	case strings.IndexAny(r.CondaVersions, "<>=!~") == 0:
		return r.Name + r.CondaVersions
	}
	return strings.TrimSpace(r.Name + " " + r.CondaVersions)
}
