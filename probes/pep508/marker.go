package pep508

import (
	"cmp"
	"errors"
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
	truth := Logic[bool]{
		Term: func(words []string) (bool, error) { return t.Compare(words, extra) },
		And:  func(a, b bool) bool { return a && b },
		Or:   func(a, b bool) bool { return a || b },
	}
	applies, err := truth.Read(marker)
	return applies && err == nil, err
}

const maxMarker = 4096

// Compare evaluates one term of a marker.
func (t Target) Compare(words []string, extra string) (bool, error) {
	if len(words) < 3 {
		return false, stuckAt(strings.Join(words, " "))
	}
	first, last := words[0], words[len(words)-1]
	operator := strings.Join(words[1:len(words)-1], " ")
	left, leftErr := t.value(first, extra)
	right, rightErr := t.value(last, extra)
	if err := cmp.Or(leftErr, rightErr); err != nil {
		return false, err
	}
	if first == "extra" || last == "extra" {
		left, right = Normalize(left), Normalize(right)
	}
	if strings.HasSuffix(first, "_version") || strings.HasSuffix(last, "_version") {
		if c, err := parseClause(operator + right); err == nil {
			ok, _ := c.admitsText(left)
			return ok, nil
		}
	}
	switch operator { // other text has no order
	case "in", "not in":
		return strings.Contains(right, left) == (operator == "in"), nil
	case "==", "<=", ">=":
		return left == right, nil
	case "!=":
		return left != right, nil
	case "<", ">":
		return false, nil
	}
	return false, stuckAt(operator)
}

func (t Target) value(token, extra string) (string, error) {
	if len(token) > 1 && strings.ContainsAny(token[:1], `"'`) {
		return token[1 : len(token)-1], nil
	}
	if token == "extra" {
		return extra, nil
	}
	value, known := t[strings.ReplaceAll(token, ".", "_")]
	if !known {
		return "", stuckAt(token)
	}
	return value, nil
}

// AnyTarget has every variable that a marker may name.
var AnyTarget = func() Target {
	target := NewTarget("linux-64", "3.12.0")
	target["platform_release"], target["platform_version"] = "1", "1"
	return target
}()
