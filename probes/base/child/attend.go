package child

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"metalready/probes/base/system"
)

// Program is one of the user's own, which gets all their variables and has no deadline.
type Program struct {
	Path     string
	Args     []string
	Dir      string // "" is the app's own
	Env      []string
	In       io.Reader
	Out, Err io.Writer
	// Relay passes the signals that the app gets on to the program, as if it had been started itself.
	Relay bool
	// OwnTerminal makes In, which must be a terminal, the one that controls it.
	OwnTerminal bool
	// Offspring lists all that a process has started, for when it is cancelled. It may be nil.
	Offspring func(pid int) []int
	// Mark is a variable, as NAME=VALUE, that it is given and no other program has. It may be "".
	Mark    string
	Started func(pid int) // may be nil
}

// Ending is how a Program ended.
type Ending struct {
	Status int // 128 and the signal's number after one, as shells have it
	Signal syscall.Signal
	// AskedToEnd is the last of SIGINT, SIGTERM and SIGHUP that was relayed to it, or 0.
	AskedToEnd syscall.Signal
	PeakBytes  int64 // the most memory that it, or one of its children, held; 0 if that is not known
}

// Attend runs a program to its end. Cancelling interrupts it as Ctrl-C would, and then ends it and all that it started.
// It does not outlive the app. An error means that it did not start.
func (r Runner) Attend(ctx context.Context, p Program) (Ending, error) {
	argv := r.argv(Command{Path: p.Path, Args: p.Args})
	// In the app's own group it can read the terminal, and gets Ctrl-C and Ctrl-Z from there.
	sharesTerminal := p.Relay && hasTerminal()
	cmd := &exec.Cmd{
		Path: argv[0], Args: argv, Dir: p.Dir, Env: p.Env, Stdin: p.In, Stdout: p.Out, Stderr: p.Err,
		SysProcAttr: &syscall.SysProcAttr{Setpgid: !sharesTerminal}, WaitDelay: time.Second,
	}
	if p.Mark != "" {
		cmd.Env = append(cmd.Environ(), p.Mark)
	}
	if p.OwnTerminal {
		cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	}
	signals := make(chan os.Signal, 8)
	if p.Relay {
		signal.Notify(signals, Heeded(syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGUSR1, syscall.SIGUSR2)...)
		defer signal.Stop(signals)
		// A reader that has gone, such as head, is the program's to meet, and must not end the app.
		brokenPipes := make(chan os.Signal, 1)
		signal.Notify(brokenPipes, syscall.SIGPIPE)
		defer signal.Stop(brokenPipes)
	}
	if err := cmd.Start(); err != nil {
		return Ending{}, err
	}
	pid := cmd.Process.Pid
	h := &helm{target: -pid}
	if sharesTerminal {
		h.target = pid
	}
	if p.Offspring != nil {
		h.offspring = func() []int { return append(p.Offspring(pid), Marked(p.Mark)...) }
	}
	defer mind(h.target, p.Mark)()
	if p.Started != nil {
		p.Started(pid)
	}
	ended := make(chan struct{})
	go func() {
		_ = cmd.Wait() // ProcessState holds the result
		close(ended)
	}()
	h.steer(ctx, signals, ended)
	<-ended
	end := endingOf(cmd.ProcessState)
	end.AskedToEnd = h.askedToEnd
	return end, nil
}

func endingOf(state *os.ProcessState) Ending {
	end := Ending{Status: state.ExitCode()}
	if status := state.Sys().(syscall.WaitStatus); status.Signaled() {
		end.Status, end.Signal = 128+int(status.Signal()), status.Signal()
	}
	if end.PeakBytes = state.SysUsage().(*syscall.Rusage).Maxrss; system.Host() == system.Linux {
		// Linux starts a child's peak at its parent's, so one that is no higher says nothing.
		var own syscall.Rusage
		if syscall.Getrusage(syscall.RUSAGE_SELF, &own) == nil && end.PeakBytes <= own.Maxrss {
			end.PeakBytes = 0
		}
		end.PeakBytes *= 1024
	}
	return end
}

func foregroundGroup() (int, error) {
	terminal, err := os.Open("/dev/tty")
	if err != nil {
		return 0, err
	}
	defer terminal.Close()
	return unix.IoctlGetInt(int(terminal.Fd()), unix.TIOCGPGRP)
}

func hasTerminal() bool {
	_, err := foregroundGroup()
	return err == nil
}

// InForeground reports whether the app may read its terminal.
func InForeground() bool {
	group, err := foregroundGroup()
	return err == nil && group == syscall.Getpgrp()
}

// A minder is a second copy of this program, which kills the user's if the app is killed.
const minderName = "mr-minder"

func init() {
	if len(os.Args) != 3 || os.Args[0] != minderName {
		return
	}
	if _, err := os.Stdin.Read(make([]byte, 1)); errors.Is(err, io.EOF) {
		if target, err := strconv.Atoi(os.Args[1]); err == nil {
			_ = syscall.Kill(target, syscall.SIGKILL)
		}
		KillMarked(os.Args[2])
	}
	os.Exit(0)
}

// mind starts a minder. The program runs all the same if that fails.
func mind(target int, mark string) (dismiss func()) {
	self, _ := ownExecutable()
	minder := &exec.Cmd{Path: self, Args: []string{minderName, strconv.Itoa(target), mark}, SysProcAttr: &syscall.SysProcAttr{Setpgid: true}}
	lifeline, err := minder.StdinPipe()
	if err != nil || minder.Start() != nil {
		return func() {}
	}
	return func() {
		_, _ = lifeline.Write([]byte{1})
		_ = minder.Wait()
	}
}
