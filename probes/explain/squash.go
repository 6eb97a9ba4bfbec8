package explain

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// squasher drops all that pasting changes: white space, colour codes and Markdown marks.
// Quotes become one kind. So a log that was wrapped, even inside a word, or joined into
// one line, reads the same.
type squasher struct {
	escape  int    // how far into a colour code it is
	pending []byte // the start of a character that the last piece cut
}

const (
	outside = iota
	afterEscape
	inCode
)

// dropped holds the ASCII characters that go.
var dropped = func() (set [utf8.RuneSelf]bool) {
	for c := range set {
		set[c] = c <= ' ' || c == 0x7f || strings.ContainsRune("`*>#|\\", rune(c))
	}
	return set
}()

func (s *squasher) squash(out, text []byte) []byte {
	if len(s.pending) > 0 {
		text, s.pending = append(s.pending, text...), nil
	}
	for i, size := 0, 0; i < len(text); i += size {
		r := rune(text[i])
		if size = 1; r >= utf8.RuneSelf {
			if !utf8.FullRune(text[i:]) {
				s.pending = append(s.pending, text[i:]...)
				break
			}
			r, size = utf8.DecodeRune(text[i:])
		}
		switch {
		case r == 0x1b || r == '␛' || r == utf8.RuneError: // the last two are an escape after copying
			s.escape = afterEscape
		case s.escape == afterEscape && r == '[':
			s.escape = inCode
		case s.escape == inCode:
			if r >= '@' {
				s.escape = outside
			}
		default:
			s.escape, out = outside, appendPlain(out, r)
		}
	}
	return out
}

func appendPlain(out []byte, r rune) []byte {
	switch {
	case r == '"' || r >= '‘' && r <= '‟':
		return append(out, '\'')
	case r < utf8.RuneSelf && !dropped[r]:
		return append(out, byte(r))
	case r == '–' || r == '‑':
		return append(out, '-')
	case r >= utf8.RuneSelf && unicode.IsLetter(r):
		return append(out, '?')
	}
	return out // box drawing, odd spaces and the like
}

// fold appends squashed text in lower case, byte for byte.
func fold(out, text []byte) []byte {
	for _, c := range text {
		if c >= 'A' && c <= 'Z' {
			c += 'a' - 'A'
		}
		out = append(out, c)
	}
	return out
}
