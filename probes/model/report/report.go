// Package report is the one result that the window, the terminal, --json and the bundle
// all render. Its JSON names are a contract: add to them, never change them.
package report

import (
	"slices"
	"strings"
	"time"

	"metalready/probes/machine"
)

// Schema is the version of the JSON output.
const Schema = 1

// Verdict is the overall answer.
type Verdict string

// Verdicts.
const (
	Pass Verdict = "pass"
	Warn Verdict = "warn"
	Fail Verdict = "fail"
)

// Report has the parts that apply to its command.
type Report struct {
	Form     Form             `json:"-"`
	Schema   int              `json:"schema"`
	Verdict  Verdict          `json:"verdict,omitempty"`
	Summary  string           `json:"summary,omitempty"` // the headline, in plain words
	Machine  *machine.Machine `json:"machine,omitempty"`
	Stacks   []Stack          `json:"stacks,omitempty"`
	Plan     *Plan            `json:"plan,omitempty"`
	Env      *Env             `json:"env,omitempty"`
	Parts    []string         `json:"parts,omitempty"` // of a project, among which the user may choose
	Envs     []Env            `json:"envs,omitzero"`
	Packages []Installed      `json:"packages,omitzero"`
	History  []Event          `json:"history,omitzero"`
	Checks   []Check          `json:"checks,omitempty"`
	Findings []Finding        `json:"findings,omitzero"` // root cause first
	Run      *Run             `json:"run,omitempty"`
	Runs     []KeptRun        `json:"runs,omitzero"` // newest first
	// LastLines end the output of a run that failed for no known cause, or was cut short. They may hold private data,
	// so they go into no record and no bundle.
	LastLines []string   `json:"last_lines,omitempty"`
	Exception *Exception `json:"exception,omitempty"`
	// AskOnline has the packages about which `explain --online` would ask the package index.
	AskOnline []string  `json:"ask_online,omitempty"`
	Before    []Finding `json:"before,omitempty"` // what a repair set out to fix
	Next      []Action  `json:"next,omitempty"`   // best first
	Notes     []string  `json:"notes,omitempty"`
	Files     []string  `json:"files,omitempty"` // what the command wrote
	Log       string    `json:"log,omitempty"`   // path of the saved log
	Error     string    `json:"error,omitempty"` // why the command could not run
}

// New starts a report.
func New(verdict Verdict, summary string) *Report {
	return &Report{Schema: Schema, Verdict: verdict, Summary: summary}
}

// Form is what a report is for.
type Form int

// Forms.
const (
	Outcome  Form = iota // it has a verdict and a summary
	Listing              // it describes something
	Proposal             // it has a plan that has not been carried out
)

// NewListing starts a report that only describes.
func NewListing() *Report { return &Report{Form: Listing, Schema: Schema, Verdict: Pass} }

// Propose starts the report of a plan.
func Propose(plan *Plan, env *Env) *Report {
	return &Report{Form: Proposal, Schema: Schema, Verdict: Pass, Plan: plan, Env: env}
}

// Stack is a stack as it stands to one machine.
type Stack struct {
	ID           string `json:"id"`
	Framework    string `json:"framework"`
	Title        string `json:"title"`
	Suits        bool   `json:"suits"`
	Default      bool   `json:"default"` // the pick of its framework
	Experimental bool   `json:"experimental"`
	Device       string `json:"device,omitempty"`
	Reason       string `json:"reason"`
	Unlock       string `json:"unlock,omitempty"` // the update that would give this Mac a GPU stack
}

// Plan is a change, shown before it runs.
type Plan struct {
	Title         string    `json:"title"`
	Stack         string    `json:"stack,omitempty"`
	Why           string    `json:"why,omitempty"`
	Device        string    `json:"device,omitempty"`
	Experimental  bool      `json:"experimental,omitempty"`
	Steps         []string  `json:"steps,omitempty"`
	Warnings      []string  `json:"warnings,omitempty"`
	Pins          []Package `json:"pins,omitempty"`     // the few that matter to people
	Packages      []Package `json:"packages,omitempty"` // all of them
	Moves         []Move    `json:"moves,omitempty"`    // what changes among them
	DownloadBytes int64     `json:"download_bytes"`
	DiskBytes     int64     `json:"disk_bytes,omitempty"`
	FreesBytes    int64     `json:"frees_bytes,omitempty"`
	InUseBy       []Process `json:"in_use_by,omitempty"`
	Project       *Project  `json:"project,omitempty"`
	AsOf          *AsOf     `json:"as_of,omitempty"`
	Python        *Python   `json:"python,omitempty"`
	// Requirements accounts for every line of the project, in their order.
	Requirements []Requirement `json:"requirements,omitempty"`
	// Deletes lists all of the user's own things that would be deleted. Warnings words them.
	Deletes []Belonging `json:"deletes,omitempty"`
}

// Belonging is a file, folder or package of the user's.
type Belonging struct {
	Name    string `json:"name"`
	Path    string `json:"path"` // for a package, that of its record
	Package bool   `json:"package,omitempty"`
}

// NameAll lists belongings in a sentence, and leaves none out.
func NameAll(things []Belonging) string {
	var names []string
	for _, thing := range things {
		names = append(names, thing.Name)
	}
	return strings.Join(names, ", ")
}

// Package is a name and a version.
type Package struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

// Process is a program that is using an environment.
type Process struct {
	PID     int    `json:"pid"`
	Command string `json:"command"`
}

// Env is a Python environment.
type Env struct {
	Name      string     `json:"name"`
	Path      string     `json:"path"`
	Stack     string     `json:"stack,omitempty"`
	Managed   bool       `json:"managed"`          // made by this app
	Source    string     `json:"source,omitempty"` // where it was found
	Python    string     `json:"python,omitempty"`
	Packages  []Package  `json:"packages,omitempty"`   // frameworks and plug-ins
	Activate  string     `json:"activate,omitempty"`   // a shell command
	Guard     *bool      `json:"guard,omitempty"`      // absent where the stack has none
	GuardCure string     `json:"guard_cure,omitempty"` // "full" once a check has found that it must be
	Project   *Project   `json:"project,omitempty"`
	CanUndo   bool       `json:"can_undo,omitempty"`
	LastCheck *LastCheck `json:"last_check,omitempty"`
	Runs      []PastRun  `json:"runs,omitempty"` // the latest, oldest first
}

// LastCheck is an environment's most recent result.
type LastCheck struct {
	Verdict         Verdict   `json:"verdict"`
	Summary         string    `json:"summary"`
	Time            time.Time `json:"time"`
	ImagesPerSecond float64   `json:"images_per_second,omitempty"`
	OutOfDate       string    `json:"out_of_date,omitempty"` // what has changed since
}

// Measured reports whether a check or a run stands behind the verdict.
func (r *Report) Measured() bool { return len(r.Checks) > 0 || r.Run != nil }

// Judge gives the verdict that checks and findings amount to.
func Judge(checks []Check, findings []Finding) Verdict {
	has := func(severity Verdict) bool {
		return slices.ContainsFunc(findings, func(f Finding) bool { return f.Severity == severity })
	}
	switch {
	case has(Fail) || slices.ContainsFunc(checks, Check.Failed):
		return Fail
	case has(Warn):
		return Warn
	}
	return Pass
}
