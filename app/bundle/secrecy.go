package bundle

import (
	"regexp"
	"slices"
	"strings"
)

// secrecy is what a name says of its value.
type secrecy int

const (
	open     secrecy = iota
	ifRandom         // key: far more often a dictionary's than a service's
	ifMixed          // token
	secret           // api_key
	password         // which may hold spaces
)

var nameWord = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+`)

func secrecyOf(name string) secrecy {
	names := known().Names
	words := nameWord.FindAllString(name[max(0, len(name)-80):], -1)
	if len(words) == 0 {
		return open
	}
	for i := range words {
		words[i] = strings.ToLower(words[i])
	}
	last, joined := words[len(words)-1], strings.Join(words, "")
	endsIn := func(list []string) bool {
		return slices.ContainsFunc(list, func(end string) bool { return strings.HasSuffix(joined, end) })
	}
	// A word of three or four letters ends too many others: monkey, bypass.
	holds := func(word string) bool {
		return slices.Contains(words, word) || len(word) > 4 && strings.Contains(joined, word)
	}
	isQualified, isVague := slices.Contains(names.Qualified, last), slices.Contains(names.Vague, last)
	switch {
	case endsIn(names.Password):
		return password
	case endsIn(names.Secret):
		return secret
	case len(words) > 1 && slices.Contains(names.Innocent, words[len(words)-2]):
		return open
	case len(words) > 1 && (isQualified || isVague && name == strings.ToUpper(name)), name == "TOKEN":
		return secret
	case isQualified, last == "auth", slices.ContainsFunc(names.Password, holds):
		return ifMixed
	}
	for _, list := range [][]string{names.Secret, names.Qualified, names.Vague} {
		if slices.ContainsFunc(list, holds) {
			return ifRandom
		}
	}
	return open
}

// after corrects a name's secrecy by the word before it, as in "API key" and "unexpected token".
func (s secrecy) after(word, name string) secrecy {
	switch word = strings.ToLower(word); {
	case s >= secret:
	case slices.Contains(known().Names.Secret, word+strings.ToLower(name)):
		return secret
	case slices.Contains(known().Names.Innocent, word):
		return ifRandom
	}
	return s
}

var (
	versionOrCount = regexp.MustCompile(`^[<>=~^v]*\d+\.\d+[a-z\d.+*%/=_-]*$|^\d{1,4}$`)
	longWord       = regexp.MustCompile(`^[A-Za-z0-9+/=]{12,}$`)
	filePath       = regexp.MustCompile(`^(?:~|\.{1,2})?/[\w.-]+(?:/|$)`)
)

// covers reports whether a value is secret under a name of this secrecy.
func (s secrecy) covers(value string) bool {
	switch {
	case s == open, isStandIn(value):
		return false
	case s == password:
		return true
	case versionOrCount.MatchString(value), filePath.MatchString(value) && (s < secret || count(value, isUpper)*4 < len(value)):
		return false
	}
	return s == secret || s == ifMixed && (looksMixed(value) || longWord.MatchString(value)) || looksRandom(value)
}
