// Package logfacts reads a log's plain text into facts. It judges nothing: rules do that.
package logfacts

import (
	"regexp"
	"slices"
	"strings"

	"metalready/probes/base/lazy"
	"metalready/probes/model/report"
)

// Facts holds values by name. One that is not known is absent.
type Facts map[string]string

// Set records a value, unless it is empty.
func (f Facts) Set(name, value string) {
	if value != "" {
		f[name] = value
	}
}

// Mark records that something is so, if it is.
func (f Facts) Mark(name string, holds bool) {
	if holds {
		f[name] = "yes"
	}
}

// Kinds of subject.
const (
	Install = "install" // a package that could not be installed
	Library = "library" // one that would not load
	Module  = "module"  // one that was not found
	Name    = "name"    // one that a module lacks, or a keyword that a function does
	Program = "program" // one that was not found
	Raised  = "raised"  // the last exception
	Crash   = "crash"   // the end of a process by a signal
)

// Kinds lists them.
var Kinds = []string{Install, Library, Module, Name, Program, Raised, Crash}

// Subject is one thing that a log complains of.
type Subject struct {
	Kind  string
	Facts Facts
	Said  string // the log's own words
	Own   string // the part of the log that is about it, where other parts are about others of its kind
	Late  bool   // it belongs to the log's last failure
	at    int
}

// Log is what a log says.
type Log struct {
	// Failing is the text without its warnings and caught errors, and Last its last failure.
	Failing, Last string
	Exception     *report.Exception // the last that nothing caught
	Facts         Facts             // of the whole log
	Subjects      []Subject
}

// mostSubjects bounds the work for a log of endless complaints.
const mostSubjects = 500

// Read parses a log.
func Read(text string) Log { return ReadEnded(text, UnknownEnd) }

// ReadEnded parses the log of a program whose end is known.
func ReadEnded(text string, end End) Log {
	log := Log{Failing: withoutCalmParts(withoutLauncher(text))}
	exception := lastException(log.Failing)
	lastStart := end.start(log.Failing, exception)
	log.Last = log.Failing[lastStart:]
	log.Exception, log.Facts = exception.forPeople(), origin(text, exception)
	exception.addRefusal(log.Facts)
	log.Facts.Mark("cut-off", exception.kind == "" && traceback().MatchString(log.Failing))
	log.Facts.Mark("only-warnings", endsCalmly(text, log.Failing))
	log.Facts.Set("split-path", splitPath(log.Failing))
	noteLoss(log.Facts, text)
	for _, parse := range []func(string) []Subject{installs, libraries, modules, names, programs, crashes} {
		for _, subject := range parse(log.Failing) {
			subject.Late = subject.Kind == Install || subject.at >= lastStart && end.mayComeOf(subject.Kind) && !isRemark(subject, log.Failing, exception)
			log.Subjects = append(log.Subjects, subject)
		}
	}
	if exception.kind != "" {
		raised := exception.subject()
		raised.Facts.Set("importing", beingImported(log.Failing[min(lastStart, exception.start):exception.start]))
		if end == ByExit && exception.start < lastStart || !end.mayComeOf(Raised) {
			raised.Late, log.Exception = false, nil // it was caught
		}
		log.Subjects = append(log.Subjects, raised)
	}
	log.Subjects = foldIntoBuild(log.Subjects, log.Failing)
	log.Facts.Mark("offenders", slices.ContainsFunc(log.Subjects, func(s Subject) bool { return s.Kind == Install }))
	return log
}

// expression is compiled when it is first used, since most commands read no log.
type expression func() *regexp.Regexp

// pattern makes an expression in which a space stands for any white space.
func pattern(text string) expression {
	return lazy.Regexp(strings.NewReplacer(" ?", `\s*`, " ", `\s+`).Replace(text))
}

// hit is one match of a pattern.
type hit struct {
	text   string
	groups []int
}

// hits gives a pattern's matches, up to mostSubjects of the latest.
func hits(p expression, text string) (all []hit) {
	found := p().FindAllStringSubmatchIndex(text, -1)
	for _, groups := range found[max(0, len(found)-mostSubjects):] {
		all = append(all, hit{text, groups})
	}
	return all
}

func (h hit) start() int { return h.groups[0] }
func (h hit) end() int   { return h.groups[1] }

func (h hit) group(n int) string {
	if h.groups[2*n] < 0 {
		return ""
	}
	return h.text[h.groups[2*n]:h.groups[2*n+1]]
}

// value gives the first group that is set, for a pattern of alternatives.
func (h hit) value() string {
	for n := 1; 2*n < len(h.groups); n++ {
		if value := h.group(n); value != "" {
			return value
		}
	}
	return ""
}

func (h hit) before(n int) string { return h.text[max(0, h.start()-n):h.start()] }
func (h hit) after(n int) string  { return h.text[h.end():min(len(h.text), h.end()+n)] }

func (h hit) subject(kind string, facts Facts) Subject {
	return Subject{Kind: kind, Facts: facts, Said: shorten(h.group(0), 200), at: h.start()}
}

// first gives the value of a pattern's first match, or "".
func first(p expression, text string) string {
	if groups := p().FindStringSubmatchIndex(text); groups != nil {
		return hit{text, groups}.value()
	}
	return ""
}

// last gives the value of a pattern's last match, or "".
func last(p expression, text string) string {
	if all := hits(p, text); len(all) > 0 {
		return all[len(all)-1].value()
	}
	return ""
}

// shorten puts text on one line, of at most that many characters.
func shorten(text string, most int) string {
	runes := []rune(strings.Join(strings.Fields(text), " "))
	if len(runes) > most {
		return string(runes[:most]) + "…"
	}
	return string(runes)
}

// distinct keeps one subject for each value of a fact. It has what all of them knew, the first
// winning, and stands where the last did.
func distinct(subjects []Subject, by string) (kept []Subject) {
	for _, subject := range subjects {
		at := slices.IndexFunc(kept, func(other Subject) bool { return other.Facts[by] == subject.Facts[by] })
		if at < 0 {
			kept = append(kept, subject)
			continue
		}
		kept[at].at = max(kept[at].at, subject.at)
		for name, value := range subject.Facts {
			if kept[at].Facts[name] == "" {
				kept[at].Facts[name] = value
			}
		}
	}
	return kept
}
