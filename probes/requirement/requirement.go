// Package requirement reads one package as pip or conda is asked for it, whether the line was
// typed or stands in a file. pep508 has the strict standard; this also has what people write.
package requirement

import "metalready/probes/base/lazy"

// Kind is where a package comes from.
type Kind int

// Kinds.
const (
	Pip    Kind = iota // an index
	Conda              // a channel
	Direct             // an address or a path
)

// Requirement is one package that is asked for.
type Requirement struct {
	Kind Kind
	// Name is normalised for pip, and in lower case for conda. For Direct it is empty if neither
	// the line nor a wheel's file name gives it.
	Name string
	// Specifier is PEP 440's, also for conda, with any local part such as +cu121 kept.
	// For Direct it is ==VERSION where the name of a wheel shows that.
	Specifier string
	Extras    []string
	Marker    string
	// Place is conda's channel, or for Direct an address or an absolute path, which need not exist.
	Place    string
	Editable bool
	// CondaVersions is Specifier in conda's words, which can also give alternatives.
	CondaVersions, Build string
}

// Mistake says, in whole sentences, why a line cannot be read. It never quotes an address.
type Mistake string

func (m Mistake) Error() string { return string(m) }

var pattern = lazy.Regexp
