package explain

import (
	"bytes"
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"metalready/probes/base/lists"
	"metalready/probes/explain/logfacts"
	"metalready/probes/model/report"
)

// placeholder is {name|what to say if the log does not show it}. A cure has no such words,
// and is dropped.
var placeholder = regexp.MustCompile(`\{([\w-]+)(?:\|([^}]*))?\}`)

func (r *reading) finding(m match) report.Finding {
	words, particulars := m.words(), r.particulars(m)
	values := func(name string) (all []string) {
		for _, subject := range m.subjects {
			if value := subject.Facts[name]; value != "" && !slices.Contains(all, value) {
				all = append(all, value)
			}
		}
		if value := cmp.Or(particulars[name], r.Facts[name]); all == nil && value != "" {
			return []string{value}
		}
		return all
	}
	fill := func(text string) string {
		return placeholder.ReplaceAllStringFunc(text, func(place string) string {
			parts := placeholder.FindStringSubmatch(place)
			return cmp.Or(list(values(parts[1])), parts[2])
		})
	}
	severity := map[report.Kind]report.Verdict{report.Harmless: report.Pass, report.Limitation: report.Warn}[m.Kind]
	finding := report.Finding{
		ID: m.ID, Kind: m.Kind, Severity: cmp.Or(severity, report.Fail), Certainty: cmp.Or(words.Certainty, report.Sure), Source: m.Source,
		Title: fill(words.Title), Cause: fill(words.Cause), Fix: fill(words.Fix), Evidence: r.evidence(m, particulars),
	}
	if finding.Certainty == report.Likely {
		finding.Maybe = lists.Map(words.Maybe, fill)
	}
	if !m.late && !m.calm {
		finding.Certainty, finding.Cause = report.Likely, finding.Cause+" Another error follows this one in the log, so the program may have got past it."
	}
	if m.sign.subject() == logfacts.Install && len(m.subjects) > 1 {
		finding.Details = values("requirement")
		finding.Evidence += "; all that this goes for: " + strings.Join(finding.Details, ", ")
	}
	finding.Cures = cures(words.Cures, values)
	return finding
}

// list joins names, or sentences.
func list(values []string) string {
	if len(values) > 0 && strings.HasSuffix(values[0], ".") {
		return strings.Join(values, " Also ")
	}
	return report.Few(values)
}

// words gives the rule's wording, with that of its case laid over it.
func (m match) words() wording {
	if m.special == nil {
		return m.wording
	}
	over := m.special.wording
	over.Title, over.Cause, over.Fix = cmp.Or(over.Title, m.Title), cmp.Or(over.Cause, m.Cause), cmp.Or(over.Fix, m.Fix)
	over.Certainty = cmp.Or(over.Certainty, m.Certainty)
	if over.Maybe == nil {
		over.Maybe = m.Maybe
	}
	if over.Cures == nil {
		over.Cures = m.Cures
	}
	return over
}

// particulars reads names and versions from around a sign's first phrase.
func (r *reading) particulars(m match) map[string]string {
	text := r.failing
	if m.subjects == nil && !text.Has(m.sign.lead()) {
		text = r.all
	}
	after, both := text.Around(m.sign.lead())
	found := map[string]string{}
	for name, pattern := range m.patterns {
		groups := pattern.FindSubmatch(after)
		if groups == nil {
			groups = pattern.FindSubmatch(both)
		}
		if groups != nil {
			value := bytes.Join(groups[1:], nil) // of alternatives, one group is set
			found[name] = string(value[:min(len(value), 200)])
		}
	}
	return found
}

func (r *reading) evidence(m match, particulars map[string]string) string {
	evidence := `the log says "` + m.sign.lead() + `"`
	if len(m.subjects) > 0 {
		evidence = `the log says "` + m.subjects[0].Said + `"`
		if facts := m.subjects[0].Facts; facts["installed"] != "" {
			evidence += "; " + r.Facts["env"] + " has " + facts["package"] + " " + facts["installed"]
		}
	} else if m.sign.lead() == "@only-warnings" {
		evidence = "the log has warnings, and no error that stopped the program"
	} else if strings.HasPrefix(m.sign.lead(), "@loss") {
		evidence = "the log has no error, and its last training loss is " + r.Facts["latest-loss"]
	}
	for _, name := range slices.Sorted(maps.Keys(particulars)) {
		evidence += "; " + name + ": " + particulars[name]
	}
	return evidence
}

// cures turns lines such as "add {package}" into actions, which have no label or command yet.
func cures(lines []string, values func(name string) []string) (actions []report.Action) {
	for _, line := range lines {
		words := strings.Fields(line)
		action, complete := report.Action{ID: words[0]}, true
		for _, word := range words[1:] {
			filled := []string{word}
			if parts := placeholder.FindStringSubmatch(word); parts != nil {
				filled = values(parts[1])
			}
			switch complete = complete && len(filled) > 0; {
			case word == "--conda":
				action.Conda = true
			case action.ID == report.ActionSetup:
				action.Stack = strings.Join(filled, "")
			default:
				action.Packages = append(action.Packages, filled...)
			}
		}
		if complete {
			actions = append(actions, action)
		}
	}
	return actions
}
