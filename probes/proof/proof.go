// Package proof finds out whether an environment has each name that a project's code takes from
// other packages, and what stops its programs. It runs none of the project's code.
package proof

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"metalready/probes/known"
	"metalready/probes/plaintext"
	"metalready/probes/pycode"
	"metalready/probes/pyenv"
)

// Proof is what became of a project's needs in one environment.
type Proof struct {
	pycode.Needs
	Faults []Fault // the weightiest first
	failed []bool  // for each name
}

// Kind is what sort of thing is wrong.
type Kind int

// Kinds.
const (
	Absent     Kind = iota // no installed package has a module
	Foreign                // nor can one, on this machine
	Lacking                // an installed package, or Python, has no such name
	Failing                // importing ends in some other error
	Unparsable             // a file of the project's is no code for this Python
)

// Fault is one cause, with all the names that it takes away.
type Fault struct {
	Kind
	Cause    string // the module or name that is not there, or else the error
	IsModule bool   // it is wanted by an import statement of its own, so no attribute will do
	Error    string
	Names    []int
	Need     pycode.Need // the greatest among them
	Where    string
	Stops    []string // the programs that cannot start
	Weight   int      // of those programs

	// Provider is the package of an absent module, and Sure that this is no guess.
	Provider string
	Sure     bool
	// Holder is the package that lacks a name, and User the one whose code failed. That is nil for the project's own.
	Holder, User *pyenv.Package
}

// Judge sorts the outcomes of a project's names by their causes.
func Judge(needs pycode.Needs, outcomes []Outcome, env *pyenv.Env) *Proof {
	p := &Proof{Needs: needs, failed: make([]bool, len(outcomes))}
	faultOf := map[string]int{}
	holders := sync.OnceValue(func() holders { return holdersIn(env) })
	for i, outcome := range outcomes {
		if outcome.Error == "" {
			continue
		}
		p.failed[i] = true
		name, cause := needs.Names[i], causeOf(needs.Names[i], outcome)
		if _, seen := faultOf[cause]; !seen {
			faultOf[cause] = len(p.Faults)
			p.Faults = append(p.Faults, classify(cause, name, outcome, env, holders()))
		}
		fault := &p.Faults[faultOf[cause]]
		fault.Names = append(fault.Names, i)
		if name.Need > fault.Need || fault.Where == "" {
			fault.Need, fault.Where = name.Need, name.Where
		}
	}
	for i := range p.Faults {
		p.weigh(&p.Faults[i])
	}
	slices.SortStableFunc(p.Faults, func(a, b Fault) int { return cmp.Or(b.Weight-a.Weight, int(b.Need-a.Need)) })
	return p
}

var (
	cannotImport = regexp.MustCompile(`^ImportError: cannot import name '(\w+)' from '([\w.]+)'`)
	noAttribute  = regexp.MustCompile(`^AttributeError: module '?([\w.]+)'? has no attribute '?(\w+)`)
)

// lackedIn gives the dotted name for want of which an import failed, or "".
func lackedIn(outcome Outcome) string {
	if match := cannotImport.FindStringSubmatch(outcome.Error); match != nil {
		return match[2] + "." + match[1]
	}
	if match := noAttribute.FindStringSubmatch(outcome.Error); match != nil {
		return match[1] + "." + match[2]
	}
	return cmp.Or(outcome.Lacks, outcome.Missing)
}

func causeOf(name pycode.Taken, outcome Outcome) string {
	if name.Source != "" {
		return name.Whole
	}
	if outcome.Missing != "" && isWithin(name.Whole, outcome.Missing) {
		ofWhole, _ := known.Provider(name.Whole)
		if ofMissing, _ := known.Provider(outcome.Missing); ofWhole != ofMissing { // google.protobuf says more than google
			parts := strings.Split(name.Whole, ".")
			return strings.Join(parts[:min(len(parts), strings.Count(outcome.Missing, ".")+2)], ".")
		}
	}
	return cmp.Or(lackedIn(outcome), firstLine(outcome.Error))
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return plaintext.Excerpt(line)
}

func classify(cause string, name pycode.Taken, outcome Outcome, env *pyenv.Env, holders holders) Fault {
	fault := Fault{Kind: Failing, Cause: cause, Error: firstLine(outcome.Error)}
	if name.Source != "" {
		fault.Kind = Unparsable
		return fault
	}
	lacked := lackedIn(outcome)
	fault.IsModule = outcome.Missing != ""
	if lacked != "" {
		fault.Holder = holders.of(lacked)
	}
	for _, module := range slices.Backward(outcome.Through) {
		if user := holders.of(module); user != nil && user != fault.Holder {
			fault.User = user
			break
		}
	}
	switch {
	case lacked == "":
		fault.User = cmp.Or(fault.User, holders.of(name.Module))
	case fault.Holder != nil || pycode.IsStandard(lacked):
		fault.Kind = Lacking
	default:
		fault.Kind = Absent
		fault.Provider, fault.Sure = known.Provider(cause)
		if known.ForeignAs(fault.Provider, false) != nil {
			fault.Kind = Foreign
		} else if holder := env.Find(pyenv.Pip, fault.Provider); holder != nil { // as with pkg_resources, which setuptools has dropped
			fault.Kind, fault.Holder = Lacking, holder
		}
	}
	return fault
}

func (p *Proof) weigh(fault *Fault) {
	for _, program := range p.Programs {
		if slices.ContainsFunc(fault.Names, func(name int) bool { return needs(program, name) }) {
			fault.Stops, fault.Weight = append(fault.Stops, program.Name), fault.Weight+weightOf(program)
		}
	}
	if fault.Need == pycode.AtStart && fault.Weight == 0 && len(p.Programs) > 0 {
		fault.Need = pycode.Later // only a module that no program loads at its start
	}
	if fault.Need == pycode.Later && fault.Kind != Lacking && fault.Kind != Failing {
		fault.Need = pycode.Optional // an import is put off in order to do without it
	}
}

func needs(program pycode.Program, name int) bool {
	_, found := slices.BinarySearch(program.Names, name)
	return found
}

// weightOf takes a program near the top for one that users start with.
func weightOf(program pycode.Program) int {
	return max(1, 16>>(2*strings.Count(program.Name, "/")))
}

func (p *Proof) starts(program pycode.Program) bool {
	return !slices.ContainsFunc(program.Names, p.Lacks)
}

// Lacks reports whether the name at an index could not be had.
func (p *Proof) Lacks(name int) bool { return p.failed[name] }

// Weights gives the weight of the programs that can start, and that of all.
func (p *Proof) Weights() (starting, all int) {
	for _, program := range p.Programs {
		all += weightOf(program)
		if p.starts(program) {
			starting += weightOf(program)
		}
	}
	return starting, all
}

// Has reports whether a fault with that cause is there.
func (p *Proof) Has(cause string) bool {
	return slices.ContainsFunc(p.Faults, func(f Fault) bool { return f.Cause == cause })
}
