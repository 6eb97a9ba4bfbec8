package reconcile

import (
	"regexp"
	"slices"
	"strings"

	"metalready/installer/conda"
	"metalready/probes/base/lists"
	"metalready/probes/model/spec"
)

// withPins swaps the app's earlier lines of conda-meta/pinned for its new ones, and keeps the
// user's. Nothing marks them, since mamba refuses a comment there.
func withPins(old []byte, earlier, pins []spec.Limit) []byte {
	lines := strings.FieldsFunc(string(old), func(r rune) bool { return r == '\n' })
	for _, limit := range slices.Concat(earlier, pins) {
		lines = slices.DeleteFunc(lines, func(line string) bool { return line == conda.MatchSpec(limit) })
	}
	lines = append(lines, lists.Map(pins, conda.MatchSpec)...)
	return []byte(strings.Join(lines, "\n") + "\n")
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
