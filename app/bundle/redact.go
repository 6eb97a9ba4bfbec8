package bundle

import (
	"regexp"
	"strings"
	"sync"
)

// A secret's name ends in one of these.
const secretWords = `token|secret|password|passwd|passphrase|pwd|api[_-]?key|access[_-]?key|private[_-]?key|secret[_-]?key|credentials?|authorization|auth|cookie|signature|sig` +
	`|serial[ _-]?(?:number)?\d?(?: \(\w+\))?|udid|uuid|crashreporterkey|edid`

const removed = "<removed>"

type pattern struct {
	find    *regexp.Regexp
	replace string
}

// patterns find secrets by their shape. Their order matters: a password in an address
// must go before the rest of it is taken for an e-mail address.
var patterns = sync.OnceValue(func() []pattern {
	p := func(find, replace string) pattern { return pattern{regexp.MustCompile(find), replace} }
	return []pattern{
		p(`(?s)-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(-----END [A-Z ]*PRIVATE KEY-----|$)`, removed),
		p(`(:(?://|\\/\\/))[^\s"]+@`, "${1}"+removed+"@"),
		p(`(?m)(^|[\s="'])[\w.%\\-]+:[^\s"/][^\s"]*@([\w.-]+)`, "${1}"+removed+"@${2}"),
		p(`(://[^\s"/]+/t/)[^/\s"]+`, "${1}"+removed),
		p(`(?i)\b(bearer|basic) [\w.~+/=-]{12,}`, "${1} "+removed),
		p(`(?i)(--[\w-]*(?:`+secretWords+`)[ =])[^\s"]+`, "${1}"+removed),
		p(`(?i)([?&][\w-]*(?:key|`+secretWords+`)=)[^\s"&]+`, "${1}"+removed),
		p(`\b(?:gh[pousr]_|github_pat_|glpat-|hf_|sk-|xox[a-z]-|npm_)[\w-]{16,}|\bpypi-Ag[\w-]+|\b(?:AKIA|ASIA)[A-Z0-9]{16}|\bAIza[\w-]{30,}|\beyJ[\w-]+\.[\w-]+\.[\w-]+`, removed),
		p(`[\w.%+-]+@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)*\.[A-Za-z]{2,}\b`, "<email>"),
		p(`(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|\b[0-9a-f]{8}-[0-9a-f]{16}\b`, "<uuid>"),
		p(`(?i)((?:/|\\/|%2F)(?:Users|home)(?:/|\\/|%2F))[^/\\\s"':%<]+`, "${1}<user>"),
	}
})

var (
	// setting is a name and its value: quoted, or else up to the end of the line.
	setting = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)((?:` + secretWords + `)["']?[ \t]*[:=][ \t]*)("(?:[^"\\\n]|\\.)*"|'[^'\n]*'|[^=:\s][^\n]*)`)
	})
	version = regexp.MustCompile(`^["']?\d+\.\d+(\.\w+)*["']?(\s|,|$)`)
)

// Redactor removes what identifies a person or lets someone act as them.
type Redactor struct {
	literals []pattern
	names    *names
}

// Redact gives text that is safe to post.
func (r *Redactor) Redact(text string) string {
	text = strings.ToValidUTF8(text, "?")
	for _, literal := range r.literals {
		text = literal.find.ReplaceAllString(text, literal.replace)
	}
	for _, p := range patterns() {
		text = p.find.ReplaceAllString(text, p.replace)
	}
	return r.names.redact(setting().ReplaceAllStringFunc(text, redactSetting))
}

func redactSetting(match string) string {
	parts := setting().FindStringSubmatch(match)
	name, value := parts[1], parts[2]
	switch {
	case version.MatchString(value) && !strings.Contains(strings.ToLower(name), "pass"):
		// A package such as google-auth. The rest of its line may still hold a secret.
		return name + setting().ReplaceAllStringFunc(value, redactSetting)
	case value[0] == '"' || strings.Contains(name, `"`):
		return name + `"` + removed + `"` + value[len(strings.TrimRight(value, ",")):] // JSON stays JSON
	}
	return name + removed
}
