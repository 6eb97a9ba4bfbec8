package project

import (
	"cmp"
	"strings"

	"metalready/probes/model/spec"
	"metalready/probes/pep508"
	"metalready/probes/requirement"
)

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
	Apt                    // one of Debian's packages, which a notebook installs
)

// Line is one entry of a dependency file, or one package of a `pip install` in a notebook.
type Line struct {
	Kind  Kind
	Text  string // as written, without comments, hashes and passwords
	Where string // such as "requirements.txt, line 3"
	// These are as in a requirement.Requirement. For Import, Name is the top module.
	Name      string
	Specifier string
	Extras    []string
	Marker    string
	Build     string // conda's build string
	// Place is, for Direct, an address or an absolute path, which need not exist. For Pip it is
	// the index that the project names for this very package, and for Conda the channel.
	// An address keeps its password here.
	Place     string
	Editable  bool
	Locked    bool // it is in a lock only because another line needs it
	Optional  bool // for Import: as for Module, of every import under this top module
	FromProse bool // its version is from a sentence or a table, where a number may be anything
	Problem   string
	// Obstacle, for Direct, is why nothing can be built from its Place: see requirement.Obstacle.
	Obstacle error
	// Hashes, as ALGORITHM:HEX, are those of the files that the author accepts for it.
	Hashes []string
	// Search, for Index, is how the file's own tool uses it. Name is then uv's name for it.
	Search spec.Search
	// Serves, for an Index that one command names, lists that command's packages.
	Serves []string
}

var (
	kindOf   = map[requirement.Kind]Kind{requirement.Pip: Pip, requirement.Conda: Conda, requirement.Direct: Direct}
	fileHash = pattern(`#((sha\d+|md5)=\w+|(sha256:)?[0-9a-f]{32,})$`)
)

// lineOf takes what the parser made of a text.
func lineOf(r requirement.Requirement, mistake error) Line {
	if mistake != nil {
		return Line{Kind: Unreadable, Problem: mistake.Error()}
	}
	return Line{Kind: kindOf[r.Kind], Name: r.Name, Specifier: r.Specifier, Extras: r.Extras, Marker: r.Marker,
		Build: r.Build, Place: r.Place, Editable: r.Editable}
}

func (l Line) written(text, where string) Line {
	l.Text, l.Where = fileHash().ReplaceAllString(text, ""), where
	return l
}

func parsePip(text, where, dir string) Line {
	return lineOf(requirement.ParsePip(text, dir)).written(text, where)
}

func parseConda(text, where string) Line {
	return lineOf(requirement.ParseConda(text)).written(text, where)
}

// withMarker adds a condition to a line.
func withMarker(line Line, marker string) Line {
	marker = strings.TrimSpace(marker)
	if _, err := pep508.AnyTarget.Applies(marker, ""); err != nil && line.Kind != Unreadable {
		return Line{Kind: Unreadable, Text: line.Text, Where: line.Where, Problem: requirement.ErrMarker.Error()}
	}
	line.Marker = pep508.Both(line.Marker, marker)
	return line
}

// setPlace makes the line a direct one.
func (l *Line) setPlace(place, dir string) {
	at := requirement.At(place, dir)
	l.Kind, l.Name, l.Place, l.Specifier = Direct, cmp.Or(l.Name, at.Name), at.Place, at.Specifier
}
