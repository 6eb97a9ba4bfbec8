package explain

import (
	"regexp"
	"strings"
)

// Only these tell of an environment. Python's own modules may lie in another, as with a venv.
var (
	inPackages = regexp.MustCompile(`/lib(?:64)?/python[\d.]+t?/site-packages\b`)
	inCommands = regexp.MustCompile(`/bin/(?:python|pip)[\d.]*\b`)
)

// NamesAPython reports whether ComesFrom has anything to go by.
func (t Text) NamesAPython() bool {
	return inPackages.MatchString(string(t)) || inCommands.MatchString(string(t))
}

// ComesFrom gives the folder, among those given, of the last Python whose files the log shows.
// It gives "" where that Python is none of them, even if an earlier one is.
func (t Text) ComesFrom(folders []string) string {
	text := string(t)
	found := inPackages.FindAllStringIndex(text, -1)
	if found == nil {
		found = inCommands.FindAllStringIndex(text, -1)
	}
	if found == nil {
		return ""
	}
	before := text[:found[len(found)-1][0]]
	for _, folder := range folders {
		rest, endsSo := strings.CutSuffix(before, folder)
		if endsSo && (rest == "" || strings.ContainsAny(rest[len(rest)-1:], " \t\n'\"([=:")) {
			return folder
		}
	}
	return ""
}
