package spec

import (
	"encoding/json"
	"regexp"
	"slices"
)

// A login is in a request's Line only between typing and building: String and the stored form lack it.
var (
	webLogin    = regexp.MustCompile(`(?i)(https?://)[^/\s]*@`)
	sshPassword = regexp.MustCompile(`(ssh://[^/:@\s]*):[^/\s]*@`)
)

// WithoutLogin takes the logins out of a text's addresses. ssh's user name is no secret, and is needed.
func WithoutLogin(text string) string {
	return sshPassword.ReplaceAllString(webLogin.ReplaceAllString(text, "$1"), "$1@")
}

// MarshalJSON leaves the login out.
func (r Request) MarshalJSON() ([]byte, error) {
	type fields Request
	r.Line = WithoutLogin(r.Line)
	return json.Marshal(fields(r))
}

// MarshalJSON leaves the logins out.
func (p Project) MarshalJSON() ([]byte, error) {
	type fields Project
	p.Asked = slices.Clone(p.Asked)
	for i, line := range p.Asked {
		p.Asked[i] = WithoutLogin(line)
	}
	return json.Marshal(fields(p))
}
