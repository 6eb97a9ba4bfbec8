package spec

import (
	"slices"

	"metalready/probes/pep508"
	"metalready/probes/pyenv"
)

// Mend is a package that a project's code turned out to need, or to need in another version than its lines gave.
type Mend struct {
	Name    string `json:"name"`
	Version string `json:"version,omitempty"` // "" for any
	Why     string `json:"why"`
	// Instead is the project's own line for it, if there was one. Once that changes, the mend lapses.
	Instead string `json:"instead,omitempty"`
}

// Request asks for the package, with the extras of the line that it replaces.
func (m Mend) Request() Request {
	replaced, _ := pep508.Parse(m.Instead)
	line := pep508.Requirement{Name: m.Name, Extras: replaced.Extras}
	if m.Version != "" {
		line.Specifier = "==" + m.Version
	}
	return Request{Manager: pyenv.Pip, Name: m.Name, Line: line.String()}
}

// WithMends gives a list in which each further mend replaces an earlier one of its package.
func WithMends(mends []Mend, more ...Mend) []Mend {
	mends = slices.Clone(mends)
	for _, mend := range more {
		mends = append(slices.DeleteFunc(mends, func(old Mend) bool { return old.Name == mend.Name }), mend)
	}
	return mends
}
