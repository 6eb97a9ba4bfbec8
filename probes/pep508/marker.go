package pep508

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// Target holds the marker variables of a Python on a machine.
type Target map[string]string

// NewTarget describes CPython of a full version on a conda platform such as osx-arm64.
func NewTarget(platform, python string) Target {
	parts := strings.SplitN(python, ".", 3)
	target := Target{
		"python_version": strings.Join(parts[:min(2, len(parts))], "."), "python_full_version": python,
		"implementation_version": python, "implementation_name": "cpython", "platform_python_implementation": "CPython",
		"python_implementation": "CPython", "os_name": "posix", "sys_platform": "linux", "platform_system": "Linux", "platform_machine": "x86_64",
	}
	system, arch, _ := strings.Cut(platform, "-")
	if system == "osx" {
		target["sys_platform"], target["platform_system"] = "darwin", "Darwin"
	}
	if arch != "64" {
		target["platform_machine"] = arch
	}
	return target
}

// Applies evaluates a marker with the given extra asked for ("" for none). A marker that
// is malformed, or that needs a variable which the target lacks, is an error.
func (t Target) Applies(marker, extra string) (bool, error) {
	if marker == "" {
		return true, nil
	}
	if len(marker) > maxMarker {
		return false, errors.New("the marker is too long")
	}
	p := &markerParser{tokens: markerToken.FindAllString(marker, -1), target: t, extra: extra}
	result := p.disjunction()
	if len(p.tokens) > 0 {
		p.fail(p.tokens[0])
	}
	return result && p.err == nil, p.err
}

// maxMarker bounds the parser's recursion.
const maxMarker = 4096

var markerToken = regexp.MustCompile(`"[^"]*"|'[^']*'|[<>=!~]+|[\w.]+|\S`)

type markerParser struct {
	tokens []string
	target Target
	extra  string
	err    error
}

func (p *markerParser) fail(token string) {
	if p.err == nil {
		p.err = fmt.Errorf("cannot evaluate the marker at %q", token)
	}
}

func (p *markerParser) next() string {
	if len(p.tokens) == 0 {
		p.fail("")
		return ""
	}
	token := p.tokens[0]
	p.tokens = p.tokens[1:]
	return token
}

func (p *markerParser) accept(token string) bool {
	if len(p.tokens) == 0 || p.tokens[0] != token {
		return false
	}
	p.next()
	return true
}

func (p *markerParser) disjunction() bool {
	result := p.conjunction()
	for p.accept("or") {
		result = p.conjunction() || result
	}
	return result
}

func (p *markerParser) conjunction() bool {
	result := p.comparison()
	for p.accept("and") {
		result = p.comparison() && result
	}
	return result
}

func (p *markerParser) comparison() bool {
	if p.accept("(") {
		result := p.disjunction()
		if !p.accept(")") {
			p.fail("(")
		}
		return result
	}
	leftToken, operator := p.next(), p.next()
	if operator == "not" && p.accept("in") {
		operator = "not in"
	}
	rightToken := p.next()
	left, right := p.value(leftToken), p.value(rightToken)
	if leftToken == "extra" || rightToken == "extra" {
		left, right = Normalize(left), Normalize(right)
	}
	if strings.HasSuffix(leftToken, "_version") || strings.HasSuffix(rightToken, "_version") {
		if c, err := parseClause(operator + right); err == nil {
			ok, _ := c.admits(left)
			return ok
		}
	}
	switch operator { // other text has no order
	case "in", "not in":
		return strings.Contains(right, left) == (operator == "in")
	case "==", "<=", ">=":
		return left == right
	case "!=":
		return left != right
	case "<", ">":
	default:
		p.fail(operator)
	}
	return false
}

func (p *markerParser) value(token string) string {
	if len(token) > 1 && strings.ContainsAny(token[:1], `"'`) {
		return token[1 : len(token)-1]
	}
	if token == "extra" {
		return p.extra
	}
	value, known := p.target[strings.ReplaceAll(token, ".", "_")]
	if !known {
		p.fail(token)
	}
	return value
}
