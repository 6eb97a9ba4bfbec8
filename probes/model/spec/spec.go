// Package spec is what a user wants of an environment: a stack, and the packages that they
// asked for. A lock is one exact way to meet it.
package spec

import (
	"slices"
	"strings"

	"metalready/probes/base/address"
	"metalready/probes/pep508"
	"metalready/probes/pyenv"
)

// Spec is stored with each state of an environment.
type Spec struct {
	Stack []Request `json:"stack"` // what the recipe names
	// Protected holds what the stack's proof rests on. Everything else may move.
	Protected []Limit   `json:"protected"`
	Asked     []Request `json:"asked,omitempty"`
	Project   *Project  `json:"project,omitempty"`
	// Sources are a project's own, on which the user has decided.
	Sources []Source `json:"sources,omitempty"`
	// Variables are a project's, as NAME=VALUE. The environment's Python sets them, unless the user has.
	Variables []string `json:"variables,omitempty"`
	// Hashes holds releases, as NAME==VERSION, to the files that a project lists, as ALGORITHM:HEX.
	Hashes map[string][]string `json:"hashes,omitempty"`
}

// Project is what a spec was made from.
type Project struct {
	Folder string   `json:"folder"`
	Paths  []string `json:"paths"`           // what the user gave: the folder, or files
	Files  []string `json:"files,omitempty"` // what was chosen
	Stack  string   `json:"stack,omitempty"` // if the user chose one
	Digest string   `json:"digest"`          // of what it needed
	Asked  []string `json:"asked,omitempty"` // the lines of Asked that are the project's
	// AsOf is absent from a spec that was made before projects were dated.
	AsOf   *AsOf   `json:"as_of,omitempty"`
	Python string  `json:"python,omitempty"` // if the user chose one
	Part   string  `json:"part,omitempty"`   // if the user chose one: Folder, as named from the top of what they gave
	Pins   []Limit `json:"pins,omitempty"`   // the versions of its frameworks that the user chose over its own
	// KeepFramework says that the user wants its own release of the framework, and not the newest.
	KeepFramework bool `json:"keep_framework,omitempty"`
	// OwnPython is what the project itself selected, as by .python-version, so that a change of it is followed.
	OwnPython string `json:"own_python,omitempty"`
	Mends     []Mend `json:"mends,omitempty"`
	// Searched is the digest of the names in its code for which releases were last searched.
	Searched string `json:"searched,omitempty"`
	// Roots are the folders of its own packages, which the environment's Python searches.
	Roots []string `json:"roots,omitempty"`
}

// AsksFor reports whether a request is one of the project's own.
func (p *Project) AsksFor(request Request) bool {
	return p != nil && slices.ContainsFunc(p.Asked, func(line string) bool { return address.Public(line) == address.Public(request.Line) })
}

// Request is one wanted package.
type Request struct {
	Manager string `json:"manager"`        // pyenv.Pip or pyenv.Conda
	Name    string `json:"name,omitempty"` // normalised; unknown for a direct one until it is built
	// Line is a PEP 508 requirement or a conda match spec. For a direct request it is an
	// address or an absolute path, with any extras in Extras.
	Line     string   `json:"line"`
	Direct   bool     `json:"direct,omitempty"`
	Editable bool     `json:"editable,omitempty"`
	Extras   []string `json:"extras,omitempty"`
	// Hashes, as ALGORITHM:HEX, are those of which the archive that is built must have one.
	Hashes []string `json:"hashes,omitempty"`
}

// Limit holds a package to some versions, whichever manager installs it.
type Limit struct {
	Name      string `json:"name"`
	Specifier string `json:"specifier"` // PEP 440
}

func (l Limit) String() string { return l.Name + l.Specifier }

// Exact reports whether the limit leaves the package no room to move.
func (l Limit) Exact() bool { return strings.HasPrefix(l.Specifier, "==") }

// Named makes the request for any version of a package.
func Named(manager, name string) Request { return Request{Manager: manager, Name: name, Line: name} }

func (r Request) String() string {
	text := address.Public(r.Line)
	if len(r.Extras) > 0 {
		text += "[" + strings.Join(r.Extras, ",") + "]"
	}
	if r.Editable {
		return "-e " + text
	}
	return text
}

// Requirement gives the request as a line that a resolver can read: a direct one by its name.
func (r Request) Requirement() string {
	if r.Direct {
		return Request{Line: r.Name, Extras: r.Extras}.String()
	}
	return r.Line
}

// Admits reports whether an installed package is of a version that the request accepts.
func (r Request) Admits(pkg *pyenv.Package) bool {
	if r.Manager == pyenv.Conda {
		return !pyenv.CondaRefuses(strings.Fields(strings.TrimPrefix(r.Line, r.Name)), pkg)
	}
	requirement, _ := pep508.Parse(r.Requirement())
	return pep508.Meets(pkg.Version, requirement.Specifier)
}

// Same reports whether two requests are for one package.
func (r Request) Same(other Request) bool {
	return r.Manager == other.Manager && (r.Name != "" && r.Name == other.Name || r.Direct && address.Same(r.Line, other.Line))
}

// Requests lists everything that is wanted, the user's own first.
func (s Spec) Requests() []Request { return slices.Concat(s.Asked, s.Stack) }

// Limit gives a package's limit, if it is protected.
func (s Spec) Limit(name string) (Limit, bool) {
	at := slices.IndexFunc(s.Protected, func(l Limit) bool { return l.Name == name })
	if at < 0 {
		return Limit{}, false
	}
	return s.Protected[at], true
}

// With gives the spec in which each request replaces what was asked of that package before.
func (s Spec) With(requests ...Request) Spec {
	s.Asked = slices.Concat(s.Without(requests...).Asked, requests)
	return s
}

// Without gives the spec that no longer asks for those packages.
func (s Spec) Without(requests ...Request) Spec {
	s.Asked = slices.DeleteFunc(slices.Clone(s.Asked), func(old Request) bool { return slices.ContainsFunc(requests, old.Same) })
	return s
}

// HashesOf gives the hashes that a package's version is held to, and their key in Hashes.
func (s Spec) HashesOf(name, version string) (release string, hashes []string) {
	for release, hashes := range s.Hashes {
		if listed, isOf := strings.CutPrefix(release, name+"=="); isOf && pep508.Meets(version, "=="+listed) {
			return release, hashes
		}
	}
	return "", nil
}

// Extras gives the extras that are asked of each Python package.
func (s Spec) Extras() map[string][]string {
	extras := map[string][]string{}
	for _, request := range s.Requests() {
		if requirement, err := pep508.Parse(request.Requirement()); err == nil && request.Manager == pyenv.Pip {
			extras[request.Name] = append(extras[request.Name], requirement.Extras...)
		}
	}
	return extras
}
