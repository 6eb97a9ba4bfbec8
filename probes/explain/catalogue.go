package explain

import (
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"sync"

	"metalready/assets"
	"metalready/probes/model/report"
)

// failure is one entry of assets/failures. docs/explain.md describes the format.
type failure struct {
	ID                        string
	Kind                      report.Kind
	Title, Cause, Fix, Source string
	Signs                     []string
	Hides                     []string // failures that are only its symptoms
	// Vague ranks messages that only say that something went wrong. A less vague one hides them.
	Vague int
	// Group joins the causes of one message. The first that fits is named, and those marked
	// Also are listed, unless a fact about the machine has settled it.
	Group       string
	Also        bool
	Particulars map[string]string
	Cases       []struct{ Sign, Cause, Fix string } `toml:"case"`

	patterns map[string]*regexp.Regexp
}

// catalogue holds the failures, and an index of every phrase in their signs.
type catalogue struct {
	failures []*failure
	phrases  []phrase
	byStart  [1 << 16][]uint16 // a phrase's first two bytes give its candidates
}

// phrase is a piece of a message. What follows a gap must come soon after the start.
type phrase struct {
	text  string
	start []byte
	after [][]byte
}

// trouble are the phrases by which a log shows a failure, known or not.
var trouble = []string{"Traceback (most recent", "Error:", "Exception:", "Fatal Python", "failed assertion", "Check failed", "Killed"}

var loadCatalogue = sync.OnceValues(func() (*catalogue, error) {
	paths, err := fs.Glob(assets.Files, "failures/*.toml")
	if err != nil {
		return nil, err
	}
	c := &catalogue{}
	for _, path := range paths {
		var file struct{ Failure []*failure }
		if err := assets.DecodeTOML(path, &file); err != nil {
			return nil, err
		}
		c.failures = append(c.failures, file.Failure...)
	}
	signs := slices.Clone(trouble)
	for _, f := range c.failures {
		signs, f.patterns = append(signs, f.Signs...), map[string]*regexp.Regexp{}
		for _, special := range f.Cases {
			signs = append(signs, special.Sign)
		}
		for name, pattern := range f.Particulars {
			if f.patterns[name], err = regexp.Compile(pattern); err != nil {
				return nil, fmt.Errorf("%s: %w", f.ID, err)
			}
		}
	}
	for _, sign := range signs {
		for _, term := range terms(sign) {
			c.index(strings.TrimPrefix(term, "!"))
		}
	}
	return c, nil
})

func terms(sign string) []string { return strings.Split(sign, " && ") }

func (c *catalogue) index(text string) {
	if strings.HasPrefix(text, "@is-") || slices.ContainsFunc(c.phrases, func(p phrase) bool { return p.text == text }) {
		return
	}
	p := phrase{text: text}
	for i, part := range strings.Split(text, " … ") {
		if folded := fold(nil, new(squasher).squash(nil, []byte(part))); i == 0 {
			p.start = folded
		} else {
			p.after = append(p.after, folded)
		}
	}
	key := uint16(p.start[0])<<8 | uint16(p.start[1])
	c.byStart[key], c.phrases = append(c.byStart[key], uint16(len(c.phrases))), append(c.phrases, p)
}

// holds reports whether every term of a sign is as it asks.
func holds(sign string, seen map[string]bool) bool {
	return !slices.ContainsFunc(terms(sign), func(term string) bool {
		text, negated := strings.CutPrefix(term, "!")
		return seen[text] == negated
	})
}
