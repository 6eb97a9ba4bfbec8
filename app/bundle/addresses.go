package bundle

import (
	"regexp"
	"strings"

	"metalready/probes/base/address"
)

// bareLogin is user:password@host with no scheme, as proxies are given.
var bareLogin = rule{
	Needs: []string{"@"}, Test: "login",
	pattern: regexp.MustCompile(`(?:^|[\s="'(])([\w.%\\-]+:[^\s"/\\][^\s"]*)@(?:(?:[\w-]+\.)+[\w-]+|localhost|[\w-]+:\d{2,5}\b)`),
}

// notLogin is URL-encoded prose or an address, which the decoded reading judges.
var notLogin = regexp.MustCompile(`(?i)%0A|:%2[0F]`)

// findLogins finds users and passwords in addresses.
func findLogins(text string, found mark) {
	at := 0
	for part := range strings.SplitAfterSeq(text, "://") {
		rest := part[:strings.IndexAny(part+" ", " \t\r\n\"")]
		if end := address.LoginEnd(rest); at > 0 && end > 0 && rest[:end] != "git" {
			found(at, at+end, "")
		}
		at += len(part)
	}
	bareLogin.find(text, found)
}

var (
	email = rule{
		Needs: []string{"@"}, Test: "email", Becomes: "<email>",
		pattern: regexp.MustCompile(`([\pL\pM\w.+-]+@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)*\.[A-Za-z]{2,}\b(?:\(|%28)?)`),
	}
	// notEmail is a repository (also behind an escape), its revision, a picture's scale, or a product of matrices.
	notEmail = regexp.MustCompile(`(?:^|\.|^[nt]|^\d[\dA-F])git@|@(?:v\d+\.|\d+\.\d|\dx\.)|(?:\(|%28)$`)
)

// findAddresses finds logins and e-mail addresses. A password with its host looks like the latter.
func findAddresses(text string, found mark) {
	endsLogin := map[int]bool{}
	findLogins(text, func(start, end int, becomes string) {
		endsLogin[end] = true
		found(start, end, becomes)
	})
	email.find(text, func(start, end int, becomes string) {
		if !endsLogin[start+strings.Index(text[start:end], "@")] {
			found(start, end, becomes)
		}
	})
}
