package report

import (
	"cmp"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
)

// Action is a next step that the window shows as a button and the terminal as a command.
type Action struct {
	ID         string   `json:"id"`
	Label      string   `json:"label"`
	Stack      string   `json:"stack,omitempty"`
	Packages   []string `json:"packages,omitempty"`
	Conda      bool     `json:"conda,omitempty"`      // Packages are conda's
	Host       string   `json:"host,omitempty"`       // of a project's index
	Operations []string `json:"operations,omitempty"` // of PyTorch, to move to the CPU
	Command    string   `json:"command,omitempty"`

	Title, Why string `json:"-"` // of Stack
}

// Action ids.
const (
	ActionRepair      = "repair"
	ActionAdd         = "add"
	ActionUpgrade     = "upgrade" // without Packages, the stack's own
	ActionSync        = "sync"
	ActionGuardOn     = "guard-on"
	ActionUpdateGuard = "update-guard"
	ActionNew         = "new"
	ActionSetup       = "setup"
	ActionProject     = "setup-project"
	ActionCheck       = "check"
	ActionCheckCPU    = "check-cpu"
	ActionDoctor      = "doctor"
	ActionBundle      = "bundle"
	ActionJupyter     = "open-jupyter"
	ActionRun         = "run"
	ActionCUDAAsMPS   = "run-cuda-as-mps"
	ActionTF1         = "run-tf1"
	ActionOnCPU       = "run-on-cpu"
	ActionTraceNaN    = "run-trace-nan"
	ActionCompiler    = "install-compiler"
	ActionCommand     = "command"  // one for the user to run, which the action brings along
	ActionMyIndex     = "my-index" // the same change again, with --my-index-for
)

// ActionRow is all that both views know of one kind of action.
type ActionRow struct {
	Label   string // {what} stands for its stack, host, packages or operations
	Command string // what follows `metalready`, and comes before the arguments; {env} stands for --env

	// These are for a change that engine.PlanAction plans. Any other action opens a screen of its own.
	Verb, Doing  string // on the button that goes ahead; the title while it works
	TakesIndex   bool   // the user's own index can stand in for a project's
	TakesGuesses bool   // packages that are guessed from imports can be chosen
}

// Actions is the one table of actions, by id.
var Actions = map[string]ActionRow{
	ActionRepair:      {Label: "Repair environment", Command: "repair {env}", Verb: "Repair", Doing: "Repairing"},
	ActionAdd:         {Label: "Add {what}", Command: "add {env}", Verb: "Add", Doing: "Adding packages", TakesIndex: true},
	ActionUpgrade:     {Label: "Upgrade {what}", Command: "upgrade {env}", Verb: "Upgrade", Doing: "Upgrading", TakesIndex: true},
	ActionGuardOn:     {Label: "Turn the Guard On", Command: "guard on {env}", Verb: "Switch", Doing: "Switching the guard"},
	ActionUpdateGuard: {Label: "Update the Guard", Command: "guard update {env}", Verb: "Update", Doing: "Updating the guard"},
	ActionSync: {
		Label: "Apply the Project's Changes", Command: "sync {env}",
		Verb: "Apply", Doing: "Applying the project's changes", TakesIndex: true, TakesGuesses: true,
	},

	ActionNew:       {Label: "New Environment", Command: "setup"},
	ActionSetup:     {Label: "Set up {what}", Command: "setup --stack"},
	ActionProject:   {Label: "Build From the Project…", Command: "setup --project FOLDER"},
	ActionCheck:     {Label: "Check", Command: "check {env}"},
	ActionCheckCPU:  {Label: "Check on the CPU", Command: "check --device cpu {env}"},
	ActionDoctor:    {Label: "Diagnose", Command: "doctor {env}"},
	ActionBundle:    {Label: "Export diagnostic bundle", Command: "bundle --out metalready.zip {env}"},
	ActionJupyter:   {Label: "Open in JupyterLab", Command: "open {env} jupyter"},
	ActionRun:       {Label: "Run Your Code…", Command: "run {env} PROGRAM"},
	ActionCUDAAsMPS: {Label: "Redirect CUDA and Run", Command: "run {env} --cuda-as-mps"},
	ActionTF1:       {Label: "Run as TensorFlow 1", Command: "run {env} --tf1"},
	ActionOnCPU:     {Label: "Run With {what} on the CPU", Command: "run {env}"},
	ActionTraceNaN:  {Label: "Find Where the NaN Begins", Command: "run {env} --trace-nan"},
	ActionCompiler:  {Label: "Install Apple's Tools…"},
	ActionCommand:   {Label: "Copy the Command"},
	ActionMyIndex:   {Label: "Use My Own Index in Place of {what}"},
}

// Offer makes an action that needs only an environment's name or path.
func Offer(id, env string) Action { return Action{ID: id}.In(env) }

// CompilerAction starts the installer of Apple's command line tools.
func CompilerAction() Action {
	return Action{ID: ActionCompiler, Command: "xcode-select --install"}.In("")
}

// MyIndexAction chooses the user's own index in place of the project's at a host.
func MyIndexAction(host string) Action { return Action{ID: ActionMyIndex, Host: host}.In("") }

// TakesWhatFits reports whether it offers several packages, of which one that cannot be had must not block the rest.
func (a Action) TakesWhatFits() bool { return a.ID == ActionAdd && len(a.Packages) > 1 }

// In gives an action the label and the command of its row, for an environment or for "". A label
// that it has already stays. The command ends in its stack or packages, and then any arguments.
func (a Action) In(env string, arguments ...string) Action {
	row := Actions[a.ID]
	what := cmp.Or(a.Title, a.Host, Few(a.Packages), Few(a.Operations))
	a.Label = cmp.Or(a.Label, strings.ReplaceAll(row.Label, "{what}", what))
	if row.Command == "" {
		return a
	}
	words := []string{"metalready"}
	for word := range strings.FieldsSeq(row.Command) {
		if word != "{env}" {
			words = append(words, word)
		} else if env != "" {
			words = append(words, "--env", env)
		}
	}
	if a.Stack != "" {
		words = append(words, a.Stack)
	}
	if a.Operations != nil {
		words = append(words, "--on-cpu", strings.Join(a.Operations, ","))
	}
	if a.Conda {
		words = append(words, "--conda")
	}
	if a.TakesWhatFits() {
		words = append(words, "--what-fits")
	}
	a.Command = shellescape.QuoteCommand(slices.Concat(words, a.Packages, arguments))
	return a
}
