package explain

import (
	"cmp"
	"slices"

	"metalready/probes/explain/logfacts"
	"metalready/probes/model/report"
)

// match is a rule that fits, with the sign by which it does.
type match struct {
	*rule
	sign     sign
	subjects []logfacts.Subject // none for a sign of phrases
	late     bool               // it is part of the log's last failure
	calm     bool               // only a warning or a caught error shows it
}

// holds tests a sign against the log, and against one subject if that is not nil.
func (r *reading) holds(s sign, subject *logfacts.Subject) bool {
	return s.holds(r.all.Has, func(name string) string {
		switch {
		case subject == nil:
			return r.Facts[name]
		case name == subject.Kind:
			return cmp.Or(subject.Facts[name], "yes")
		}
		return cmp.Or(subject.Facts[name], r.Facts[name])
	})
}

// matches gives the rules that fit, in the catalogue's order. Each subject goes to the first.
func (r *reading) matches() (all []match) {
	claimed := make([]bool, len(r.Subjects))
	for _, rule := range r.rules {
		m := match{rule: rule}
		for i, subject := range r.Subjects {
			at := slices.IndexFunc(rule.Signs, func(s sign) bool { return !claimed[i] && s.subject() == subject.Kind && r.holds(s, &subject) })
			if at >= 0 {
				claimed[i], m.sign, m.subjects, m.late = true, rule.Signs[at], append(m.subjects, subject), m.late || subject.Late
			}
		}
		if m.subjects == nil {
			m = r.byPhrases(rule)
		}
		if m.sign != "" {
			all = append(all, m)
		}
	}
	return all
}

// byPhrases prefers a sign that shows in the failure itself.
func (r *reading) byPhrases(rule *rule) match {
	m := match{rule: rule}
	for _, s := range rule.Signs {
		if s.subject() != "" || !r.holds(s, nil) {
			continue
		}
		always := rule.Warning || rule.Kind == report.Harmless || s.lead()[0] == '@'
		if r.end == logfacts.ByException || r.end == logfacts.ByExit {
			// Then a warning is no part of the end, and any of the rule's signs may be.
			if s.lead()[0] == '@' || r.last.Has(s.lead()) {
				return match{rule: rule, sign: s, late: true}
			}
			m.sign, m.calm = s, !always && !r.failing.Has(s.lead())
			continue
		}
		if always || r.failing.Has(s.lead()) {
			return match{rule: rule, sign: s, late: always || r.last.Has(s.lead())}
		}
		m.sign, m.calm = s, true
	}
	return m
}

// causes leaves out what is only a symptom, and puts the last failure first.
func (r *reading) causes(matches []match) (causes []match) {
	matches = slices.DeleteFunc(slices.Clone(matches), func(m match) bool { return m.Hint || m.calm })
	troubled := r.Exception != nil || len(r.Subjects) > 0 || slices.ContainsFunc(trouble, r.failing.Has)
	for _, m := range matches {
		hidden := m.Vague >= notice && troubled || slices.ContainsFunc(matches, func(other match) bool { return other.hides(m) })
		repeats := slices.ContainsFunc(causes, func(other match) bool { return other.ID == m.ID && m.sign.subject() != logfacts.Install })
		if !hidden && !repeats {
			causes = append(causes, m)
		}
	}
	early := map[bool]int{false: 1}
	slices.SortStableFunc(causes, func(a, b match) int { return early[a.late] - early[b.late] })
	return causes
}

func (m match) hides(other match) bool {
	if m.rule == other.rule {
		return false
	}
	// An earlier failure says nothing against a later one that has a name of its own.
	outranks := m.Vague < other.Vague && (m.late || !other.late || other.Vague >= inferred)
	return outranks || slices.Contains(m.Hides, other.ID) || slices.Contains(m.Hides, "@"+other.sign.subject())
}
