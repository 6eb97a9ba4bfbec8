package bundle

import (
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"metalready/assets"
)

var (
	// Letters that are more than a plain one with a mark.
	plainLetters = strings.NewReplacer("ß", "ss", "æ", "ae", "œ", "oe", "ø", "o", "ł", "l", "đ", "d", "ð", "d", "þ", "th", "ı", "i")
	spelledOut   = strings.NewReplacer("ä", "ae", "ö", "oe", "ü", "ue", "å", "aa", "ø", "oe")
)

// fold gives a text in lower case and without accents, however those were encoded.
func fold(text string) string {
	unmarked := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFD.String(text))
	return plainLetters.Replace(unmarked)
}

// spellings gives the ways in which file systems, accounts and hosts write a name.
func spellings(name string) []string {
	composed := norm.NFC.String(strings.ToValidUTF8(name, "?"))
	lower := strings.ToLower(composed)
	all := []string{composed, norm.NFD.String(composed), fold(lower), fold(spelledOut.Replace(lower))}
	return slices.CompactFunc(all, strings.EqualFold)
}

// inPlace finds a name in any spelling between two patterns.
func inPlace(before, name, after, becomes string) finder {
	r := rule{Becomes: becomes}
	var quoted []string
	for _, spelling := range spellings(name) {
		r.Needs, quoted = append(r.Needs, strings.ToLower(spelling)), append(quoted, regexp.QuoteMeta(spelling))
	}
	r.pattern = regexp.MustCompile(`(?i)(?:` + before + `)(` + strings.Join(quoted, "|") + `)(?:` + after + `)`)
	return r.find
}

var (
	letters = regexp.MustCompile(`[\pL\pM]+`)
	token   = regexp.MustCompile(`[\pL\pM\d_$]+`)
	opaque  = regexp.MustCompile(`^_|[0-9a-f]{7}.*\d|\d.*[0-9a-f]{7}|^\w{32,}$|^(py\d*)?h[0-9a-f]{7}`)
)

// nameFinders find people's and hosts' names. A name that is also a word of this field, such
// as max or python, is found only where it stands for someone.
func nameFinders(id Identity) (finders []finder) {
	const start, end = `^|[^\pL\d_]`, `[^\pL\d_]|$`
	const label = `\b(?:user|username|logname|login|owner|author|host|hostname)["']?\s*[:=]?\s*["']?|~|\bDarwin |uid=\d+\(|-of-|\w@`
	everywhere := nameWords{}
	add := func(name, becomes string) {
		words := letters.FindAllString(name, -1)
		isOneWord := len(words) == 1 && words[0] == name
		if len(words) == 0 || name == "localhost" {
			return
		}
		if isOneWord && isCommon(fold(name)) {
			finders = append(finders, inPlace(label, name, `[^\w.]|$`, becomes), inPlace(start, name, `@[A-Za-z<]|['’]s\b|\.local\b`, becomes))
		} else if !isOneWord {
			finders = append(finders, inPlace(start, name, end, becomes))
		}
		for _, word := range words {
			for _, spelling := range spellings(word) {
				if (isOneWord && len(word) > 1 || len(word) > 2 && becomes == "<user>") && !isCommon(spelling) {
					everywhere[fold(spelling)] = becomes
				}
			}
		}
	}
	for _, host := range id.Hosts {
		add(strings.TrimSpace(host), "<host>")
	}
	for _, name := range id.Names {
		add(strings.TrimSpace(name), "<user>")
	}
	return append(finders, everywhere.find, accountFolders(id.Homes))
}

var accountFolder = rule{
	Needs: []string{"users", "home"}, Becomes: "<user>",
	pattern: regexp.MustCompile(`(?i)(?:/(?:Users|home)/|:\\+Users\\+)([^/\\\s"':%<\x1b]+)`),
}

// accountFolders finds anybody's name in a path. In a home that is itself called home, it is no name.
func accountFolders(homes []string) finder {
	return func(text string, found mark) {
		accountFolder.find(text, func(start, end int, becomes string) {
			isInside := func(home string) bool { return strings.Count(home, "/") > 1 && strings.HasSuffix(text[:start-1], home) }
			if !slices.ContainsFunc(homes, isInside) {
				found(start, end, becomes)
			}
		})
	}
}

// nameWords maps folded words to what stands for them.
type nameWords map[string]string

// find leaves the hashes and symbols that happen to hold a name's letters.
func (n nameWords) find(text string, found mark) {
	for _, at := range token.FindAllStringIndex(text, -1) {
		whole := text[at[0]:at[1]]
		if !n.occursIn(fold(whole)) || opaque.MatchString(whole) {
			continue
		}
		for _, word := range letters.FindAllStringIndex(whole, -1) {
			if becomes := n.standIn(whole[word[0]:word[1]]); becomes != "" {
				found(at[0]+word[0], at[0]+word[1], becomes)
			}
		}
	}
}

func (n nameWords) occursIn(folded string) bool {
	for name := range n {
		if strings.Contains(folded, name) {
			return true
		}
	}
	return false
}

func (n nameWords) standIn(word string) string {
	folded := fold(word)
	for name, becomes := range n {
		// A long name is unmistakable even inside a word, as in alicesmacbook.
		if (folded == name || folded == name+"s" || len(name) >= 6 && strings.Contains(folded, name)) && !isCommon(word) {
			return becomes
		}
	}
	return ""
}

// vocabulary is every word of the built-in locks, workloads and known failures, and the
// words of accounts and Macs that they lack.
var vocabulary = sync.OnceValue(func() map[string]bool {
	text := "admin root user test guest runner dev ubuntu debian mac macbook imac mini air pro max ultra studio core super " +
		"apple intel amd radeon iris vega xeon darwin linux host local home lib bin var opt usr src site pass fail warn machine"
	_ = fs.WalkDir(assets.Files, ".", func(path string, _ fs.DirEntry, _ error) error {
		if data, _ := assets.Files.ReadFile(path); path != catalogueFile {
			text += " " + regexp.MustCompile(`https://\S+|\b\w*\d\w*\b`).ReplaceAllString(string(data), " ")
		}
		return nil
	})
	words := map[string]bool{}
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) }) {
		words[word] = true
	}
	return words
})

func isCommon(word string) bool { return vocabulary()[strings.ToLower(word)] }
