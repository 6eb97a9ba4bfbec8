package explain

import (
	"fmt"
	"io/fs"
	"regexp"
	"sync"

	"metalready/assets"
	"metalready/probes/explain/logtext"
	"metalready/probes/model/report"
)

// rule is one entry of assets/failures. docs/contributing/explain-rules.md describes the format.
type rule struct {
	ID          string
	Kind        report.Kind
	Rank        rank
	Source      string
	Signs       []sign
	Warning     bool // it counts even inside a warning
	Particulars map[string]string
	Cases       []*special `toml:"case"`
	Example     example
	wording

	patterns map[string]*regexp.Regexp
}

// wording is what a finding says and offers.
type wording struct {
	Title, Cause, Fix string
	Certainty         report.Certainty
	Maybe, Cures      []string
}

// special words a rule otherwise, where one of its signs holds.
type special struct {
	Signs   []sign
	Example example
	wording
}

// example is a log that the tests must see lead to its rule or case. A first line such as
// "Given: is-env python=3.12" holds the facts that only the machine or the environment can give.
type example string

// catalogue holds the rules, and an index of every phrase in their signs.
type catalogue struct {
	rules            []*rule
	phrases, trouble logtext.Phrases
}

// trouble are the phrases by which a log shows a failure, known or not.
var trouble = []string{
	"Traceback (most recent", "Error:", "Exception:", "Fatal Python", "failed assertion", "Check failed", "Killed", "Failed to build",
	"Segmentation fault", "Bus error", "Abort trap",
}

var loadCatalogue = sync.OnceValues(func() (*catalogue, error) {
	paths, err := fs.Glob(assets.Files, "failures/*.toml")
	if err != nil {
		return nil, err
	}
	c := &catalogue{}
	for _, path := range paths {
		var file struct{ Failure []*rule }
		if err := assets.DecodeTOML(path, &file); err != nil {
			return nil, err
		}
		c.rules = append(c.rules, file.Failure...)
	}
	for _, phrase := range trouble {
		c.phrases.Add(phrase)
		c.trouble.Add(phrase)
	}
	for _, r := range c.rules {
		if err := c.index(r); err != nil {
			return nil, fmt.Errorf("%s: %w", r.ID, err)
		}
	}
	return c, nil
})

func (c *catalogue) index(r *rule) (err error) {
	for _, s := range r.allSigns() {
		for _, phrase := range s.phrases() {
			c.phrases.Add(phrase)
		}
	}
	r.patterns = map[string]*regexp.Regexp{}
	for name, pattern := range r.Particulars {
		if r.patterns[name], err = regexp.Compile(pattern); err != nil {
			return err
		}
	}
	return nil
}

func (r *rule) allSigns() (all []sign) {
	for _, special := range r.Cases {
		all = append(all, special.Signs...)
	}
	return append(all, r.Signs...)
}
