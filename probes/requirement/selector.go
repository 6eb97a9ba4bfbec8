package requirement

import (
	"errors"
	"fmt"
	"strings"

	"metalready/probes/pep508"
)

// condition is a marker and its opposite, since a marker cannot be negated.
type condition struct{ holds, fails string }

func equals(variable, value string) condition {
	return condition{fmt.Sprintf("%s == %q", variable, value), fmt.Sprintf("%s != %q", variable, value)}
}

func not(c condition) condition { return condition{c.fails, c.holds} }

func and(a, b condition) condition {
	return condition{pep508.Both(a.holds, b.holds), a.fails + " or " + b.fails}
}

func or(a, b condition) condition { return not(and(not(a), not(b))) }

func selected(words []string) (condition, error) {
	windows, linux, mac := equals("sys_platform", "win32"), equals("sys_platform", "linux"), equals("sys_platform", "darwin")
	intel := equals("platform_machine", "x86_64")
	switch word := strings.Join(words, " "); word {
	case "win", "win32", "win64":
		return windows, nil
	case "unix":
		return not(windows), nil
	case "linux":
		return linux, nil
	case "linux64":
		return and(linux, intel), nil
	case "osx":
		return mac, nil
	case "osx64":
		return and(mac, intel), nil
	case "x86", "x86_64":
		return intel, nil
	case "arm64", "aarch64", "ppc64le":
		return equals("platform_machine", word), nil
	}
	return condition{}, errors.New("no selector")
}

// maxSelector bounds the work, since each word makes the marker longer.
const maxSelector = 500

// SelectorMarker gives a selector of conda's, such as `linux or not osx`, as a marker. Words that
// are no selector make it a mere comment, which gives "".
func SelectorMarker(selector string) string {
	if len(selector) > maxSelector {
		return ""
	}
	meaning, err := pep508.Logic[condition]{Term: selected, And: and, Or: or, Not: not}.Read(selector)
	if err != nil {
		return ""
	}
	return meaning.holds
}
