package explain

import (
	"slices"
	"strings"

	"metalready/probes/explain/logfacts"
	"metalready/probes/known"
	"metalready/probes/pep508"
)

// sign is terms joined by " && ". A term is a phrase, or starts with @ and tests a fact.
type sign string

func (s sign) terms() []string { return strings.Split(string(s), " && ") }

// lead is the term that has to be part of the failure. The others are its setting.
func (s sign) lead() string {
	lead, _, _ := strings.Cut(string(s), " && ")
	return lead
}

// subject gives the kind of subject that the sign judges, or "" if it judges the whole log.
func (s sign) subject() string {
	if kind, isFact := strings.CutPrefix(s.lead(), "@"); isFact && slices.Contains(logfacts.Kinds, kind) {
		return kind
	}
	return ""
}

func (s sign) phrases() (phrases []string) {
	for _, term := range s.terms() {
		if term = strings.TrimPrefix(term, "!"); term[0] != '@' {
			phrases = append(phrases, term)
		}
	}
	return phrases
}

// holds reports whether every term is as it asks.
func (s sign) holds(has func(phrase string) bool, fact func(name string) string) bool {
	return !slices.ContainsFunc(s.terms(), func(term string) bool {
		term, negated := strings.CutPrefix(term, "!")
		if test, isFact := strings.CutPrefix(term, "@"); isFact {
			return passes(test, fact) == negated
		}
		return has(term) == negated
	})
}

// splitTest cuts name=a,b* or name>=3.12 after the name.
func splitTest(test string) (name, condition string) {
	if at := strings.IndexAny(test, "=<>"); at >= 0 {
		return test[:at], test[at:]
	}
	return test, ""
}

func passes(test string, fact func(name string) string) bool {
	name, condition := splitTest(test)
	switch value := fact(name); {
	case value == "" || condition == "":
		return value != ""
	case condition[0] == '=':
		return known.Names(strings.Split(condition[1:], ",")).Has(value)
	default:
		return pep508.Meets(value, condition)
	}
}
