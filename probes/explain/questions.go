package explain

import (
	"slices"

	"metalready/probes/base/lists"
	"metalready/probes/explain/logfacts"
	"metalready/probes/model/report"
)

// Questions are what a log leaves open, and the environment or the package index could settle.
// The caller may look, and explain the log again with what it has Learned.
type Questions struct {
	Packages []Wanted // that an installer did not find
	Modules  []string // top-level ones that did not import
	MPS      bool     // whether PyTorch sees the GPU
}

// Wanted is a package as an installer was asked for it.
type Wanted struct {
	Name, Specifier string
	Python, Arch    string // that it was for, or ""
}

// Learned holds the answers. What was not asked, or gave no answer, is absent.
type Learned struct {
	Offers  map[string]Offer // by package
	Imports map[string]Import
	MPS     MPS
}

// IsEmpty reports that no question was answered.
func (l Learned) IsEmpty() bool { return len(l.Offers) == 0 && len(l.Imports) == 0 && l.MPS == "" }

// Offer is what the package index has of a Wanted package.
type Offer struct {
	Lacks   Lack   // "" where that does not show why the install failed
	Pythons string // for which it has wheels, in words
	Newest  string
}

// Lack is what the index does not have.
type Lack string

// Lacks.
const (
	NoPackage   Lack = "package"
	NoRelease   Lack = "release"
	NoMacBuild  Lack = "mac-build"
	NoProcessor Lack = "processor"
	NoPython    Lack = "python"
)

// Import is how importing a module goes now.
type Import string

// Outcomes of an import.
const (
	ImportWorks  Import = "works"
	ImportAbsent Import = "absent"
	ImportFails  Import = "fails"
)

// MPS is what PyTorch says of the GPU now.
type MPS string

// PyTorch's answers.
const (
	MPSAvailable MPS = "available"
	MPSNotBuilt  MPS = "not-built"
	MPSHidden    MPS = "hidden"
)

// addTo gives a subject what was learned about it, and about no other.
func (l Learned) addTo(subject logfacts.Subject) {
	facts := subject.Facts
	if subject.Kind == logfacts.Module && facts["submodule"] == "" {
		facts.Set("import-now", string(l.Imports[facts["top"]]))
	}
	if subject.Kind == logfacts.Install && facts["tool"] != "conda" {
		offer := l.Offers[facts["package"]]
		facts.Set("index-lacks", string(offer.Lacks))
		facts.Set("index-pythons", offer.Pythons)
		facts.Set("index-newest", offer.Newest)
	}
}

// mostQuestions of each kind bounds the work that a log can ask for.
const mostQuestions = 10

func (r *reading) questions(causes []match) (q Questions) {
	for _, m := range causes {
		q.MPS = q.MPS || m.ID == "mps-unavailable"
		isOpen := m.words().Certainty == report.Likely
		for _, subject := range m.subjects {
			facts := subject.Facts
			switch {
			case subject.Kind == logfacts.Module && facts["submodule"] == "" && facts["advised"] == "" && (isOpen || m.Rank >= kind):
				q.Modules = lists.AppendNew(q.Modules, facts["top"])
			case subject.Kind == logfacts.Install && facts["problem"] == "not-found" && facts["tool"] != "conda" && isOpen:
				q.Packages = append(q.Packages, Wanted{facts["package"], facts["asked"], r.Facts["python"], r.Facts["python-arch"]})
			}
		}
	}
	q.Packages = slices.Clip(q.Packages[:min(len(q.Packages), mostQuestions)])
	q.Modules = slices.Clip(q.Modules[:min(len(q.Modules), mostQuestions)])
	return q
}
