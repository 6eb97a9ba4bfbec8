package project

import (
	"errors"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

var (
	// meantAsText is what people leave unquoted in a package or an address, as in numpy>=1,<2 or #egg=a&subdirectory=b.
	meantAsText = pattern(`[<>][=\d]|\b&\b`)
	// escaped leaves the backslashes in a path of Windows.
	escaped = pattern(`\\([ <>&;#()"'])`)
)

// shellCommands gives the words of each command in a line. Variables stay as they are written.
func shellCommands(line string) (commands [][]string, err error) {
	line = meantAsText().ReplaceAllString(line, `\$0`)
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if fault, ok := errors.AsType[syntax.ParseError](err); ok {
		return nil, errors.New(fault.Text) // its column is not the author's
	} else if err != nil {
		return nil, err
	}
	for node := range syntax.Preorder(file) {
		if call, ok := node.(*syntax.CallExpr); ok {
			var words []string
			for _, word := range call.Args {
				words = append(words, withoutQuotes(word, line))
			}
			commands = append(commands, words)
		}
	}
	return commands, nil
}

func withoutQuotes(word *syntax.Word, line string) (text string) {
	for _, part := range word.Parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text += part.Value
		case *syntax.SglQuoted:
			text += part.Value
		case *syntax.DblQuoted:
			text += line[part.Left.Offset()+1 : part.Right.Offset()]
		default:
			text += line[part.Pos().Offset():part.End().Offset()]
		}
	}
	return escaped().ReplaceAllString(text, "$1")
}
