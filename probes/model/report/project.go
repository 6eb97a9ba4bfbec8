package report

import (
	"slices"
	"strconv"
	"strings"
)

// Project is the folder that an environment was built for.
type Project struct {
	Folder string   `json:"folder"`
	Files  []string `json:"files,omitempty"` // that say what it needs
	// Instructions lists the READMEs, setup scripts and Dockerfiles that have given lines.
	Instructions []string `json:"instructions,omitempty"`
	Others       []string `json:"other_files,omitempty"` // that could have been read instead
	Part         string   `json:"part,omitempty"`        // of a larger project, if one was chosen
	Changed      bool     `json:"changed,omitempty"`     // what it needs, since the environment was built
	Release      *Release `json:"release,omitempty"`     // in a plan
}

// AsOf is the day whose versions a project gets where it leaves them open.
type AsOf struct {
	Date string `json:"date"`
	From string `json:"from"`
}

func (a *AsOf) String() string {
	if a == nil {
		return ""
	}
	return a.Date + ": " + a.From
}

// Python is the one that a project gets.
type Python struct {
	Version string `json:"version"` // such as 3.11
	Why     string `json:"why"`
}

func (p *Python) String() string {
	if p == nil {
		return ""
	}
	return p.Version + ", since " + p.Why
}

// Release is the release that a project gets of a framework whose old ones compute wrongly on a Mac's GPU.
type Release struct {
	Framework string `json:"framework"` // its title
	Version   string `json:"version"`
	Kept      bool   `json:"kept"` // the user has chosen the project's own
	Why       string `json:"why"`
}

func (r *Release) String() string {
	if r == nil {
		return ""
	}
	return r.Framework + " " + r.Version + ". " + r.Why
}

// Fate is what becomes of a project's line.
type Fate string

// Fates.
const (
	Manual   Fate = "manual" // left to the user
	Dropped  Fate = "dropped"
	Replaced Fate = "replaced"
	Moved    Fate = "moved"
	Added    Fate = "added" // no line asks for it, and the code needs it
	Kept     Fate = "kept"
)

var fates = []Fate{Manual, Dropped, Replaced, Moved, Added, Kept}

// Word gives a fate as people read it.
func (f Fate) Word() string {
	if f == Manual {
		return "left to you"
	}
	return string(f)
}

// Requirement accounts for one line of a project.
type Requirement struct {
	Line    string `json:"line"`
	Where   string `json:"where,omitempty"`
	Name    string `json:"name,omitempty"`    // of what is installed for it, or else of what it names
	Version string `json:"version,omitempty"` // absent if nothing is installed for it, or that has to be built first
	Outcome Fate   `json:"outcome"`
	Reason  string `json:"reason"`
	Guess   bool   `json:"guess,omitempty"` // Name is guessed from an import, and installed only if the user says so
}

// Result words what is installed for the line.
func (r Requirement) Result() string {
	if r.Version == "" {
		return ""
	}
	return r.Name + " " + r.Version
}

// ChangesFirst orders lines by how much they matter to the user.
func ChangesFirst(lines []Requirement) []Requirement {
	return slices.SortedStableFunc(slices.Values(lines), func(a, b Requirement) int { return slices.Index(fates, a.Outcome) - slices.Index(fates, b.Outcome) })
}

// Tally words how many lines had each fate.
func Tally(lines []Requirement) string {
	var parts []string
	for _, fate := range slices.Backward(fates) {
		if n := len(slices.DeleteFunc(slices.Clone(lines), func(r Requirement) bool { return r.Outcome != fate })); n > 0 {
			parts = append(parts, strconv.Itoa(n)+" "+fate.Word())
		}
	}
	return Count(len(lines), "line") + ": " + strings.Join(parts, ", ")
}

// AsAsked is the reason of a line about which there is nothing to say.
const AsAsked = "This machine has it as the author asked."

// IsPlain reports whether the line's result says it all.
func (r Requirement) IsPlain() bool { return r.Reason == AsAsked && r.Version != "" }

// ProjectImportsID is the id of the check that imports what a project does.
const ProjectImportsID = "project-imports"
