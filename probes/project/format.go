package project

import (
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"metalready/probes/base/plainfile"
	"metalready/probes/pycode"
)

// parser adds a file's lines to the project.
type parser func(*reader, source)

// format is a kind of dependency file. Names are in lower case.
type format struct {
	usual      []string              // the names that its own tool looks for
	other      []string              // patterns of further names under which a folder may have it, the better first
	given      string                // the extension that stands for it in a file which the user gives
	sign       func() *regexp.Regexp // tells it by its content, since people rename files and browsers add .txt
	onlyByName bool                  // a file of its usual name has this format, whatever signs it shows
	rank       int                   // the lower, the more it says of what its author ran
	isLock     bool
	isPackage  bool // it makes its folder a package
	read       parser
}

// formats is in the order in which their signs are tried.
var formats []format

// The readers consult the table, so it cannot be the variable's initial value.
func init() {
	formats = []format{{
		usual: []string{"uv.lock"}, rank: 1, isLock: true, read: (*reader).uvLock,
		sign: pattern(`\A(\s*#.*)*\s*version *= *\d+\s+(revision|requires-python)`),
	}, {
		usual: []string{"poetry.lock"}, rank: 3, isLock: true, read: (*reader).poetryLock,
		sign: pattern(`(?m)^\s*python-versions *=`),
	}, {
		usual: []string{"pylock.toml"}, other: []string{"pylock.*.toml"}, rank: 2, isLock: true, read: (*reader).pylock,
		sign: pattern(`(?m)^\s*(\[\[packages\]\]|created-by *=)`),
	}, {
		usual: []string{"pipfile"}, onlyByName: true, rank: 8, read: (*reader).pipfile,
		sign: pattern(`(?m)^\s*\[(dev-)?packages\]`),
	}, {
		usual: []string{"pipfile.lock"}, rank: 4, isLock: true, read: (*reader).pipfileLock,
		sign: pattern(`"pipfile-spec"`),
	}, {
		usual: []string{"setup.cfg"}, given: ".cfg", rank: 9, isPackage: true, read: (*reader).setupCfg,
		sign: pattern(`(?m)^\[options\]`),
	}, {
		usual: []string{"pyproject.toml"}, given: ".toml", rank: 7, isPackage: true, read: (*reader).pyproject,
		sign: pattern(`(?m)^[ \t]*\[+ *(project|build-system|dependency-groups|tool\.\w+)[\]. ]`),
	}, {
		usual: []string{"environment.yml", "environment.yaml"}, other: []string{"*.yml", "*.yaml"}, rank: 5, read: (*reader).environment,
		sign: pattern(`(?mi)^[ \t{]*["']?(dependencies|channels)["']? *:`),
	}, {
		usual: []string{"setup.py"}, onlyByName: true, rank: 10, isPackage: true, read: (*reader).setupPy,
	}, {
		usual: []string{"requirements.txt"}, other: []string{"*.txt", "*.in", "*.pip", "*.lock"}, rank: 6, read: (*reader).requirements,
	}}
}

// naming is what a file's name says of its format.
type naming struct {
	format  // with no reader and the last rank, if the name says nothing
	isUsual bool
	pattern int // which of the format's other names it has
}

func namingOf(path string) naming {
	name := strings.ToLower(filepath.Base(path))
	for _, f := range formats {
		if slices.Contains(f.usual, name) {
			return naming{format: f, isUsual: true}
		}
	}
	for _, f := range formats {
		for i, other := range f.other {
			if matches, _ := filepath.Match(other, name); matches {
				return naming{format: f, pattern: i}
			}
		}
	}
	return naming{format: format{rank: math.MaxInt}}
}

var scriptSign = pattern(`\A#!.*\b(python|uv run)|(?m)^(# /// script$|import \w+(\.\w+)*( as \w+)?$|from [\w.]+ import )`)

// parserOf gives nil for a script or a notebook.
func parserOf(file source) parser {
	if isCode(file.path) || pycode.LooksLikeNotebook(file.text) {
		return nil
	}
	named := namingOf(file.path)
	if named.onlyByName {
		return named.read
	}
	for _, f := range formats {
		if f.sign != nil && f.sign().MatchString(file.start()) {
			return f.read
		}
	}
	if named.sign != nil && !named.isLock { // people leave out or misspell a heading, and tools do not
		return named.read
	}
	for _, f := range formats {
		if f.given != "" && f.given == plainfile.Extension(file.path) {
			return f.read
		}
	}
	if !listName().MatchString(filepath.Base(file.path)) && scriptSign().MatchString(file.start()) {
		return nil
	}
	return (*reader).requirements
}

// start gives as much of a file as is searched for signs of its format.
func (s source) start() string { return s.text[:min(len(s.text), 32<<10)] }

func isNotebook(path string) bool { return plainfile.Extension(path) == ".ipynb" }

func isPython(path string) bool {
	return slices.Contains([]string{".py", ".pyw", ".ipy", ".ipynb"}, plainfile.Extension(path))
}

func isCode(path string) bool { return isPython(path) && !isPackageFile(path) }

func isPackageFile(path string) bool { return namingOf(path).isPackage }

func isLock(path string) bool { return namingOf(path).isLock || plainfile.Extension(path) == ".lock" }

func isListExtension(path string) bool {
	return slices.Contains([]string{".txt", ".in", ".pip"}, plainfile.Extension(path))
}

// parse reads a file, unless that was done.
func (r *reader) parse(file source, parse parser) {
	path := resolved(file.path)
	key := path
	if r.constrains {
		key += "\x00constraints"
	}
	if r.seen[key] {
		return
	}
	r.seen[key] = true
	r.remember(file.path)
	r.including = append(r.including, path)
	parse(r, file)
	r.including = r.including[:len(r.including)-1]
}

// remember has a later change of the file noticed.
func (r *reader) remember(path string) {
	if !slices.Contains(r.Read, path) {
		r.Read = append(r.Read, path)
	}
}
