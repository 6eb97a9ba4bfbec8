// Package explain recognises known failures in a log, however it was pasted.
package explain

import (
	"cmp"
	"context"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"metalready/probes/machine"
	"metalready/probes/model/report"
	"metalready/probes/pep508"
)

// Context is what is known of where a log came from. Its zero value knows nothing.
type Context struct {
	Machine  machine.Machine
	Platform string // of the environment
	Python   string // its version
	OwnRun   bool   // the app itself ran it, in the right Python
}

func (c Context) facts() map[string]bool {
	on := c.Machine.Platform()
	isMacEnv := c.Platform == machine.AppleSiliconMac || c.Platform == machine.IntelMac
	return map[string]bool{
		"@is-own-run":       c.OwnRun,
		"@is-apple-silicon": on == machine.AppleSiliconMac,
		"@is-intel-mac":     on == machine.IntelMac,
		"@is-rosetta":       on == machine.AppleSiliconMac && c.Platform == machine.IntelMac,
		"@is-native":        isMacEnv && c.Platform == on,
		"@is-new-python":    isMacEnv && pep508.Meets(c.Python, ">=3.13"),
	}
}

// Answer is what a log shows.
type Answer struct {
	Findings []report.Finding // root cause first; harmless ones only if there is nothing else
	Vague    bool             // they say only that something crashed
	Empty    bool
}

// Read explains a log. It gives no finding rather than a guess.
func Read(ctx context.Context, log io.Reader, known Context) (Answer, error) {
	c, err := loadCatalogue()
	if err != nil {
		return Answer{}, err
	}
	s := &scan{catalogue: c, seen: known.facts(), done: make([]bool, len(c.phrases)), particulars: map[string]map[string]string{}, empty: true}
	if err := s.read(ctx, log); err != nil {
		return Answer{}, err
	}
	answer := Answer{Findings: []report.Finding{}, Empty: s.empty}
	for _, m := range s.causes() {
		answer.Findings, answer.Vague = append(answer.Findings, s.finding(m)), m.Vague > 0
	}
	return answer, nil
}

// match is a failure and the sign by which it was recognised.
type match struct {
	*failure
	sign string
}

// settled reports whether a fact about the machine, not only the message, picked it.
func (m match) settled() bool {
	return slices.ContainsFunc(terms(m.sign), func(term string) bool { return strings.HasPrefix(term, "@is-") })
}

func (s *scan) causes() []match {
	var all []match
	for _, f := range s.failures {
		if at := slices.IndexFunc(f.Signs, func(sign string) bool { return holds(sign, s.seen) }); at >= 0 {
			all = append(all, match{f, f.Signs[at]})
		}
	}
	troubled := slices.ContainsFunc(trouble, func(text string) bool { return s.seen[text] })
	var causes []match
	for i, m := range all {
		hidden := m.Kind == report.Harmless && troubled
		for j, other := range all {
			rival := m.Group != "" && other.Group == m.Group && (other.settled() && !m.settled() || other.settled() == m.settled() && j < i)
			hidden = hidden || rival || other.Vague < m.Vague || slices.Contains(other.Hides, m.ID)
		}
		if !hidden {
			causes = append(causes, m)
		}
	}
	return causes
}

// placeholder is {name|what to say if the log does not show it}.
var placeholder = regexp.MustCompile(`\{(\w+)\|([^}]*)\}`)

func (s *scan) finding(m match) report.Finding {
	cause, fix := m.Cause, m.Fix
	for _, special := range slices.Backward(m.Cases) { // so the first that holds wins
		if holds(special.Sign, s.seen) {
			cause, fix = cmp.Or(special.Cause, m.Cause), cmp.Or(special.Fix, m.Fix)
		}
	}
	particulars := s.particulars[m.ID]
	fill := func(text string) string {
		return placeholder.ReplaceAllStringFunc(text, func(place string) string {
			parts := placeholder.FindStringSubmatch(place)
			return cmp.Or(particulars[parts[1]], parts[2])
		})
	}
	evidence := `the log says "` + terms(m.sign)[0] + `"`
	for _, name := range slices.Sorted(maps.Keys(particulars)) {
		evidence += "; " + name + ": " + particulars[name]
	}
	severity := map[report.Kind]report.Verdict{report.Harmless: report.Pass, report.Limitation: report.Warn}[m.Kind]
	finding := report.Finding{
		ID: m.ID, Kind: m.Kind, Severity: cmp.Or(severity, report.Fail), Title: fill(m.Title), Cause: fill(cause), Evidence: evidence, Fix: fill(fix), Source: m.Source,
	}
	for _, other := range s.failures {
		if m.Also && !m.settled() && other.Also && other.Group == m.Group {
			finding.Maybe = append(finding.Maybe, other.ID+": "+fill(other.Title))
		}
	}
	return finding
}
