package bundle

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"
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
	token   = regexp.MustCompile(`[\pL\pM\d]+`)
	// hump is a word of a name in camel case.
	hump        = regexp.MustCompile(`\p{Lu}?[\p{Ll}\pM]+`)
	hashOrBuild = regexp.MustCompile(`^(?:py\d*)?h?[0-9a-f]{7,}$`)
	technical   = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("(?:" + strings.Join(known().People.Technical, ")|(?:") + ")")
	})
)

// nameFinders find people's and hosts' names. One that identifies nobody, such as admin or
// python, is found only where it stands for someone.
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
		if isOneWord && isGeneric(fold(name)) {
			finders = append(finders, inPlace(label, name, `[^\w.]|$`, becomes), inPlace(start, name, `@[A-Za-z<]|['’]s\b|\.local\b`, becomes))
		} else if !isOneWord {
			finders = append(finders, inPlace(start, name, end, becomes))
		}
		for _, word := range words {
			switch {
			case len(word) < 2 || isGeneric(fold(word)) || !isOneWord && becomes != "<user>":
			case len(word) == 2 && !isOneWord: // as a word of its own, it is too often English
				finders = append(finders, inPlace(`[/_]`, word, `[/_.-]|$`, becomes), inPlace(start, word, `[/_]`, becomes))
			default:
				for _, spelling := range spellings(word) {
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

// find leaves the hashes, symbols and terms that happen to hold a name's letters.
func (n nameWords) find(text string, found mark) {
	if !n.occursIn(fold(text)) {
		return
	}
	terms := technical().FindAllStringIndex(text, -1)
	for _, at := range token.FindAllStringIndex(text, -1) {
		for len(terms) > 0 && terms[0][1] <= at[0] {
			terms = terms[1:]
		}
		whole := text[at[0]:at[1]]
		isTerm := len(terms) > 0 && terms[0][0] <= at[0]
		if isTerm || !n.occursIn(fold(whole)) || hashOrBuild.MatchString(whole) {
			continue
		}
		for _, word := range slices.Concat(letters.FindAllStringIndex(whole, -1), hump.FindAllStringIndex(whole, -1)) {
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
		if (folded == name || folded == name+"s" || len(name) >= 6 && strings.Contains(folded, name)) && !isGeneric(word) {
			return becomes
		}
	}
	return ""
}

func isGeneric(word string) bool {
	return slices.Contains(known().People.Generic, strings.ToLower(word))
}
