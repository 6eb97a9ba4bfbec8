package bundle

import (
	"regexp"
	"strings"
)

var (
	// assigns is what stands between a name and its value, in code, settings, JSON, XML or a header.
	assigns = regexp.MustCompile(`^(?:["']?\]?[ \t]*(?::[ \t]*(?:str|SecretStr|Optional\[str\])[ \t]*=|:=|=>|[:=])[ \t]*` +
		`(?:(?:[|>][-+]?|[(\[\\])?\r?\n[ \t]+(?:- )?)?` +
		`|["']?,?\s+["']?value["']?[ \t]*[:=][ \t]*|</key>\s*<string>|>)`)
	// precedes is what may stand there too, but does so in any sentence, list or table.
	precedes = regexp.MustCompile(`^(?:["']?[ \t]*[,|│][ \t]*|["']?[ \t]+(?:\\\r?\n[ \t]*|is |to )?)`)
	opens    = regexp.MustCompile("^(?:[A-Z]\\w*\\(|[(\\[])?[bfru]?(\"\"\"|'''|[\"'`“‘])")
	// ends is what ends a value that has no quotes.
	ends = map[bool]*regexp.Regexp{
		false: regexp.MustCompile(`</|[&;,]\w+=|["'][,:)\]}]|["',;:)\]}]*(?:\s|\\[nr]|$)`),
		true:  regexp.MustCompile(`[\r\n]|\\[nr]|</|["'](?:[,)\]}]|\s|$)|$`), // with spaces
	}
	// Tracebacks show the code that fetches a secret, and the variables that hold one.
	expression = regexp.MustCompile(`^(?:[a-z_]+(?:\.[A-Za-z_]+)*[(\[](?:["')\]]|[A-Za-z_.]*(?:[)\],]|$))|(?:self|args|cfg|config|settings|os)\.)`)
	holder     = regexp.MustCompile(`(?i)^(?:[a-z]+_)*(?:token|key|password|secret|auth|credentials)$`)
	wordBefore = regexp.MustCompile(`([A-Za-z]+)[ .]$`)
	closers    = strings.NewReplacer("“", "”", "‘", "’")
)

// glance is how much of a value is read to judge it, which keeps the time linear.
const glance = 200

// findNamed finds the values that follow a telling name.
func findNamed(text string, found mark) {
	judged := map[string]secrecy{}
	done := 0
	for start, name := range runs(text, "_-") {
		kind, seen := judged[name]
		if !seen {
			kind = secrecyOf(name)
			judged[name] = kind
		}
		if n := (named{text, name, start}); kind != open && start >= done && !n.beginsInEscape() {
			done = n.markValue(kind, found)
		}
	}
}

// named is a name at its place in a text.
type named struct {
	text, name string
	start      int
}

func (n named) glanceAt(at int) string { return n.text[at:min(len(n.text), at+glance)] }

func (n named) before() string { return n.text[max(0, n.start-16):n.start] }

func (n named) follows(characters string) bool {
	return n.start > 0 && strings.IndexByte(characters, n.text[n.start-1]) >= 0
}

// beginsInEscape is true of the "ncache_key" in `\ncache_key`, which another reading gets right.
func (n named) beginsInEscape() bool {
	if !n.follows(`\%`) {
		return false
	}
	at := escape.FindStringIndex(n.glanceAt(n.start - 1))
	// Read as a tab, the start of \token would hide the name.
	return at != nil && at[0] == 0 && !strings.HasPrefix(n.name, "token")
}

// link gives what stands between the name and a value, whether that assigns it, and how secret
// the value is in this place.
func (n named) link(kind secrecy) (between string, assigned bool, _ secrecy) {
	rest := n.glanceAt(n.start + len(n.name))
	if word := wordBefore.FindStringSubmatch(n.before()); word != nil {
		kind = kind.after(word[1], n.name)
	}
	between = assigns.FindString(rest)
	if assigned = between != "" && (between != ">" || n.follows("<")); !assigned {
		between = precedes.FindString(rest)
	}
	isFlag := n.name[0] == '-'
	isPair := strings.HasSuffix(strings.TrimRight(n.before(), `b"'`), "(") && n.follows(`"'`)
	switch {
	case assigned && n.follows("?&"), kind == ifMixed && (isFlag || between == "="):
		kind = max(kind, secret)
	case !assigned && !isFlag && !isPair:
		kind = max(ifRandom, min(kind-1, ifMixed))
	}
	return between, assigned, kind
}

// markValue marks the name's value if that is secret, and then gives its end.
func (n named) markValue(kind secrecy, found mark) int {
	between, assigned, kind := n.link(kind)
	if between == "" {
		return 0
	}
	at := n.start + len(n.name) + len(between)
	if quote := opens.FindStringSubmatch(n.glanceAt(at)); quote != nil {
		return n.markQuoted(kind, at+len(quote[0]), closers.Replace(quote[1]), found)
	}
	// Only a setting or a header takes the rest of its line. In a command, the next word is another matter.
	spaces := kind == password && assigned && n.name[0] != '-' && (between != "=" || n.start == 0 || n.follows("\n;"))
	rest := n.glanceAt(at)
	word := rest[:ends[false].FindStringIndex(rest)[0]]
	if n.isSomethingElse(between, word, rest) || !kind.covers(word) {
		return 0
	}
	end := at + ends[spaces].FindStringIndex(n.text[at:])[0]
	if strings.HasPrefix(between, `"`) && strings.Contains(between, ":") && isDigit(word[0]) {
		found(at, at+len(word), `"`+removed+`"`) // JSON stays JSON
		return at + len(word)
	}
	found(at, end, "")
	return end
}

// isSomethingElse reports that what follows a name without quotes is no value of it.
func (n named) isSomethingElse(between, word, rest string) bool {
	// What begins with a backslash is judged in the reading that has none.
	if word == "" || word[0] == '\\' || strings.IndexByte("=:{[", word[0]) >= 0 && !looksMixed(word) {
		return true
	}
	inShell := between == "=" && n.name == strings.ToUpper(n.name)
	inCode := strings.HasSuffix(between, " = ") || strings.IndexAny(rest[len(word):], ",)") == 0
	if !inShell && (expression.MatchString(word) || inCode && holder.MatchString(word)) {
		return true
	}
	if strings.Contains(between, "\n") { // a nested setting, or the body of an `if`
		line, _, _ := strings.Cut(rest, "\n")
		return strings.TrimSpace(line) != word
	}
	return n.name[0] == '-' && word[0] == '-' && between != "="
}

func (n named) markQuoted(kind secrecy, start int, closer string, found mark) int {
	closeIn := func(text string) int {
		for i := 0; i < len(text); i++ {
			if strings.HasPrefix(text[i:], closer) || text[i] == '\n' && len(closer) == 1 {
				return i
			} else if text[i] == '\\' {
				i++
			}
		}
		return len(text)
	}
	if !kind.covers(n.text[start : start+closeIn(n.glanceAt(start))]) {
		return 0
	}
	end := start + closeIn(n.text[start:])
	found(start, end, "")
	return end
}
