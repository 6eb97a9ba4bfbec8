package pep508

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Logic gives a meaning to the grammar of markers: terms joined by and, or and brackets.
// conda's selectors have the same grammar, with not.
type Logic[T any] struct {
	Term    func(words []string) (T, error) // such as sys_platform, == and "linux"
	And, Or func(a, b T) T
	Not     func(T) T // nil for markers, which have none
}

// maxDepth bounds the parser's recursion.
const maxDepth = 2000

var markerToken = regexp.MustCompile(`"[^"]*"|'[^']*'|[<>=!~]+|[\w.]+|\S`)

// Read gives what a condition means.
func (l Logic[T]) Read(condition string) (T, error) {
	p := &parser[T]{Logic: l, tokens: markerToken.FindAllString(condition, -1)}
	meaning := p.disjunction()
	if len(p.tokens) > 0 {
		p.fail(stuckAt(p.tokens[0]))
	}
	return meaning, p.err
}

func stuckAt(token string) error { return fmt.Errorf("cannot evaluate the marker at %q", token) }

type parser[T any] struct {
	Logic[T]
	tokens []string
	depth  int
	err    error
}

// fail keeps the first error, and ends the reading.
func (p *parser[T]) fail(err error) {
	p.err, p.tokens = cmp.Or(p.err, err), nil
}

func (p *parser[T]) accept(token string) bool {
	if len(p.tokens) == 0 || p.tokens[0] != token {
		return false
	}
	p.tokens = p.tokens[1:]
	return true
}

func (p *parser[T]) disjunction() T {
	meaning := p.conjunction()
	for p.accept("or") {
		meaning = p.Or(meaning, p.conjunction())
	}
	return meaning
}

func (p *parser[T]) conjunction() T {
	meaning := p.operand()
	for p.accept("and") {
		meaning = p.And(meaning, p.operand())
	}
	return meaning
}

func (p *parser[T]) operand() T {
	p.depth++
	defer func() { p.depth-- }()
	switch {
	case p.depth > maxDepth:
		p.fail(errors.New("the marker is nested too deeply"))
	case p.Not != nil && p.accept("not"):
		return p.Not(p.operand())
	case p.accept("("):
		meaning := p.disjunction()
		if !p.accept(")") {
			p.fail(stuckAt("("))
		}
		return meaning
	}
	end := slices.IndexFunc(p.tokens, func(token string) bool { return token == "and" || token == "or" || token == ")" })
	if end < 0 {
		end = len(p.tokens)
	}
	meaning, err := p.Term(p.tokens[:end])
	p.tokens = p.tokens[end:]
	if err != nil {
		p.fail(err)
	}
	return meaning
}

// Both joins two markers, of which "" always holds.
func Both(a, b string) string {
	if a == "" || b == "" || a == b {
		return cmp.Or(a, b)
	}
	return grouped(a) + " and " + grouped(b)
}

func grouped(marker string) string {
	if strings.Contains(marker, " or ") {
		return "(" + marker + ")"
	}
	return marker
}
