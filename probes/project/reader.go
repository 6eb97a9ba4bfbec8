package project

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"metalready/probes/base/address"
	"metalready/probes/base/lazy"
	"metalready/probes/plaintext"
	"metalready/probes/pycode"
	"metalready/probes/requirement"
)

// reader gathers one project.
type reader struct {
	Project
	named       []string        // the files that the user gave, with links resolved
	scripts     []string        // those of Files that are code
	anywhere    bool            // includes may leave the folder
	running     bool            // the scripts are about to be run, so none is passed over as a test
	including   []string        // the files that are being read, outermost first
	seen        map[string]bool // files that were read as lists of packages
	includes    int             // how many were followed
	constrains  bool            // inside a -c file
	ownName     bool            // Name is the project's own
	outdated    bool            // a lock lacks what the file beside it asks for
	isMalformed bool            // a file is not valid in its language
	hasCode     bool
	broken      int             // scripts that could not be read
	asked       map[string]bool // what scripts have asked for
	askedAtTop  map[string]bool // the packages that scripts at the top have asked for
	lastRun     *pycode.Script  // the first notebook that says which Python ran it
	gaps        []string        // sentences on the parts of the folder that were not looked at
	linksOut    []string        // links that lead out of the project
}

func newReader(folder string) *reader {
	return &reader{Project: Project{Folder: folder, Name: filepath.Base(folder)}, seen: map[string]bool{}, asked: map[string]bool{}, askedAtTop: map[string]bool{}}
}

func (l Line) isUnreadable() bool { return l.Kind == Unreadable }

func (r *reader) hasPackages() bool { return slices.ContainsFunc(r.Lines, Line.isPackage) }

func (l Line) isPackage() bool { return l.Kind == Pip || l.Kind == Conda || l.Kind == Direct }

func (r *reader) add(line Line) {
	if r.isFull() {
		return
	}
	if line.Problem != "" && strings.ContainsRune(line.Text, utf8.RuneError) {
		line.Problem = "It has a character that is not in UTF-8. Save the file as UTF-8."
	}
	if line.Problem != "" { // whatever was made of it afterwards
		line = Line{Kind: Unreadable, Text: line.Text, Where: line.Where, Problem: line.Problem}
	}
	if r.constrains && line.isPackage() {
		line.Kind = Constraint
	}
	if line.Name == "python" && (line.Kind == Conda || line.Kind == Pip) {
		r.needPython(line.Specifier)
	}
	line.Text, line.Problem = plaintext.Excerpt(line.Text), address.Public(plaintext.OneLine(line.Problem))
	line.Place, line.Marker = plaintext.OneLine(line.Place), plaintext.OneLine(line.Marker)
	if line.Kind == Direct {
		line.Obstacle = requirement.Obstacle(line.Place, line.Editable)
	}
	r.Lines = append(r.Lines, line)
}

// isFull is asked before a further line is read.
func (r *reader) isFull() bool {
	if len(r.Lines) < MaxLines {
		return false
	}
	r.unread("Only the first %d entries were read.", MaxLines)
	return true
}

// isTooLong names a line that is.
func (r *reader) isTooLong(text, where string) bool {
	if len(text) > MaxLineBytes {
		r.unreadable("", where, fmt.Sprintf("This line is longer than %d KB, the most that is read.", MaxLineBytes>>10))
	}
	return len(text) > MaxLineBytes
}

func (r *reader) unreadable(text, where, problem string) {
	r.add(Line{Kind: Unreadable, Text: text, Where: where, Problem: problem})
}

func (r *reader) note(format string, args ...any) {
	if note := plaintext.OneLine(fmt.Sprintf(format, args...)); !slices.Contains(r.Notes, note) {
		r.Notes = append(r.Notes, note)
	}
}

// needPython narrows the versions of Python that the project asks for.
func (r *reader) needPython(specifier string) {
	if series := seriesOf(strings.TrimPrefix(specifier, "==")); series == specifier+".*" {
		specifier = series // to those who write it, Python ==3.11 is any 3.11
	}
	if specifier != "" && !strings.Contains(","+r.Python+",", ","+specifier+",") {
		r.Python = strings.TrimPrefix(r.Python+","+specifier, ",")
	}
}

var projectName = pattern(`^[\pL\pN][\pL\pN_. -]*$`)

func (r *reader) setName(name string) {
	if !r.ownName && len(name) <= 100 && projectName().MatchString(name) {
		r.Name, r.ownName = name, true
	}
}

var pattern = lazy.Regexp
