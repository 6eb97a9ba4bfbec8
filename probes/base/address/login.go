// Package address tells the secrets in an address from the rest. There are two kinds. A login
// is never stored. A token in the path or the query cannot be done without, so it is stored
// for this user alone, and never shown or handed on.
package address

import (
	"net/url"
	"regexp"
	"strings"
)

var (
	inText      = regexp.MustCompile("[A-Za-z][\\w+.-]*://[^\\s`\"]*[^\\s`\"'),.:;]")
	hostAndPort = regexp.MustCompile(`^(?:\[[\w:]*\]|[^:@]*)(?::\d*)?$`)
	domain      = regexp.MustCompile(`^(?:[\w-]+\.)+[A-Za-z]{2,}(?:[:/'),;]|$)|^\d+(?:\.\d+){3}|^localhost`)
)

const longestHost = 256

// LoginEnd gives the offset of the @ that ends the user and password in what follows an
// address's "://", or -1. People paste passwords with / and @ unescaped, while a path may
// hold an @ too, as in lib.git@v3.0.0.
func LoginEnd(rest string) int {
	authority := rest[:strings.IndexAny(rest+"/", "/?#")]
	end := strings.LastIndex(authority, "@")
	isHost := hostAndPort.MatchString(authority)
	if !strings.Contains(authority, ":") || end < 0 && isHost && domain.MatchString(authority) {
		return end
	}
	for at := len(authority); at < len(rest); at++ {
		if rest[at] != '@' || strings.HasSuffix(rest[:at], ".git") {
			continue
		}
		if end < 0 && !isHost || domain.MatchString(rest[at+1:min(len(rest), at+longestHost)]) {
			end = at
		}
	}
	return end
}

// Each rewrites every address in a text.
func Each(text string, rewrite func(address string) string) string {
	if !strings.Contains(text, "://") {
		return text
	}
	return inText.ReplaceAllStringFunc(text, rewrite)
}

// WithoutLogin takes the logins out of a text's addresses. ssh's user name is no secret, and is needed.
func WithoutLogin(text string) string {
	return Each(text, func(address string) string {
		scheme, rest, _ := strings.Cut(address, "://")
		end := LoginEnd(rest)
		if end < 0 {
			return address
		}
		if strings.HasSuffix(scheme, "ssh") {
			user, _, _ := strings.Cut(rest[:end], ":")
			return scheme + "://" + user + rest[end:]
		}
		return scheme + "://" + rest[end+1:]
	})
}

// Same reports whether two addresses are of one place, whoever logs in there.
func Same(a, b string) bool {
	return strings.TrimRight(WithoutLogin(a), "/") == strings.TrimRight(WithoutLogin(b), "/")
}

// Unescaped undoes the %-escapes in a part of an address. A stray % leaves the text as it is.
func Unescaped(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}
