package project

import (
	"slices"
	"strings"

	"metalready/probes/pycode"
)

// setupScript is what a setup.py shows without being run.
type setupScript struct {
	variables map[string][]pycode.Token // the expression that each was last set to
	lists     []pycode.Token            // strings that name a list of packages
	pins      map[string]pycode.Token   // the first string in a list that starts with each name
	stepsLeft int                       // variables may be defined by each other
}

// setupPy reads install_requires where it is written out, or taken from a file.
func (r *reader) setupPy(file source) {
	script := setupScript{variables: map[string][]pycode.Token{}, pins: map[string]pycode.Token{}, stepsLeft: 1 << 20}
	arguments := map[string][]pycode.Token{}
	for statement := range pycode.Statements(file.text) {
		tokens := slices.Clone(statement.Tokens)
		isCall := slices.ContainsFunc(tokens, func(t pycode.Token) bool { return t.Is("setup") })
		for i, token := range tokens {
			if token.Kind == pycode.String && listName().MatchString(token.Text) && isListExtension(token.Text) {
				script.lists = append(script.lists, token)
			}
			if name := leadingName().FindString(token.Text); token.Kind == pycode.String && i > 2 && tokens[2].Is("[") &&
				script.pins[name].Text == "" && (tokens[i-1].Is(",") || i == 3) {
				script.pins[name] = token
			}
			if i+2 >= len(tokens) || !tokens[i+1].Is("=") && !tokens[i+1].Is(":") {
				continue
			}
			if i == 0 && !statement.Inside("if", "elif", "except") {
				script.variables[token.Text] = tokens[1+slices.IndexFunc(tokens, func(t pycode.Token) bool { return t.Is("=") }):]
			} else if isCall && meant(token.Text, "install_requires") != "" {
				r.misspelt(token.Text, file.at(token.Line), "install_requires")
			} else if i > 0 && (token.Text != "name" || isCall && arguments["name"] == nil) { // extensions have names too
				arguments[token.Text] = tokens[i+2:]
			}
		}
	}
	if name, ok := script.strings(arguments["name"]); ok && len(name) == 1 {
		r.setName(name[0].Text)
	}
	if python, ok := script.strings(arguments["python_requires"]); ok && len(python) == 1 {
		r.requirePython(&value{line: python[0].Line, key: "python_requires", text: python[0].Text}, file)
	}
	if expression := arguments["install_requires"]; expression != nil {
		r.installRequires(&script, expression, file)
	}
}

func (r *reader) installRequires(script *setupScript, expression []pycode.Token, file source) {
	requirements, complete := script.strings(expression)
	for _, token := range requirements {
		for i, text := range strings.Split(token.Text, "\n") {
			if text = strings.TrimSpace(withoutComment(unescapeQuotes.Replace(text))); text != "" {
				r.add(parsePip(text, file.at(token.Line+i), file.dir()))
			}
		}
	}
	if complete {
		return
	}
	for _, list := range script.lists {
		if _, problem := r.loadIncluded(list.Text, file.dir()); problem == "" && !developers().MatchString(list.Text) {
			r.include(list.Text, Line{Text: "install_requires from " + list.Text, Where: file.at(list.Line)}, file.dir(), false)
			return
		}
	}
	r.unreadable("install_requires", file.at(expression[0].Line),
		"Some or all of these packages are worked out by code, which is not run. List them in a requirements.txt.")
}

var unescapeQuotes = strings.NewReplacer(`\"`, `"`, `\'`, `'`)

// strings gives the strings of the expression with which the tokens start, as far as it is made
// of strings, lists, sums and variables. It reports whether that is all of it.
func (s *setupScript) strings(tokens []pycode.Token) (found []pycode.Token, complete bool) {
	if s.stepsLeft -= 100 + len(tokens); s.stepsLeft < 0 {
		return nil, false
	}
	complete = true
	for _, term := range terms(tokens) {
		switch first := term[0]; {
		case !slices.ContainsFunc(term, func(t pycode.Token) bool { return t.Kind != pycode.String }):
			for _, next := range term[1:] {
				first.Text += next.Text
			}
			found = append(found, first)
		case len(term) == 1 && s.variables[first.Text] != nil:
			more, ok := s.strings(s.variables[first.Text])
			found, complete = append(found, more...), complete && ok
		case len(term) == 4 && term[1].Is("[") && term[2].Kind == pycode.String && s.pins[term[2].Text].Text != "":
			found = append(found, s.pins[term[2].Text]) // deps["numpy"], from a table made of a list
		case len(term) > 2 && first.Is("list") && term[1].Is("("):
			more, ok := s.strings(term[2:])
			found, complete = append(found, more...), complete && ok
		case first.Nesting() > 0 && !slices.ContainsFunc(term, func(t pycode.Token) bool { return t.Is("for") }):
			for _, item := range split(term[1:], ",") {
				more, ok := s.strings(item)
				found, complete = append(found, more...), complete && ok
			}
		default:
			complete = false
		}
	}
	return found[:min(len(found), MaxLines)], complete
}

// terms gives what is added up in the expression with which the tokens start.
func terms(tokens []pycode.Token) [][]pycode.Token {
	if items := split(tokens, ","); len(items) > 0 {
		return split(items[0], "+")
	}
	return nil
}

// split parts tokens at a symbol outside brackets, up to the bracket that closes around them.
func split(tokens []pycode.Token, symbol string) (parts [][]pycode.Token) {
	start, depth := 0, 0
	for i := 0; i <= len(tokens) && depth >= 0; i++ {
		if i < len(tokens) {
			depth += tokens[i].Nesting()
		}
		if i == len(tokens) || depth < 0 || depth == 0 && tokens[i].Is(symbol) {
			if i > start {
				parts = append(parts, tokens[start:i])
			}
			start = i + 1
		}
	}
	return parts
}
