package watch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"metalready/assets"
	"metalready/probes/base/child"
	"metalready/probes/base/plainfile"
	"metalready/probes/base/progress"
	"metalready/probes/base/system"
	"metalready/probes/base/transient"
	"metalready/probes/procs"
)

// Request is a program to run.
type Request struct {
	Runner    child.Runner
	System    system.System
	Env       Activated
	Command   []string // a program's path, and its arguments
	Dir       string   // "" is the current one
	Device    string   // report.GPU, report.CPU or ""
	CUDAAsMPS bool
	TF1       bool // the user's code gets compat.v1 for tensorflow
	NoVerify  bool
	TraceNaN  bool     // every operation is watched for the first NaN
	OnCPU     []string // PyTorch's operations that the CPU is to compute
	Guard     []byte   // a guard to put on for this run, if any
	In        io.Reader
	Out, Err  io.Writer
	Copy      io.Writer // gets all that it prints, and never fails
	// Detached gives it a terminal of its own, to which In is typed, and Out and Err go unused.
	// Otherwise it gets the app's signals.
	Detached bool
	Sink     progress.Sink // gets the machine's load each second, and may be nil
	Mark     string        // see child.Program
	Started  func()        // may be nil
	// Alert is told at once of wrong numbers, between two writes to Err. It may be nil.
	Alert func(sentence string)
}

// NotebookArgs gives Python's arguments for running a notebook into a copy.
func NotebookArgs(notebook, copy string) []string {
	return []string{"-m", "metalready_watch.notebook", notebook, copy}
}

// Observed is what a run showed.
type Observed struct {
	child.Ending
	Took time.Duration
	// Errors is the end of what it printed there, with what a crash left.
	Errors string
	procs.Usage
	Scripts  map[string][]byte // that show each wrong operation, by file name
	events   []event
	isPython bool

	WasCancelled    bool
	lastPrinted     string // its errors, or else its output
	stacksAtSignals string
	wasUnread       bool
	runsNoCode      bool
}

// aboutPython has the options to which Python answers before it loads anything.
var aboutPython = []string{"-V", "-VV", "--version", "-h", "--help"}

// Run runs the program. An error means that it could not be started.
func Run(ctx context.Context, r Request) (*Observed, error) {
	folder, err := transient.Folder("", "run")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	if err := r.writeWatch(folder); err != nil {
		return nil, err
	}
	sampling, stopSampling := context.WithCancel(context.WithoutCancel(ctx))
	defer stopSampling()
	command, environ, err := r.launch(folder)
	if err != nil {
		return nil, err
	}
	streams, err := r.openStreams()
	if err != nil {
		return nil, err
	}
	seen, began := &Observed{isPython: r.isPython(), runsNoCode: len(r.Command) == 2 && slices.Contains(aboutPython, r.Command[1])}, time.Now()
	usage, events := make(chan procs.Usage, 1), make(chan []event, 1)
	go func() {
		events <- followEvents(sampling, folder, func(sentence string) {
			if r.Alert != nil {
				streams.tail.between(func() { r.Alert(sentence) })
			}
		})
	}()
	seen.Ending, err = r.Runner.Attend(ctx, child.Program{
		Path: command[0], Args: command[1:], Dir: r.Dir, Env: environ, In: streams.in, Out: streams.out, Err: streams.err,
		Relay: !r.Detached, OwnTerminal: r.Detached, Offspring: procs.Offspring, Mark: r.Mark,
		Started: func(pid int) {
			go func() { usage <- procs.Follow(sampling, r.System, pid, r.Sink) }()
			if r.Started != nil {
				r.Started()
			}
		},
	})
	if streams.close(); err != nil {
		return nil, err
	}
	stopSampling()
	seen.Took, seen.Usage, seen.Errors, seen.events = time.Since(began), <-usage, streams.tail.String(), <-events
	seen.Scripts = readScripts(folder)
	seen.WasCancelled, seen.lastPrinted = ctx.Err() != nil, cmp.Or(seen.Errors, streams.outTail.String())
	seen.wasUnread = streams.tail.isUnread.Load() || streams.outTail.isUnread.Load()
	stacks, _ := plainfile.Read(filepath.Join(folder, "stopped.txt"), plainfile.Small)
	seen.stacksAtSignals = string(stacks)
	if signal := seen.FatalSignal(); signal != 0 {
		crash, _ := os.ReadFile(filepath.Join(folder, "crash.txt"))
		seen.Errors += fmt.Sprintf("\n%s\nPython was ended by signal %s\n", crash[:min(len(crash), tailSize)], unix.SignalName(signal))
	}
	return seen, nil
}

func (r Request) writeWatch(folder string) error {
	scripts, err := fs.Sub(assets.Files, "watch")
	if err != nil {
		return err
	}
	errs := []error{os.CopyFS(folder, scripts), os.Mkdir(filepath.Join(folder, "options"), 0o700)}
	files := map[string]string{"options/device": strings.ToLower(r.Device), "options/on-cpu": strings.Join(r.OnCPU, " ")}
	for name, isOn := range map[string]bool{"cuda-as-mps": r.CUDAAsMPS, "tf1": r.TF1, "verify": !r.NoVerify, "trace-nan": r.TraceNaN} {
		if isOn {
			files["options/"+name] = "1"
		}
	}
	if r.Guard != nil {
		files["options/guard"], files["metalready_run_guard.py"] = "1", string(r.Guard)
	}
	for name, content := range files {
		errs = append(errs, os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600))
	}
	return errors.Join(errs...)
}

// IsPython tells a Python from another command, such as a shell script that may start several.
func (o *Observed) IsPython() bool { return o.isPython }

func (r Request) isPython() bool { return pythonName.MatchString(filepath.Base(r.Command[0])) }

func (r Request) openStreams() (*streams, error) {
	if r.Detached {
		return ownTerminal(r.In, r.Copy)
	}
	return tap(r.In, r.Out, r.Err, r.Copy), nil
}

// launch gives the command and its variables, with the watch in that folder put in its way.
func (r Request) launch(folder string) (command, environ []string, err error) {
	var defaults []string
	if r.CUDAAsMPS {
		defaults = append(defaults, "PYTORCH_ENABLE_MPS_FALLBACK=1")
	}
	if r.Detached { // what goes through tee would otherwise show only at the end
		defaults = append(defaults, "PYTHONUNBUFFERED=1", "TERM=xterm-256color", "PAGER=cat")
	}
	if _, err := os.Stat(r.Command[0]); err != nil { // a shell would hide that
		return nil, nil, err
	}
	first := map[string]string{"PYTHONPATH": folder}
	if !r.isPython() {
		first["PATH"], err = writeShims(folder, r.Env.Prefix)
	}
	command, environ = r.Env.launch(r.Command, defaults, first)
	return command, environ, err
}

// readScripts gives the scripts that show faults, by file name.
func readScripts(folder string) map[string][]byte {
	scripts := map[string][]byte{}
	for _, path := range plainfile.List(filepath.Join(folder, "scripts"), func(fs.DirEntry) bool { return true }) {
		scripts[filepath.Base(path)], _ = plainfile.Read(path, plainfile.Small)
	}
	return scripts
}
