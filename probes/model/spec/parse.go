package spec

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"metalready/probes/base/address"
	"metalready/probes/pep508"
	"metalready/probes/pyenv"
)

var (
	condaSpec      = regexp.MustCompile(`^(?:conda-forge::)?([A-Za-z0-9_][\w.-]*)\s*((?:[<>=!~]+\s*|\s)[\w.*+!,|<>=~ -]+)?$`)
	trailingExtras = regexp.MustCompile(`^(.*[^\s])\[([\w\s,.-]+)\]$`)
	remote         = regexp.MustCompile(`^(git\+(https?|ssh|file)|https?|file)://\S+$`)
	eggName        = regexp.MustCompile(`[#&]egg=([\w.-]+)`)
	archive        = regexp.MustCompile(`\.(whl|zip|tar\.gz|tgz|tar\.bz2)$`)
)

// ParseConda reads a conda match spec, such as ffmpeg or graphviz>=12.
func ParseConda(line string) (Request, error) {
	match := condaSpec.FindStringSubmatch(strings.TrimSpace(line))
	if match == nil {
		return Request{}, fmt.Errorf("%q is not a conda-forge package with an optional version", address.Public(line))
	}
	name := strings.ToLower(match[1])
	return Request{Manager: pyenv.Conda, Name: name, Line: name + match[2]}, nil
}

// ParsePip reads what pip would install: a requirement, an address, or a path, which is
// taken from dir. marker is the part after a semicolon.
func ParsePip(line, dir string, editable bool) (request Request, marker string, err error) {
	line = strings.TrimSpace(line)
	place := line
	requirement, parseErr := pep508.Parse(line)
	switch {
	case parseErr == nil && requirement.URL != "":
		place, marker = strings.TrimSuffix(requirement.URL, ";"), requirement.Marker
		request.Name, request.Extras = requirement.Name, requirement.Extras
	case parseErr == nil && !editable && !archive.MatchString(line):
		if _, err := pep508.Allows(requirement.Specifier, "1"); err != nil {
			return request, "", fmt.Errorf("%q has a version that cannot be read", line)
		}
		line, _, _ = strings.Cut(line, ";")
		return Request{Manager: pyenv.Pip, Name: requirement.Name, Line: strings.TrimSpace(line)}, requirement.Marker, nil
	default:
		place, marker, _ = strings.Cut(place, "; ")
		if match := trailingExtras.FindStringSubmatch(strings.TrimSpace(place)); match != nil {
			place, request.Extras = match[1], strings.FieldsFunc(match[2], func(r rune) bool { return r == ',' || r == ' ' })
		}
		if match := eggName.FindStringSubmatch(place); match != nil {
			request.Name = pep508.Normalize(match[1])
		}
	}
	request.Manager, request.Direct, request.Editable = pyenv.Pip, true, editable
	request.Line, err = locate(strings.TrimSpace(place), dir, editable)
	return request, strings.TrimSpace(marker), err
}

// locate makes sure that a direct request names something that can be built.
func locate(place, dir string, editable bool) (string, error) {
	if parsed, err := url.Parse(place); err == nil && parsed.Scheme == "file" {
		place = parsed.Path
	} else if remote.MatchString(place) {
		if editable {
			return "", fmt.Errorf("%s cannot be editable: clone it, and give its folder", address.Public(place))
		}
		return place, nil
	}
	if rest, ok := strings.CutPrefix(place, "~/"); ok {
		home, _ := os.UserHomeDir()
		place = filepath.Join(home, rest)
	}
	path := place
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, place)
	}
	has := func(name string) bool {
		_, err := os.Stat(filepath.Join(path, name))
		return err == nil
	}
	switch info, err := os.Stat(path); {
	case err != nil || place == "":
		return "", fmt.Errorf("%q is not a package name with an optional version, an address, or a path that exists", address.Public(place))
	case info.IsDir() && !has("pyproject.toml") && !has("setup.py"):
		return "", fmt.Errorf("%s has no pyproject.toml or setup.py", path)
	case !info.IsDir() && (editable || !archive.MatchString(path)):
		return "", fmt.Errorf("%s is not a package; give a list of packages with -r", path)
	}
	return filepath.Clean(path), nil
}
