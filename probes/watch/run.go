package watch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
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
	"metalready/probes/pyenv"
)

// Request is a program to run.
type Request struct {
	Runner    child.Runner
	System    system.System
	Prefix    string
	Args      []string // Python's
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
	// Sink gets the machine's load each second. Where it is nil there is a terminal or a script
	// instead of a window, and the program gets the app's signals.
	Sink progress.Sink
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
	Scripts map[string][]byte // that show each wrong operation, by file name
	events  []event
}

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
	seen, began, streams := &Observed{}, time.Now(), tap(r.Out, r.Err)
	usage, events := make(chan procs.Usage, 1), make(chan []event, 1)
	go func() {
		events <- followEvents(sampling, folder, func(sentence string) {
			if r.Alert != nil {
				streams.tail.between(func() { r.Alert(sentence) })
			}
		})
	}()
	seen.Ending, err = r.Runner.Attend(ctx, child.Program{
		Path: pyenv.Interpreter(r.Prefix), Args: r.Args, Dir: r.Dir, Env: r.environ(folder),
		In: r.In, Out: streams.out, Err: streams.err, Relay: r.Sink == nil,
		Started: func(pid int) { go func() { usage <- procs.Follow(sampling, r.System, pid, r.Sink) }() },
	})
	if streams.close(); err != nil {
		return nil, err
	}
	stopSampling()
	seen.Took, seen.Usage, seen.Errors, seen.events = time.Since(began), <-usage, streams.tail.String(), <-events
	seen.Scripts = readScripts(folder)
	if seen.Signal != 0 {
		crash, _ := os.ReadFile(filepath.Join(folder, "crash.txt"))
		seen.Errors += fmt.Sprintf("\n%s\nPython was ended by signal %s\n", crash[:min(len(crash), tailSize)], unix.SignalName(seen.Signal))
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

// environ is the user's own, with the environment activated. Later entries win.
func (r Request) environ(folder string) []string {
	before := func(first, name string) string {
		if rest := os.Getenv(name); rest != "" {
			first += string(os.PathListSeparator) + rest
		}
		return name + "=" + first
	}
	var defaults []string
	if r.CUDAAsMPS {
		defaults = append(defaults, "PYTORCH_ENABLE_MPS_FALLBACK=1")
	}
	if r.Sink != nil { // or a window would show the output only at the end
		defaults = append(defaults, "PYTHONUNBUFFERED=1", "PYTHONUTF8=1")
	}
	active := "VIRTUAL_ENV="
	if _, err := os.Stat(filepath.Join(r.Prefix, "conda-meta")); err == nil {
		active = "CONDA_PREFIX="
	}
	return append(append(defaults, os.Environ()...), before(filepath.Join(r.Prefix, "bin"), "PATH"), before(folder, "PYTHONPATH"), active+r.Prefix)
}

// readScripts gives the scripts that show faults, by file name.
func readScripts(folder string) map[string][]byte {
	scripts := map[string][]byte{}
	for _, path := range plainfile.List(filepath.Join(folder, "scripts"), func(fs.DirEntry) bool { return true }) {
		scripts[filepath.Base(path)], _ = plainfile.Read(path, plainfile.Small)
	}
	return scripts
}
