package pycode

import (
	"iter"
	"regexp"
	"slices"
	"strings"
)

// Statement is one simple statement, the heading of a block, or a magic.
type Statement struct {
	Line   int
	Tokens []Token
	Magic  string   // a whole line that starts with % or !, in place of Tokens
	Within []string // the keywords of the blocks around it, outermost first
}

// Inside reports whether any block around the statement has one of the keywords.
func (s Statement) Inside(keywords ...string) bool {
	return slices.ContainsFunc(s.Within, func(keyword string) bool { return slices.Contains(keywords, keyword) })
}

// Statements reads text whose lines end in \n. The slices of a statement are reused for the next.
func Statements(text string) iter.Seq[Statement] {
	return func(yield func(Statement) bool) {
		p := parser{scanner: scanner{text: text, line: 1}}
		for p.at < len(text) {
			if statement := p.statement(); (len(statement.Tokens) > 0 || statement.Magic != "") && !yield(statement) {
				return
			}
		}
	}
}

type parser struct {
	scanner
	tokens  []Token
	blocks  []string
	indents []int // of each block's heading
	indent  int   // of this line
	midLine bool  // after ; or a heading's colon
}

const maxBlocks = 100 // as in Python

// bareMagic is a command that IPython takes without its %.
var bareMagic = regexp.MustCompile(`^(pip3?|conda|mamba) +install `)

func (p *parser) statement() Statement {
	p.startStatement()
	statement := Statement{Line: p.line, Within: p.blocks}
	if rest := p.rest(); rest != "" && (rest[0] == '%' || rest[0] == '!' || strings.IndexByte("pcm", rest[0]) >= 0 && bareMagic.MatchString(rest)) {
		statement.Magic = p.magic()
		return statement
	}
	p.tokens = p.tokens[:0]
	p.readTokens()
	statement.Tokens = p.tokens
	return statement
}

// startStatement passes the indentation, and closes the blocks that it ends.
func (p *parser) startStatement() {
	indent := 0
	for ; p.at < len(p.text) && (p.text[p.at] == ' ' || p.text[p.at] == '\t'); p.at++ {
		if indent++; p.text[p.at] == '\t' {
			indent = (indent + 7) / 8 * 8
		}
	}
	if p.midLine || p.at == len(p.text) || p.text[p.at] == '\n' || p.text[p.at] == '#' {
		return
	}
	p.indent = indent
	for len(p.blocks) > 0 && p.indents[len(p.blocks)-1] >= indent {
		p.blocks, p.indents = p.blocks[:len(p.blocks)-1], p.indents[:len(p.indents)-1]
	}
}

func (p *parser) magic() string {
	start := p.at
	for p.skipToLineEnd(); p.at < len(p.text) && p.text[p.at-1] == '\\'; p.skipToLineEnd() {
		p.at++
		p.line++
	}
	return strings.ReplaceAll(p.text[start:p.at], "\\\n", " ")
}

func (p *parser) readTokens() {
	for depth := 0; p.at < len(p.text); {
		switch c := p.text[p.at]; {
		case c == '\n':
			p.at++
			p.line++
			// No bracket holds an import, so one that was left open ends there.
			if depth == 0 || strings.HasPrefix(p.rest(), "import ") {
				p.midLine = false
				return
			}
		case c == '#':
			p.skipToLineEnd()
		case c == '\\' && strings.HasPrefix(p.rest(), "\\\n"):
			p.at += 2
			p.line++
		case c <= ' ':
			p.at++
		case depth == 0 && (c == ';' || c == ':' && p.openBlock()):
			p.at++
			p.midLine = true
			return
		default:
			p.tokens = append(p.tokens, p.token())
			depth = max(0, depth+p.tokens[len(p.tokens)-1].Nesting())
		}
	}
}

// Nesting is 1 for a bracket that opens, -1 for one that closes, and else 0.
func (t Token) Nesting() int {
	if t.Kind == Symbol {
		switch t.Text[0] {
		case '(', '[', '{':
			return 1
		case ')', ']', '}':
			return -1
		}
	}
	return 0
}

// openBlock opens a block if the tokens so far are a heading.
func (p *parser) openBlock() bool {
	if len(p.tokens) == 0 || p.tokens[0].Kind != Name || strings.HasPrefix(p.rest(), ":=") || len(p.blocks) >= maxBlocks {
		return false
	}
	keyword := p.tokens[0].Text
	if keyword == "async" && len(p.tokens) > 1 {
		keyword = p.tokens[1].Text
	}
	switch keyword {
	case "if", "elif", "else", "try", "except", "finally", "for", "while", "with", "def", "class", "match", "case":
		p.blocks, p.indents = append(p.blocks, keyword), append(p.indents, p.indent)
		return true
	}
	return false
}
