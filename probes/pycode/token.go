// Package pycode reads Python scripts and notebooks far enough to point at their lines. It
// runs nothing, and takes code of any version of Python, with faults or with IPython's magics.
package pycode

import "strings"

// Kind is what a token is.
type Kind int

// Kinds.
const (
	Name   Kind = iota // also a keyword or a number
	String             // its Text has no prefix and no quotes; escapes are left as they are
	Format             // an f-string, given like a String
	Symbol             // one character, or a comparison such as ==
)

// Token is a word of code.
type Token struct {
	Kind Kind
	Text string
	Line int
}

// Is reports whether the token is that name or symbol.
func (t Token) Is(text string) bool { return t.Text == text && (t.Kind == Name || t.Kind == Symbol) }

// scanner steps through text whose lines end in \n.
type scanner struct {
	text     string
	at, line int
}

func (s *scanner) rest() string { return s.text[s.at:] }

func (s *scanner) skipToLineEnd() {
	if end := strings.IndexByte(s.rest(), '\n'); end >= 0 {
		s.at += end
	} else {
		s.at = len(s.text)
	}
}

func isNameByte(c byte) bool {
	return c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c >= '0' && c <= '9' || c == '_' || c >= 0x80
}

func isQuote(c byte) bool { return c == '"' || c == '\'' }

// token reads the token that starts here.
func (s *scanner) token() Token {
	start := s.at
	for s.at < len(s.text) && isNameByte(s.text[s.at]) {
		s.at++
	}
	word := s.text[start:s.at]
	switch {
	case s.at < len(s.text) && isQuote(s.text[s.at]) && len(word) <= 2 && strings.Trim(word, "rRbBuUfFtT") == "":
		return s.quoted(strings.ContainsAny(word, "fFtT"), 0)
	case word != "":
		return Token{Name, word, s.line}
	}
	if s.at++; strings.HasPrefix(s.rest(), "=") && strings.IndexByte("=!<>:", s.text[start]) >= 0 {
		s.at++
	}
	return Token{Symbol, s.text[start:s.at], s.line}
}

// maxNesting bounds the strings within an f-string.
const maxNesting = 8

// quoted reads a string. One that is left open ends with its line, so that it hides no further code.
func (s *scanner) quoted(formatted bool, nesting int) Token {
	token, quote := Token{Kind: String, Line: s.line}, s.text[s.at:s.at+1]
	if formatted {
		token.Kind = Format
	}
	if triple := s.rest()[:min(3, len(s.rest()))]; triple == `"""` || triple == "'''" {
		quote = triple
	}
	s.at += len(quote)
	start, braces := s.at, 0
	for s.at < len(s.text) {
		switch c := s.text[s.at]; {
		case c == '\\' && s.at+1 < len(s.text):
			if s.at++; s.text[s.at] == '\n' {
				s.line++
			}
		case c == '\n' && len(quote) == 1:
			token.Text = s.text[start:s.at]
			return token
		case c == '\n':
			s.line++
		case braces > 0 && isQuote(c) && len(quote) == 1 && nesting < maxNesting: // f"{a["b"]}", since 3.12
			s.quoted(s.text[s.at-1] == 'f', nesting+1)
			continue
		case c == quote[0] && strings.HasPrefix(s.rest(), quote):
			token.Text = s.text[start:s.at]
			s.at += len(quote)
			return token
		case formatted && c == '{' && braces == 0 && strings.HasPrefix(s.rest(), "{{"):
			s.at++
		case formatted && c == '{':
			braces++
		case c == '}' && braces > 0:
			braces--
		}
		s.at++
	}
	token.Text = s.text[start:]
	return token
}
