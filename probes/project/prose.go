package project

import (
	"slices"
	"strings"

	"metalready/probes/known"
	"metalready/probes/pep508"
	"metalready/probes/requirement"
)

// listLine is a line of a list, with its continuations and without its comment.
type listLine struct {
	text        string
	first, last int // its numbers in the file
}

var (
	heading = pattern(`(?i)^[*_\[]*((python|pip|conda|project|required|optional|core|main|other|dev|development) )?` +
		`(requirements?(\.txt)?|dependenc(y|ies)|deps|packages?|librar(y|ies)|modules|prerequisites|install(ation)?|setup|usage|` +
		`readme|title|name|notes?|todo|contents|introduction|overview|description|license|environment|required|optional|` +
		`core|base|main|general|common|misc|others?|extras?|dev|development|tests?|testing|docs|documentation|tools|utilities|none)` +
		`[*_\]:]*$`)
	underline = pattern(`^(={3,}|-{3,}|~{3,}|\*{3,}|_{3,})$`)
	// loneWord may end in brackets after a space, as in "See [docs]".
	loneWord    = pattern(`^\w[\w.-]*( +\[.*\])?$`)
	capitalised = pattern(`^[A-Z]`)
	topic       = pattern(`^[A-Z][a-z]+(ing|tions?|ments?|ities)$`)
	phrase      = pattern(`^\pL[\pL'’,]* +\pL[\pL'’]*($|[ ,.:!?])`)
	unfinished  = pattern(`^(\S+ +){3,}\pL+$`)
	// neverPackage is a number, a date or a file's name.
	neverPackage = pattern(`(?i)^(v?\d[\d._-]*|[\w.-]+\.(txt|md|rst|yml|toml|csv|ipynb))$`)
	// systemNeed is what a README asks of the machine.
	systemNeed = pattern(`(?i)^(cuda|cudnn|gcc|ubuntu|linux|macos|windows|ram|vram|memory|gpu|cpu|version)\s*([<>=~]|$)`)
)

const mayBeProse = "This looks like a heading or a part of a sentence. If it is a package, give it a version, such as >=0."

// prose tells the words of a list's author from its packages, since an index has a package for almost any word.
type prose struct {
	lines      []listLine
	top        int  // the number of the first line that is not blank
	phrases    int  // lines of several words
	inConflict bool // git's ======= underlines nothing
}

func proseIn(text string) prose {
	lines := listLines(text)
	leadingSpace := strings.TrimSuffix(text, strings.TrimLeft(text, " \t\n"))
	p := prose{lines: lines, top: 1 + strings.Count(leadingSpace, "\n")}
	for _, line := range lines {
		p.inConflict = p.inConflict || strings.HasPrefix(line.text, "<<<<<<<")
		if isPhrase(line.text) {
			p.phrases++
		}
	}
	return p
}

func isPhrase(text string) bool {
	return phrase().MatchString(text) && !requirement.IsCommand(text)
}

func isWellKnown(name string) bool { return known.IsWellKnown(pep508.Normalize(name)) }

// isHeading reports whether a line is surely a heading, or the rule under one.
func (p prose) isHeading(i int) bool {
	text := p.lines[i].text
	if underline().MatchString(text) {
		return i > 0 && p.isUnderlined(i-1) && p.isHeading(i-1)
	}
	isWords := loneWord().MatchString(text) && capitalised().MatchString(text) || isPhrase(text)
	return (heading().MatchString(text) || isWords && p.isUnderlined(i)) && !isWellKnown(text)
}

func (p prose) isUnderlined(i int) bool {
	return !p.inConflict && p.touchesNext(i) && underline().MatchString(p.lines[i+1].text)
}

func (p prose) touchesNext(i int) bool {
	return i >= 0 && i+1 < len(p.lines) && p.lines[i+1].first == p.lines[i].last+1
}

// doubt says why a line that pip would take is not taken, or gives "".
func (p prose) doubt(i int) string {
	text := p.lines[i].text
	switch {
	case neverPackage().MatchString(text):
		return "This is a number or a file's name, not a package."
	case systemNeed().MatchString(text) && !isWellKnown(leadingName().FindString(text)):
		return "This says what the machine needs, and is not a package."
	case !loneWord().MatchString(text) || requirement.IsArchive(text) || isWellKnown(strings.Fields(text)[0]):
		return ""
	case p.standsInProse(i), p.isUnderlined(i), capitalised().MatchString(text) && p.standsAsTitle(i):
		return mayBeProse
	}
	return ""
}

func (p prose) standsInProse(i int) bool {
	if p.phrases > 1 && p.phrases*2 >= len(p.lines) {
		return true
	}
	return p.touchesNext(i-1) && isPhrase(p.lines[i-1].text) && unfinished().MatchString(p.lines[i-1].text)
}

func (p prose) standsAsTitle(i int) bool {
	text := p.lines[i].text
	if p.phrases > 1 || topic().MatchString(text) || strings.Contains(text, " [") {
		return true
	}
	if p.lines[i].first != p.top || len(p.lines) == 1 {
		return false
	}
	isOnlyOneWithoutVersion := len(p.lines) > 2 &&
		!slices.ContainsFunc(p.lines[1:], func(l listLine) bool { return loneWord().MatchString(l.text) })
	return !p.touchesNext(i) || isOnlyOneWithoutVersion
}

// severalPackages takes a line of several packages, as some projects' own installers do. Each
// needs a version or a well-known name, and the last a version, or a sentence would pass.
func severalPackages(text, where, dir string) []Line {
	var lines []Line
	for word := range strings.FieldsSeq(text) {
		lines = append(lines, parsePip(word, where, dir))
	}
	isWord := func(l Line) bool {
		return l.Kind != Pip || startsWithDigit(l.Name) || l.Specifier == "" && !isWellKnown(l.Name)
	}
	if len(lines) < 2 || lines[len(lines)-1].Specifier == "" || slices.ContainsFunc(lines, isWord) {
		return nil
	}
	return lines
}
