package bundle

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"metalready/assets"
)

const catalogueFile = "secrets.toml"

// catalogue is assets/secrets.toml, which explains its fields.
type catalogue struct {
	SurePrefixes   []string `toml:"sure_prefixes"`
	LikelyPrefixes []string `toml:"likely_prefixes"`
	Names          struct{ Password, Secret, Qualified, Vague, Innocent []string }
	Settings       struct{ Harmless []string }
	People         struct{ Generic, Technical []string }
	Rules          []rule `toml:"rule"`
}

var known = sync.OnceValue(func() *catalogue {
	var c catalogue
	if err := assets.DecodeTOML(catalogueFile, &c); err != nil {
		panic(err) // it is built in, and every test reads it
	}
	for i, r := range c.Rules {
		c.Rules[i].pattern = regexp.MustCompile(r.Find)
	}
	return &c
})

// rule finds something by its surroundings.
type rule struct {
	Needs               []string
	Whole               bool
	Find, Test, Becomes string

	pattern *regexp.Regexp
}

var valueTests = map[string]func(string) bool{
	"":       func(string) bool { return true },
	"value":  func(value string) bool { return !isStandIn(strings.Trim(value, `"'`)) },
	"login":  func(value string) bool { return !isStandIn(value) && !notLogin.MatchString(value) },
	"email":  func(value string) bool { return !notEmail.MatchString(value) },
	"mixed":  looksMixed,
	"random": looksRandom,
}

func (r rule) find(text string, found mark) {
	// Most lines hold nothing, and looking for a word is far quicker than a pattern.
	needed := func(text string) bool {
		lower := strings.ToLower(text)
		return slices.ContainsFunc(r.Needs, func(word string) bool { return strings.Contains(lower, word) })
	}
	parts := strings.Lines(text)
	if r.Whole {
		parts = slices.Values([]string{text})
	}
	at := 0
	for part := range parts {
		if needed(part) {
			r.findIn(strings.TrimSuffix(part, "\n"), at, found)
		}
		at += len(part)
	}
}

func (r rule) findIn(text string, at int, found mark) {
	for match := r.pattern.FindStringSubmatchIndex(text); match != nil; match = r.pattern.FindStringSubmatchIndex(text) {
		start, end := match[2], match[3]
		if valueTests[r.Test](text[start:end]) {
			found(at+start, at+end, r.Becomes)
		}
		// What followed the group may also be what precedes the next one.
		text, at = text[end:], at+end
	}
}
