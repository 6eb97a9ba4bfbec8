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
	special  *special           // the case that words it, or nil
	subjects []logfacts.Subject // none for a sign of phrases
	late     bool               // it is part of the log's last failure
	calm     bool               // only a warning or a caught error shows it
}

// scope is what a sign is tested against.
type scope struct {
	has  func(phrase string) bool
	fact func(name string) string
}

func (r *reading) wholeLog() scope {
	return scope{r.all.Has, func(name string) string { return r.Facts[name] }}
}

// about keeps to a subject's own part of the log, where it has one.
func (r *reading) about(subject logfacts.Subject) scope {
	text := r.all
	if subject.Own != "" {
		text = r.phrases.In(subject.Own)
	}
	return scope{text.Has, func(name string) string {
		if name == subject.Kind {
			return cmp.Or(subject.Facts[name], "yes")
		}
		return cmp.Or(subject.Facts[name], r.Facts[name])
	}}
}

func (in scope) holds(s sign) bool { return s.holds(in.has, in.fact) }

// caseOf gives the first of a rule's cases that holds, or nil.
func (in scope) caseOf(rule *rule) *special {
	for _, special := range rule.Cases {
		if slices.ContainsFunc(special.Signs, in.holds) {
			return special
		}
	}
	return nil
}

// matches gives the rules that fit, by precedence. Subjects share a match only if they share its case too.
func (r *reading) matches() (all []match) {
	for _, subject := range r.Subjects {
		m, found := r.bySubject(subject)
		if !found {
			continue
		}
		at := slices.IndexFunc(all, func(other match) bool { return other.rule == m.rule && other.special == m.special })
		if at < 0 {
			all = append(all, m)
			continue
		}
		all[at].subjects, all[at].late = append(all[at].subjects, subject), all[at].late || m.late
	}
	for _, rule := range r.rules {
		if slices.ContainsFunc(all, func(m match) bool { return m.rule == rule }) {
			continue
		}
		m := r.byPhrases(rule)
		if m.sign != "" {
			m.special = r.wholeLog().caseOf(rule)
			all = append(all, m)
		}
	}
	slices.SortStableFunc(all, precedence)
	return all
}

// bySubject gives a subject to the one rule that takes precedence.
func (r *reading) bySubject(subject logfacts.Subject) (best match, found bool) {
	in := r.about(subject)
	var fitting []match
	for _, rule := range r.rules {
		for _, s := range rule.Signs {
			if s.subject() == subject.Kind && in.holds(s) {
				fitting = append(fitting, match{rule: rule, sign: s, subjects: []logfacts.Subject{subject}, late: subject.Late})
			}
		}
	}
	if fitting == nil {
		return match{}, false
	}
	best = slices.MinFunc(fitting, precedence)
	best.special = in.caseOf(best.rule)
	return best, true
}

// byPhrases prefers a sign that shows in the failure itself.
func (r *reading) byPhrases(rule *rule) match {
	m, in := match{rule: rule}, r.wholeLog()
	for _, s := range rule.Signs {
		if s.subject() != "" || !in.holds(s) {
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
			// A retry that was warned of is not why the program raised something else later.
			gotPast := rule.Rank == root && r.Exception != nil && r.Facts["offenders"] == ""
			return match{rule: rule, sign: s, late: always && !gotPast || r.last.Has(s.lead())}
		}
		m.sign, m.calm = s, true
	}
	return m
}

// causes leaves out what is only a symptom, and puts the last failure first.
func (r *reading) causes(matches []match) []match {
	matches = slices.DeleteFunc(slices.Clone(matches), func(m match) bool { return m.Rank == hint || m.calm })
	troubled := r.Exception != nil || len(r.Subjects) > 0 || slices.ContainsFunc(trouble, r.failing.Has)
	var late, early []match
	for _, m := range matches {
		hidden := m.Rank >= notice && troubled || slices.ContainsFunc(matches, func(other match) bool { return other.hides(m) })
		repeats := slices.ContainsFunc(late, m.repeats) || !m.late && slices.ContainsFunc(early, m.repeats)
		switch {
		case hidden || repeats:
		case m.late:
			late = append(late, m)
		default:
			early = append(early, m)
		}
	}
	return append(late, early...)
}

// repeats reports whether a match would give the id of another again, for no other package.
func (m match) repeats(other match) bool {
	ofAnotherPackage := m.sign.subject() == logfacts.Install || m.rule == other.rule && m.late
	return m.ID == other.ID && !ofAnotherPackage
}
