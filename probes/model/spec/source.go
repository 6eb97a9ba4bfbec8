package spec

import (
	"slices"

	"metalready/probes/base/address"
)

// Source is an index or a page of links that a project names. A name that it has comes only
// from there, since a namesake elsewhere is a stranger's.
type Source struct {
	// Address is stored without its login. In an export it may be cut, as by address.Public.
	Address    string `json:"address"`
	Name       string `json:"name,omitempty"`        // uv's, under which its login may be in variables
	NeedsLogin bool   `json:"needs_login,omitempty"` // the project's files have one for it
	Search
	Assigned []string `json:"assigned,omitempty"` // the packages that the project takes from here
	Except   []string `json:"except,omitempty"`   // and those that it takes from elsewhere
	Supplied []string `json:"supplied,omitempty"` // those that have come from here
	// Declined says that the user has chosen their own index in its place.
	Declined bool `json:"declined,omitempty"`
}

// Search is how the project's own tool uses a source. Sources are asked in their order.
type Search struct {
	Links    bool `json:"links,omitempty"`    // it is one page or folder with every file
	Pooled   bool `json:"pooled,omitempty"`   // as with pip, the best version of all pooled sources wins
	Explicit bool `json:"explicit,omitempty"` // it serves only the packages that are assigned to it
	Replaces bool `json:"replaces,omitempty"` // the public index is not searched beside it
}

// Same reports whether two sources are one place.
func (s Source) Same(other Source) bool { return address.Same(s.Address, other.Address) }

// MayServe reports whether the project lets a package come from here.
func (s Source) MayServe(name string) bool {
	return slices.Contains(s.Assigned, name) || !s.Explicit && !slices.Contains(s.Except, name)
}

// InUse leaves out the sources that the user has declined.
func InUse(sources []Source) []Source {
	return slices.DeleteFunc(slices.Clone(sources), func(source Source) bool { return source.Declined })
}
