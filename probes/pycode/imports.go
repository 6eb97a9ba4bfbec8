package pycode

import (
	_ "embed"
	"strings"
	"sync"
)

// Import is one name that a statement imports.
type Import struct {
	Module string // dotted, as after `import` or `from`; a relative one starts with its dots
	Member string // what `from` takes of it
	As     string
}

// Path gives the module with its member.
func (i Import) Path() string { return strings.TrimSuffix(i.Module+"."+i.Member, ".") }

// Binding gives the name that the import sets, and the dotted name that it stands for.
func (i Import) Binding() (name, meaning string) {
	switch {
	case i.As != "":
		return i.As, i.Path()
	case i.Member != "":
		return i.Member, i.Path()
	}
	return Top(i.Module), Top(i.Module)
}

// Top gives the first part of a dotted name.
func Top(dotted string) string {
	top, _, _ := strings.Cut(dotted, ".")
	return top
}

// Imports gives what the statement imports. Prose that starts with "import" gives nothing.
func (s Statement) Imports() (imports []Import) {
	tokens, from := s.Tokens, ""
	if len(tokens) > 0 && tokens[0].Is("from") {
		for tokens = tokens[1:]; len(tokens) > 0 && tokens[0].Is("."); tokens = tokens[1:] {
			from += "."
		}
		if len(tokens) > 0 && !tokens[0].Is("import") {
			module, length := Dotted(tokens)
			from, tokens = from+module, tokens[length:]
		}
	}
	if len(tokens) == 0 || !tokens[0].Is("import") {
		return nil
	}
	for tokens = tokens[1:]; len(tokens) > 0; {
		if tokens[0].Is(",") || tokens[0].Nesting() != 0 {
			tokens = tokens[1:]
			continue
		}
		name, length := Dotted(tokens)
		if tokens[0].Is("*") && from != "" {
			name, length = "*", 1
		}
		one := Import{Module: name}
		if tokens = tokens[length:]; from != "" {
			one = Import{Module: from, Member: name}
		}
		if len(tokens) > 1 && tokens[0].Is("as") {
			one.As, tokens = tokens[1].Text, tokens[2:]
		}
		if length == 0 || len(tokens) > 0 && !tokens[0].Is(",") && !tokens[0].Is(")") {
			return nil
		}
		imports = append(imports, one)
	}
	return imports
}

// Dotted gives the name such as a.b.c with which the tokens start, and how many they are.
func Dotted(tokens []Token) (name string, length int) {
	var text strings.Builder
	for i := 0; i < len(tokens) && tokens[i].Kind == Name && tokens[i].Text[0] > '9'; i += 2 {
		if i > 0 {
			text.WriteByte('.')
		}
		text.WriteString(tokens[i].Text)
		if length = i + 1; length == len(tokens) || !tokens[length].Is(".") {
			break
		}
	}
	return text.String(), length
}

//go:embed stdlib.txt
var stdlibText string

var stdlib = sync.OnceValue(func() map[string]bool {
	names := map[string]bool{}
	for line := range strings.Lines(stdlibText) {
		for _, name := range strings.Fields(strings.Split(line, "#")[0]) {
			names[name] = true
		}
	}
	return names
})

// IsStandard reports whether a module comes, or came, with Python.
func IsStandard(module string) bool { return stdlib()[Top(module)] }
