package project

import (
	"strings"
	"unicode"
)

var (
	credentials = pattern(`(://)[^/\s]*@`)
	tokens      = pattern(`(?i)(://\S+?/t/|[?&][\w-]*(?:token|key|secret|password|signature|sig|credential)=)[^/&#\s]+`)
)

func withoutPasswords(text string) string {
	if !strings.Contains(text, "://") {
		return printable(text)
	}
	text = credentials().ReplaceAllStringFunc(text, func(user string) string {
		if user == "://git@" {
			return user
		}
		return "://"
	})
	return printable(tokens().ReplaceAllString(text, "${1}…"))
}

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
