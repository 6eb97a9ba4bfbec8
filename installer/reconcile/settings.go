package reconcile

import (
	"regexp"
	"strings"
)

const (
	pinsBegin = "# MetalReady: what the stack's proof rests on\n"
	pinsEnd   = "# MetalReady: end\n"
)

// withPins puts the app's lines into conda-meta/pinned, and keeps the user's.
func withPins(old []byte, pins []string) []byte {
	before, rest, _ := strings.Cut(string(old), pinsBegin)
	_, after, _ := strings.Cut(rest, pinsEnd)
	return []byte(endLine(before) + pinsBegin + strings.Join(pins, "\n") + "\n" + pinsEnd + after)
}

var (
	installSection = regexp.MustCompile(`(?m)^\[install\].*\n`)
	constraintKey  = regexp.MustCompile(`(?m)^constraint\s*[=:].*\n`)
)

// withConstraint names a constraints file in pip.conf, beside any that the user has named.
func withConstraint(old []byte, path string) []byte {
	text := endLine(string(old))
	if strings.Contains(text, path) {
		return old
	}
	if at := constraintKey.FindStringIndex(text); at != nil {
		return []byte(text[:at[1]] + "    " + path + "\n" + text[at[1]:])
	}
	if at := installSection.FindStringIndex(text); at != nil {
		return []byte(text[:at[1]] + "constraint = " + path + "\n" + text[at[1]:])
	}
	return []byte(text + "[install]\nconstraint = " + path + "\n")
}

func endLine(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + "\n"
}
