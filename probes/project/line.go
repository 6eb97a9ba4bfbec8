package project

import "metalready/probes/model/spec"

// Kind is what a line is.
type Kind int

// Kinds.
const (
	Pip        Kind = iota // a package from an index
	Conda                  // a conda package
	Direct                 // a package from an address or a path
	Constraint             // limits a package's versions, and asks for nothing
	Index                  // an index or a page of links, at Place
	Channel                // a conda channel, named by Place
	Option                 // any other of pip's options, and includes that were followed
	Import                 // a module that its code imports, in a project with no list of packages
	Unreadable             // Problem says why
)

// Line is one entry of a dependency file, or one package of a `pip install` in a notebook.
type Line struct {
	Kind  Kind
	Text  string // as written, without comments, hashes and passwords
	Where string // such as "requirements.txt, line 3"
	// Name is normalised for pip, in lower case for conda, and the top module for Import.
	// For Direct it is empty if neither the line nor a wheel's file name gives it.
	Name string
	// Specifier is PEP 440's, also for conda and Poetry, with any local part such as +cu121 kept.
	// For Direct it is ==VERSION where the name of a wheel shows that.
	Specifier string
	Extras    []string
	Marker    string
	Build     string // conda's build string
	// Place is, for Direct, an address or an absolute path, which need not exist. For Pip it is
	// the index that the project names for this very package, and for Conda the channel.
	// An address keeps its password here.
	Place    string
	Editable bool
	Locked   bool // it is in a lock only because another line needs it
	Optional bool // for Import: as for Module, of every import under this top module
	Problem  string
	// Hashes, as ALGORITHM:HEX, are those of the files that the author accepts for it.
	Hashes []string
	// Search, for Index, is how the file's own tool uses it. Name is then uv's name for it.
	Search spec.Search
	// Serves, for an Index that one command names, lists that command's packages.
	Serves []string
}
