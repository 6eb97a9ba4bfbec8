package network

import (
	"regexp"
	"slices"
)

// With gives the settings with further indexes, after the user's own.
func (s PipSettings) With(indexes []string) PipSettings {
	s.Indexes, s.Route = slices.Concat(s.Indexes, indexes), s.Reaching(indexes...)
	return s
}

// WithoutLogin gives an address without its name and password.
func WithoutLogin(address string) string {
	return regexp.MustCompile(`://[^/?#]*@`).ReplaceAllString(address, "://")
}
