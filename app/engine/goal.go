package engine

import (
	"metalready/app/home"
	"metalready/app/state"
	"metalready/installer/exported"
	"metalready/installer/pack"
	"metalready/installer/resolve"
	"metalready/installer/stack"
	"metalready/probes/base/stored"
	"metalready/probes/machine"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/manifest"
	"metalready/probes/model/report"
	"metalready/probes/model/spec"
	"metalready/probes/network"
	"metalready/probes/project"
	"metalready/probes/pyenv"
)

// Goal is what an environment is to be, and what is to prove it. A stack, a project, an export,
// a pack, someone else's environment, a repair and each edit of a spec give one.
type Goal struct {
	Kind state.Kind
	Seen *home.Examined // the environment as it is; nil for a new one
	Name string

	Machine   machine.Machine
	Elsewhere bool // the machine is a recorded one, so there is only a plan
	DryRun    bool
	Base      *basePlan                           // nil leaves the choice of a Miniforge to the planner
	Pip       func() (network.PipSettings, error) // nil if pip has not been asked yet
	Indexes   IndexChoices

	// Manifest has the frameworks, the guard and the spec. For a project, its translation decides them.
	Manifest manifest.Manifest
	Stacks   []stack.Choice // of those frameworks, where the plan is to describe them

	// The lock comes from one of these three.
	Lock    *lockfile.Lock
	Edit    *Edit
	Project *projectSetup

	Export   *exported.Env    // what it is rebuilt from, or nil
	Pack     *pack.Pack       // where its files are, or nil
	Carry    []report.Package // of someone else's environment, to ask for once there is a Miniforge
	Builds   []spec.Request   // direct requests to build
	Unwanted []pyenv.Package  // installed by hand, and to go

	Before       []report.Finding // what a repair sets out to fix
	Undamaged    bool             // that is not in the environment's files
	DropBytecode bool

	Imports importPolicy
	Words
}

// Edit is a change of an environment's spec.
type Edit struct {
	resolve.Input
	List    *project.Project // whose lines are asked for too, as this machine can have them; may be nil
	Typed   bool             // the user has named packages, which may be any that their own index has
	Lenient bool             // a changed request that cannot be met is left out, and named
	// MustGo are packages that only others asked for, and Unasked those that the user no longer does.
	MustGo, Unasked []spec.Request
	Obstacles       []report.Finding // found already, and to be listed with the resolver's
}

// Words is all that a goal has to say for itself.
type Words struct {
	Title, Why string
	Versions   string   // how those of a new environment were chosen, such as "at tested versions"
	Details    []string // of the step that installs
	Check      string   // the step that checks the result; "" for a change that is not checked
	History    string
	Done       string // the summary of a success that no check follows
	Unchanged  string // the summary if there turns out to be nothing to do

	Warnings, Notes []string
	Caveats         []report.Finding // what falls short of the request
}

// importPolicy says what becomes of a change whose packages cannot be imported.
type importPolicy int

const (
	importOrTakeBack importPolicy = iota
	importOrWarn
	importNothing
)

// goalOf starts the goal of an examined environment, with everything as it is.
func goalOf(kind state.Kind, seen *home.Examined) Goal {
	goal := Goal{Kind: kind, Seen: seen, Name: seen.Record.Name, Manifest: *seen.Sealed}
	goal.Manifest.Header = stored.Current()
	return goal
}

// unlessSkipped gives the words of a check, or none.
func unlessSkipped(noCheck bool, words string) string {
	if noCheck {
		return ""
	}
	return words
}
