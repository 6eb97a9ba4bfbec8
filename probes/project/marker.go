package project

import (
	"regexp"
	"slices"
	"strings"

	"metalready/probes/pep508"
)

var (
	markerWord = regexp.MustCompile(`"[^"]*"|'[^']*'|not\s+in\b|[<>=!~]+|[\w.]+|\S`)
	opposites  = map[string]string{"==": "!=", "===": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">",
		"in": "not in", "not in": "in", "~=": "<", "and": "or", "or": ") and (", "(": "((", ")": "))"}
)

// opposite gives the marker that holds where the given one does not, since markers have no "not".
// Of ~=, which has no opposite, only the versions below it are taken.
func opposite(marker string) string {
	words := markerWord.FindAllString(marker, -1)
	for i, word := range words {
		if other, ok := opposites[word]; ok {
			words[i] = other
		}
	}
	if marker = strings.Join(words, " "); slices.Contains(words, opposites["or"]) {
		return "(" + marker + ")"
	}
	return marker
}

// canHold reports whether a marker holds on any common platform and Python.
func canHold(marker string) bool {
	for _, platform := range []string{"osx-arm64", "osx-64", "linux-64", "linux-aarch64", "win-64"} {
		for _, python := range []string{"3.8.20", "3.9.20", "3.10.15", "3.11.10", "3.12.7", "3.13.1", "3.14.1"} {
			target := pep508.NewTarget(platform, python)
			if platform == "win-64" {
				target["sys_platform"], target["platform_system"], target["os_name"] = "win32", "Windows", "nt"
			}
			if applies, err := target.Applies(marker, ""); applies || err != nil {
				return true
			}
		}
	}
	return false
}
