// Package child is the one way to start a process: no shell, an absolute path, an
// explicit directory, an allow-listed environment, a deadline, and a process group that
// dies with the app.
package child

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"
)

// Runner holds what all children of one job share. Its zero value works.
type Runner struct {
	// Translated says that the app runs under Rosetta, whose children prefer x86-64.
	Translated bool
	// Hold is a locked file that stays locked until every child is gone.
	Hold *os.File
	// Log receives each line that a child prints.
	Log func(line string)
}

// Command describes one process.
type Command struct {
	Path    string
	Args    []string
	Dir     string
	Env     []string // added to Environ; later entries win, and a bare name removes
	Timeout time.Duration
}

// Run runs the command to its end. A process that fails gives an *Error; a cancelled
// context gives its cause.
func (r Runner) Run(ctx context.Context, c Command) error {
	return r.run(ctx, c, nil)
}

// Output is Run for a command whose standard output is data. That output is not logged.
func (r Runner) Output(ctx context.Context, c Command) ([]byte, error) {
	var stdout bytes.Buffer
	err := r.run(ctx, c, &stdout)
	return stdout.Bytes(), err
}

func (r Runner) run(ctx context.Context, c Command, stdout io.Writer) error {
	if !filepath.IsAbs(c.Path) || c.Dir == "" || c.Timeout <= 0 {
		return fmt.Errorf("cannot start %q: it needs an absolute path, a directory and a deadline", c.Path)
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	limited, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()

	lines := &lineWriter{emit: r.Log}
	if stdout == nil {
		stdout = lines
	}
	end, err := r.supervised(limited, c, stdout, lines)
	lines.Close()
	switch {
	case err == nil && end == (ending{}):
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case limited.Err() != nil:
		return &Error{Program: c.Path, TimedOut: c.Timeout, Tail: lines.tail()}
	case err != nil:
		end.StartError = err.Error()
	}
	return &Error{Program: c.Path, ExitStatus: end.Status, Signal: end.Signal, StartError: end.StartError, Tail: lines.tail()}
}

// supervised starts the command under a supervisor and waits until its whole group is gone.
func (r Runner) supervised(ctx context.Context, c Command, stdout, stderr io.Writer) (ending, error) {
	self, err := ownExecutable()
	if err != nil {
		return ending{}, err
	}
	lifelineEnd, lifeline, err := os.Pipe()
	if err != nil {
		return ending{}, err
	}
	defer lifeline.Close()
	defer lifelineEnd.Close()
	endings, endingsEnd, err := os.Pipe()
	if err != nil {
		return ending{}, err
	}
	defer endings.Close()

	supervisor := &exec.Cmd{
		Path: self, Args: append([]string{supervisorName}, r.argv(c)...),
		Dir: c.Dir, Env: environWith(c.Env),
		Stdout: stdout, Stderr: stderr,
		ExtraFiles:  []*os.File{lifelineEnd, endingsEnd, r.Hold},
		SysProcAttr: &syscall.SysProcAttr{Setpgid: true},
		WaitDelay:   2 * time.Second,
	}
	err = supervisor.Start()
	endingsEnd.Close()
	if err != nil {
		return ending{}, err
	}
	defer context.AfterFunc(ctx, func() { lifeline.Close() })()

	var group int
	var end ending
	decoder := json.NewDecoder(endings)
	if err = errors.Join(decoder.Decode(&group), decoder.Decode(&end)); err != nil && group > 0 {
		killGroup(group)
		end, err = ending{Signal: syscall.SIGKILL}, nil // the supervisor itself was killed
	}
	_ = supervisor.Wait() // the ending that it sent is the result
	return end, err
}

func (r Runner) argv(c Command) []string {
	argv := append([]string{c.Path}, c.Args...)
	if r.Translated {
		return append([]string{"/usr/bin/arch", "-arm64", "-x86_64"}, argv...)
	}
	return argv
}
