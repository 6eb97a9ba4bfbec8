package requirement

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"metalready/probes/base/address"
	"metalready/probes/pep508"
)

var (
	addressPattern = pattern(`^([a-zA-Z][a-zA-Z0-9+.-]*://|(git\+)?git@|(git\+)?file:)`)
	namedPlace     = pattern(`^([A-Za-z0-9][\w.-]*\s*(?:\[[\w\s,.-]*\])?)\s*@\s*(\S.*)$`)
	archivePattern = pattern(`(?i)\.(whl|zip|tar|tgz|tar\.(gz|bz2|xz))$`)
	wheelName      = pattern(`^([\w.]+)-(\d[^-]*)(-[^-]+){3,4}\.whl$`)
	eggName        = pattern(`[#&]egg=([A-Za-z0-9][\w.-]*?)(?:-\d[\w.+]*|-dev)?(?:$|[&=\[<>])`)
	extrasAtEnd    = pattern(`^(.*)\[([\w\s,.-]*)\]$`)
	markerStart    = pattern(`\s+;|;\s+|;\(*(python_|sys_|platform_|os_|implementation_|extra)`)
	localPath      = pattern(`^(\.|/|~/|[A-Za-z]:[\\/]|\$\{\w+\}/|[\w.-]+[/\\]\S*$)`)
	fileScheme     = pattern(`^file:(//localhost|//)?`)
	// projectRoot is how PDM, uv and Hatch write the project's folder.
	projectRoot = pattern(`^/?(\$\{PROJECT_ROOT\}|\{root:uri\})`)
	drive       = pattern(`^[A-Za-z]:/`)
	fetchable   = pattern(`^(git\+(https?|ssh|file)|https?)://\S+$`)
)

// IsAddress reports whether a text starts like an address.
func IsAddress(text string) bool { return addressPattern().MatchString(text) }

// IsArchive reports whether a name ends like that of a wheel or a source archive.
func IsArchive(name string) bool { return archivePattern().MatchString(name) }

func isPlace(text string) bool {
	return IsAddress(text) || IsArchive(text) || localPath().MatchString(text) || projectRoot().MatchString(text)
}

func isThere(path, dir string) bool {
	_, err := os.Stat(PlaceOf(path, dir))
	return path != "" && err == nil
}

// ParseEditable reads what follows -e, where even a bare name is a folder. Its error is a Mistake.
func ParseEditable(text, dir string) (Requirement, error) {
	r, err := parseDirect(strings.TrimSpace(text), dir)
	r.Editable = true
	return r, err
}

// parseDirect reads an address or a path, with or without a name before it.
func parseDirect(text, dir string) (Requirement, error) {
	var name, extras, marker string
	if at := markerStart().FindStringIndex(text); at != nil {
		text, marker = text[:at[0]], strings.TrimLeft(text[at[0]:], " \t;")
	}
	if match := namedPlace().FindStringSubmatch(text); match != nil && !IsAddress(text) {
		name, text = match[1], match[2]
	}
	if match := extrasAtEnd().FindStringSubmatch(text); match != nil {
		text, extras = match[1], match[2]
	}
	text = strings.TrimSpace(text)
	if text == "" || IsAddress(text) && !strings.HasPrefix(text, "file:") && strings.ContainsAny(text, " \t") {
		return Requirement{}, Mistake("One address or path should stand here.")
	}
	if match := eggName().FindStringSubmatch(text); match != nil {
		name = cmp.Or(name, match[1])
	}
	r := At(text, dir)
	before, _ := pep508.Parse(name)
	after, _ := pep508.Parse("x[" + extras + "]")
	r.Name, r.Extras = cmp.Or(before.Name, r.Name), append(after.Extras, before.Extras...)
	return r.when(marker)
}

// At gives the package at an address or a path, with what a wheel's name shows of it.
func At(place, dir string) Requirement {
	r := Requirement{Kind: Direct, Place: PlaceOf(place, dir)}
	file := r.Place
	if IsAddress(file) {
		file, _, _ = strings.Cut(file, "#")
		file, _, _ = strings.Cut(file, "?")
	}
	match := wheelName().FindStringSubmatch(address.Unescaped(path.Base(file)))
	if match != nil && pep508.IsSpecifier("=="+match[2]) {
		r.Name, r.Specifier = pep508.Normalize(match[1]), "=="+match[2]
	}
	return r
}

// PlaceOf gives an address as it is, and a path or a file: address as an absolute path.
func PlaceOf(text, dir string) string {
	if scheme := fileScheme().FindString(text); scheme != "" {
		text, _, _ = strings.Cut(text[len(scheme):], "#")
		text = address.Unescaped(text)
	} else if IsAddress(text) {
		return text
	}
	text, _, _ = strings.Cut(text, "#egg=")
	text = strings.ReplaceAll(projectRoot().ReplaceAllString(text, "."), `\`, "/")
	if filepath.IsAbs(text) || drive().MatchString(text) {
		dir = "/"
	} else if rest, ok := strings.CutPrefix(text, "~/"); ok {
		home, _ := os.UserHomeDir()
		dir, text = cmp.Or(home, "/"), rest
	}
	return filepath.Join(dir, text)
}

// ErrMissing is the Obstacle of a path that is not there.
var ErrMissing = errors.New("does not exist")

// Obstacle says why no package can be built from a Place, or gives nil. It contacts nothing.
func Obstacle(place string, editable bool) error {
	if fetchable().MatchString(place) {
		return nil
	}
	if !filepath.IsAbs(place) {
		return fmt.Errorf("%q is neither a path nor an address of the web or of git", address.Public(place))
	}
	info, err := os.Stat(place)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%s %w", place, ErrMissing)
	case err != nil:
		return err
	case info.IsDir() && !isThere("pyproject.toml", place) && !isThere("setup.py", place):
		return fmt.Errorf("%s has no pyproject.toml or setup.py", place)
	case !info.IsDir() && (editable || !IsArchive(place)):
		return fmt.Errorf("%s is not a package; give a list of packages with -r", place)
	}
	return nil
}
