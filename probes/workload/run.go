package workload

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"metalready/assets"
	"metalready/probes/base/child"
	"metalready/probes/base/progress"
	"metalready/probes/base/transient"
	"metalready/probes/faults"
	"metalready/probes/pyenv"
)

// Subject is an environment to run workloads in.
type Subject struct {
	Run       child.Runner
	Prefix    string
	Framework *Framework
	Device    string // where the work has to run
	// ReadOnly keeps Python from leaving bytecode in the environment.
	ReadOnly bool
	// NoUserSite leaves out the user's own site-packages.
	NoUserSite bool
	Sink       progress.Sink
	// Known is the release of the framework that computes, on this machine. On the GPU, that
	// framework's documented faults are tried. It may be empty.
	Known faults.Setting

	env []string
}

// With gives a subject whose Pythons also get a variable, as NAME=VALUE.
func (s Subject) With(variable string) Subject {
	s.env = append(slices.Clone(s.env), variable)
	return s
}

// job is one Python process.
type job struct {
	workload string
	args     []string
	limit    time.Duration
	alone    <-chan struct{} // if set, it is closed once nothing else is using the device
}

var errHung = errors.New("hung")

// patience is how long a workload may stay silent. The first import on a Mac is slow,
// because the system scans each new library.
func patience() time.Duration {
	if seconds, err := strconv.Atoi(os.Getenv("METALREADY_HANG_SECONDS")); err == nil && seconds > 0 {
		return time.Duration(seconds) * time.Second
	}
	return 5 * time.Minute
}

// run starts Python and gathers its events. Python's failure is part of the outcome; an
// error means that it was cancelled or that the scripts could not be written.
func (s Subject) run(ctx context.Context, j job) (*outcome, error) {
	dir, err := transient.Folder("", "check")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	if err := s.writeScripts(dir); err != nil {
		return nil, err
	}
	events, err := os.Create(filepath.Join(dir, "events.jsonl"))
	if err != nil {
		return nil, err
	}
	defer events.Close()

	watched, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	if j.alone != nil {
		signal := filepath.Join(dir, "alone")
		j.args = append(j.args, "--wait-for", signal)
		go func() {
			select {
			case <-j.alone:
				if err := os.WriteFile(signal, nil, 0o644); err != nil {
					stop(err)
				}
			case <-watched.Done():
			}
		}()
	}
	s.Sink(progress.Activity("starting Python"))
	defer s.Sink(progress.Activity(""))
	result := newOutcome(s.Sink)
	began := time.Now()
	ended := make(chan error, 1)
	runner := s.Run
	runner.Log = func(line string) {
		result.notePrinted(line)
		s.Sink(progress.Line(line))
	}
	go func() { ended <- runner.Run(watched, s.command(j, dir, events.Name())) }()
	result.failure = follow(events, result, ended, func() { stop(errHung) })
	result.seconds = time.Since(began).Seconds()
	return result, context.Cause(ctx)
}

// follow feeds events to the outcome until the process has ended.
func follow(events *os.File, result *outcome, ended <-chan error, onSilence func()) error {
	silence := time.AfterFunc(patience(), onSilence)
	defer silence.Stop()
	reader := bufio.NewReader(events)
	var line []byte
	drain := func() {
		for {
			part, err := reader.ReadBytes('\n')
			if line = append(line, part...); err != nil {
				return
			}
			result.record(line)
			silence.Reset(patience())
			line = nil
		}
	}
	for {
		select {
		case failure := <-ended:
			drain()
			return failure
		case <-time.After(100 * time.Millisecond):
			drain()
		}
	}
}

func (s Subject) command(j job, dir, events string) child.Command {
	env := []string{
		fmt.Sprintf("PATH=%s/bin:%s", s.Prefix, child.SystemPath),
		"CUDA_VISIBLE_DEVICES=-1", // only Metal is checked
	}
	env = append(env, s.Framework.Env...)
	if s.ReadOnly {
		env = append(env, "PYTHONDONTWRITEBYTECODE=1")
	}
	if s.NoUserSite {
		env = append(env, "PYTHONNOUSERSITE=1")
	}
	// The user's code would meet these too.
	inherited := []string{"PYTHONUSERBASE", "PYTHONNOUSERSITE", "METALREADY_GUARD"}
	for _, framework := range Described() { // one may run on another
		inherited = append(inherited, framework.Inherits...)
	}
	for _, name := range inherited {
		if value := os.Getenv(name); value != "" {
			env = append(env, name+"="+value)
		}
	}
	return child.Command{
		Path: pyenv.Interpreter(s.Prefix), Dir: dir, Env: append(env, s.env...), Timeout: cmp.Or(j.limit, time.Hour),
		Args: append([]string{filepath.Join(dir, "harness.py"), j.workload, "--events", events, "--device", s.Device}, j.args...),
	}
}

func (s Subject) writeScripts(dir string) error {
	shared, _ := fs.Glob(assets.Files, "python/*.py")
	own, _ := fs.Glob(assets.Files, "frameworks/"+s.Framework.ID+"/*.py")
	rows, _ := fs.Glob(assets.Files, "frameworks/"+s.Known.Framework+"/known_faults.py") // under Keras, its back end's
	for _, script := range slices.Concat(shared, own, rows) {
		data, err := assets.Files.ReadFile(script)
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, path.Base(script)), data, 0o644)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
