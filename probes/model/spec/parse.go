package spec

import (
	"fmt"
	"strings"

	"metalready/probes/base/address"
	"metalready/probes/pep508"
	"metalready/probes/pyenv"
	"metalready/probes/requirement"
)

// ParseConda gives the request for a typed package of conda-forge's, such as ffmpeg or graphviz>=12.
func ParseConda(line string) (Request, error) {
	r, err := requirement.ParseConda(line)
	if err != nil || r.Kind != requirement.Conda || r.Place != "" && r.Place != "conda-forge" {
		return Request{}, fmt.Errorf("%q is not a conda-forge package with an optional version", address.Public(line))
	}
	return Request{Manager: pyenv.Conda, Name: r.Name, Line: r.MatchSpec()}, nil
}

// ParsePip gives the request for a typed requirement, address or path, which is taken from dir
// and must be one that can be built. marker is the part after a semicolon.
func ParsePip(line, dir string, editable bool) (request Request, marker string, err error) {
	parse := requirement.ParsePip
	if editable {
		parse = requirement.ParseEditable
	}
	r, err := parse(line, dir)
	switch {
	case err != nil:
		return Request{}, "", fmt.Errorf("%q: %s", address.Public(line), strings.TrimSuffix(err.Error(), "."))
	case r.Kind == requirement.Pip:
		line = pep508.Requirement{Name: r.Name, Extras: r.Extras, Specifier: r.Specifier}.String()
		return Request{Manager: pyenv.Pip, Name: r.Name, Line: line}, r.Marker, nil
	case editable && requirement.IsAddress(r.Place):
		return Request{}, "", fmt.Errorf("%s cannot be editable: clone it, and give its folder", address.Public(r.Place))
	}
	request = Request{Manager: pyenv.Pip, Name: r.Name, Line: r.Place, Direct: true, Editable: editable, Extras: r.Extras}
	return request, r.Marker, requirement.Obstacle(r.Place, editable)
}
