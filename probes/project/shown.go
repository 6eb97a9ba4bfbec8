package project

import (
	"strings"
	"unicode"

	addresses "metalready/probes/base/address"
)

func withoutPasswords(text string) string { return addresses.Public(printable(text)) }

// printable keeps a file's control characters from the terminal.
func printable(text string) string {
	return strings.Map(func(c rune) rune {
		if unicode.IsControl(c) || unicode.Is(unicode.Bidi_Control, c) {
			return ' '
		}
		return c
	}, text)
}

// shown makes a line fit to show.
func shown(text string) string {
	const longest = 500
	text = strings.Join(strings.Fields(withoutPasswords(text)), " ")
	if len(text) > longest {
		return strings.ToValidUTF8(text[:longest], "") + "…"
	}
	return text
}
