package bundle

import (
	"cmp"
	"io/fs"
	"net/url"
	"os"
	"os/user"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"metalready/assets"
)

// Identity is what is known to identify the user, or to be a secret of theirs.
type Identity struct {
	Homes   []string
	Names   []string // account and real names
	Hosts   []string
	Secrets []string
}

// CurrentIdentity asks the system and the environment.
func CurrentIdentity(home string) Identity {
	realHome, _ := filepath.EvalSymlinks(home)
	host, _ := os.Hostname()
	shortHost, _, _ := strings.Cut(host, ".")
	id := Identity{Homes: []string{home, realHome}, Names: []string{os.Getenv("USER"), os.Getenv("LOGNAME")}, Hosts: []string{host, shortHost}}
	if parent := filepath.Base(filepath.Dir(home)); parent == "Users" || parent == "home" {
		id.Names = append(id.Names, filepath.Base(home))
	}
	if account, err := user.Current(); err == nil {
		id.Homes, id.Names = append(id.Homes, account.HomeDir), append(id.Names, account.Username, account.Name)
	}
	secretName := regexp.MustCompile(`(?i)token|secret|passw|key|credential`)
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		if address, err := url.Parse(value); err == nil && address.User != nil {
			password, _ := address.User.Password()
			id.Secrets = append(id.Secrets, password)
		} else if secretName.MatchString(name) && !filepath.IsAbs(value) {
			id.Secrets = append(id.Secrets, value)
		}
	}
	return id
}

// NewRedactor makes a redactor for one identity.
func NewRedactor(id Identity) *Redactor {
	r := &Redactor{names: &names{everywhere: map[string]string{}}}
	literal := func(find, replace string) {
		r.literals = append(r.literals, pattern{regexp.MustCompile(find), replace})
	}
	quote := func(text string) string { return regexp.QuoteMeta(strings.ToValidUTF8(text, "?")) }
	longestFirst := func(list []string) []string {
		return slices.SortedFunc(slices.Values(list), func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	}
	for _, secret := range longestFirst(id.Secrets) {
		if len(secret) >= 8 && !isCommon(secret) {
			literal(quote(secret), removed)
		}
	}
	for _, home := range longestFirst(id.Homes) {
		for _, form := range []string{home, strings.ReplaceAll(home, "/", `\/`), (&url.URL{Path: home}).EscapedPath()} {
			if len(home) > 1 {
				literal(`(?m)(^|[^\w.-]|\\[nt]|/private|/Data)`+quote(form)+`([^\w-]|$)`, "${1}~${2}")
			}
		}
	}
	for placeholder, list := range map[string][]string{"<host>": id.Hosts, "<user>": id.Names} {
		for _, name := range list {
			r.names.add(name, placeholder)
		}
	}
	slices.SortFunc(r.names.inPlaces, func(a, b pattern) int { return cmp.Compare(len(b.find.String()), len(a.find.String())) })
	return r
}

// names removes people's and hosts' names, while hashes and symbols that happen to hold
// the same letters stay. A name that is also a word of this field, such as max or python,
// is removed only where it stands for someone.
type names struct {
	inPlaces   []pattern
	everywhere map[string]string // lower-case word to placeholder
}

var (
	letters = regexp.MustCompile(`\pL+`)
	token   = regexp.MustCompile(`[\pL\d_$]+`)
	opaque  = regexp.MustCompile(`^_|[0-9a-f]{7}.*\d|\d.*[0-9a-f]{7}|^\w{32,}$|^(py\d*)?h[0-9a-f]{7}`)
)

func (n *names) add(name, placeholder string) {
	name = strings.TrimSpace(strings.ToValidUTF8(name, "?"))
	if name == "" || name == "localhost" {
		return
	}
	place := func(before, after string) {
		find := regexp.MustCompile(`(?im)(` + before + `)` + regexp.QuoteMeta(name) + `(` + after + `)`)
		n.inPlaces = append(n.inPlaces, pattern{find, "${1}" + placeholder + "${2}"})
	}
	const start, end = `^|[^\pL\d_]`, `[^\pL\d_]|$`
	words := letters.FindAllString(name, -1)
	switch {
	case len(words) == 1 && words[0] == name && isCommon(name):
		place(`\b(?:user|username|logname|login|owner|author|host|hostname)["']?\s*[:=]?\s*["']?|~|\bDarwin |uid=\d+\(|-of-|\w@`, `[^\w.]|$`)
		place(start, `@[A-Za-z<]|['’]s\b|\.local\b`)
	case len(name) > 1 && len(words) > 0:
		if len(words) > 1 || words[0] != name {
			place(start, end)
		}
		for _, word := range words {
			if (word == name || len(word) > 2 && placeholder == "<user>") && !isCommon(word) {
				n.everywhere[strings.ToLower(word)] = placeholder
			}
		}
	}
}

func (n *names) redact(text string) string {
	for _, p := range n.inPlaces {
		// Twice, because neighbours share the character between them.
		text = p.find.ReplaceAllString(p.find.ReplaceAllString(text, p.replace), p.replace)
	}
	return token.ReplaceAllStringFunc(text, func(token string) string {
		redacted := letters.ReplaceAllStringFunc(token, n.redactWord)
		if redacted != token && opaque.MatchString(token) {
			return token
		}
		return redacted
	})
}

func (n *names) redactWord(word string) string {
	lower := strings.ToLower(word)
	for name, placeholder := range n.everywhere {
		// A long name is unmistakable even inside a word, as in alicesmacbook.
		if lower == name || lower == name+"s" || len(name) >= 6 && strings.Contains(lower, name) && !isCommon(lower) {
			return placeholder
		}
	}
	return word
}

// vocabulary is every word of the built-in locks, workloads and known failures, and the
// words of accounts and Macs that they lack.
var vocabulary = sync.OnceValue(func() map[string]bool {
	text := "admin root user test guest runner dev ubuntu debian mac macbook imac mini air pro max ultra studio core super " +
		"apple intel amd radeon iris vega xeon darwin linux host local home lib bin var opt usr src site pass fail warn machine"
	_ = fs.WalkDir(assets.Files, ".", func(path string, _ fs.DirEntry, _ error) error {
		data, _ := assets.Files.ReadFile(path)
		text += " " + regexp.MustCompile(`https://\S+|\b\w*\d\w*\b`).ReplaceAllString(string(data), " ")
		return nil
	})
	words := map[string]bool{}
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) }) {
		words[word] = true
	}
	return words
})

func isCommon(word string) bool { return vocabulary()[strings.ToLower(word)] }
