package project

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// parser adds a file's lines to the project.
type parser func(*reader, source)

func isNotebook(path string) bool { return extension(path) == ".ipynb" }

func isPython(path string) bool {
	return slices.Contains([]string{".py", ".pyw", ".ipy", ".ipynb"}, extension(path))
}

func isCode(path string) bool { return isPython(path) && !isPackageFile(path) }

// isPackageFile reports whether a file is one that makes its folder a package.
func isPackageFile(path string) bool {
	return slices.Contains([]string{"pyproject.toml", "setup.py", "setup.cfg"}, strings.ToLower(filepath.Base(path)))
}

func isListExtension(path string) bool {
	return slices.Contains([]string{".txt", ".in", ".pip"}, extension(path))
}

// signs tell formats by their content, since people rename files and browsers add .txt.
// The first that matches holds.
func signs() []sign {
	return []sign{
		{uvLockSign, (*reader).uvLock},
		{poetryLockSign, (*reader).poetryLock},
		{pylockSign, (*reader).pylock},
		{pipfileSign, (*reader).checkedPipfile},
		{pipfileLockSign, (*reader).pipfileLock},
		{setupCfgSign, (*reader).setupCfg},
		{pyprojectSign, (*reader).pyproject},
		{environmentSign, (*reader).environment},
	}
}

// start gives as much of a file as is searched for signs of its format.
func (s source) start() string { return s.text[:min(len(s.text), 32<<10)] }

type sign struct {
	pattern func() *regexp.Regexp
	parse   parser
}

var (
	uvLockSign      = pattern(`\A(\s*#.*)*\s*version *= *\d+\s+(revision|requires-python)`)
	poetryLockSign  = pattern(`(?m)^\s*python-versions *=`)
	pylockSign      = pattern(`(?m)^\s*(\[\[packages\]\]|created-by *=)`)
	pipfileSign     = pattern(`(?m)^\s*\[(dev-)?packages\]`)
	pipfileLockSign = pattern(`"pipfile-spec"`)
	setupCfgSign    = pattern(`(?m)^\[options\]`)
	pyprojectSign   = pattern(`(?m)^[ \t]*\[+ *(project|build-system|dependency-groups|tool\.\w+)[\]. ]`)
	environmentSign = pattern(`(?mi)^[ \t{]*["']?(dependencies|channels)["']? *:`)
	notebookSign    = pattern(`^\s*\{\s*"(cells|metadata|nbformat)"\s*:`)
	scriptSign      = pattern(`\A#!.*\b(python|uv run)|(?m)^(# /// script$|import \w+(\.\w+)*( as \w+)?$|from [\w.]+ import )`)
)

// parserOf gives nil for a script or a notebook.
func parserOf(file source) parser {
	if isCode(file.path) || notebookSign().MatchString(file.text) {
		return nil
	}
	if strings.EqualFold(filepath.Base(file.path), "setup.py") {
		return (*reader).setupPy
	}
	if strings.EqualFold(filepath.Base(file.path), "Pipfile") {
		return (*reader).checkedPipfile
	}
	for _, sign := range signs() {
		if sign.pattern().MatchString(file.start()) {
			return sign.parse
		}
	}
	switch extension(file.path) {
	case ".cfg":
		return (*reader).setupCfg
	case ".toml":
		return (*reader).pyproject
	case ".yml", ".yaml":
		return (*reader).environment
	}
	if !listName().MatchString(filepath.Base(file.path)) && scriptSign().MatchString(file.start()) {
		return nil
	}
	return (*reader).requirements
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
