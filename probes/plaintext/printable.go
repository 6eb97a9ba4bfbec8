package plaintext

import (
	"strings"
	"unicode"

	"metalready/probes/base/address"
)

// Printable puts a space for each character that a terminal would obey rather than show, or
// that turns the text around. Line ends and tabs stay. File names and metadata may hold anything.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && IsUnprintable(r) {
			return ' '
		}
		return r
	}, text)
}

var oneLine = strings.NewReplacer("\n", " ", "\t", " ")

// OneLine is Printable without line ends and tabs.
func OneLine(text string) string { return oneLine.Replace(Printable(text)) }

// IsUnprintable reports whether a character controls, parts or reorders text, or is none at all.
func IsUnprintable(r rune) bool {
	return unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control, unicode.Noncharacter_Code_Point)
}

// Excerpt makes a line of a stranger's file fit to show: short, printable and without passwords.
func Excerpt(text string) string {
	const longest = 500
	text = strings.Join(strings.Fields(address.Public(OneLine(text))), " ")
	if len(text) > longest {
		return strings.ToValidUTF8(text[:longest], "") + "…"
	}
	return text
}
