// Package cli is the command line: a thin view of the engine.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"metalready/app/engine"
	"metalready/app/job"
	"metalready/assets"
	"metalready/probes/base/child"
	"metalready/probes/base/progress"
	"metalready/probes/model/report"
)

// Exit statuses.
const (
	exitPass      = 0
	exitFail      = 1
	exitUsage     = 2
	exitCouldNot  = 3
	exitCancelled = 130
)

// Streams is where the command line reads and writes.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
	// Which of them are terminals.
	InTerminal, OutTerminal, ErrTerminal bool
}

// app is one run of the command line.
type app struct {
	Streams
	newEngine func() (*engine.Engine, error)
	engine    *engine.Engine
	meter     *meter
	json      bool
	details   bool
	drove     bool     // the command was a change
	notes     []string // what recovery did, for whichever report follows
	status    int
	// afterwards, if set, gives what could follow a result, of which only the first is its next step.
	afterwards func(*report.Report) []string
}

// Main runs the command line of this process and gives its exit status.
func Main(newEngine func() (*engine.Engine, error)) int {
	debug.SetGCPercent(400) // a command is soon over, and most of what it reads it keeps
	ctx, stop := signal.NotifyContext(context.Background(), child.Heeded(os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)...)
	defer stop()
	terminal := func(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }
	return Run(ctx, newEngine, os.Args[1:], Streams{os.Stdin, os.Stdout, os.Stderr, terminal(os.Stdin), terminal(os.Stdout), terminal(os.Stderr)})
}

// Run runs one command.
func Run(ctx context.Context, newEngine func() (*engine.Engine, error), args []string, streams Streams) int {
	a := &app{Streams: streams, newEngine: newEngine}
	root := a.root()
	root.SetArgs(append([]string{}, args...))
	root.SetOut(a.Out)
	root.SetErr(a.Err)
	if command, err := root.ExecuteContextC(ctx); err != nil {
		a.json = a.json || slices.Contains(args, "--json") // parsing may have stopped before it
		a.finish(nil, report.BadRequest(err.Error(), fmt.Sprintf("Run `%s --help`.", command.CommandPath())))
	}
	return a.status
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:     "metalready",
		Short:   "Set up, check and repair a Mac's GPU machine-learning environment",
		Version: assets.Version,
		Example: `  metalready setup            install the best framework for this machine, and check it
  metalready check            train a few steps, and say pass or fail
  metalready run train.py     run your code, and say whether it used the GPU
  metalready doctor --env DIR say what is wrong with an environment that you have
  metalready explain log.txt  say what an error means`,
		SilenceUsage: true, SilenceErrors: true,
	}
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print one JSON object")
	root.PersistentFlags().BoolVar(&a.details, "details", false, "with a check, print each error beside its tolerance")
	root.AddCommand(a.detectCommand(), a.stacksCommand(), a.setupCommand(), a.checkCommand(), a.guardCommand(),
		a.repairCommand(), a.undoCommand(), a.cleanCommand(), a.bundleCommand(),
		a.runCommand(), a.runsCommand(), a.logsCommand(), a.stopCommand(),
		a.envsCommand(), a.doctorCommand(), a.explainCommand(),
		a.packagesCommand(), a.addCommand(), a.uninstallCommand(), a.upgradeCommand(), a.keepCommand(), a.syncCommand(), a.historyCommand(),
		a.openCommand(), a.exportCommand(), a.renameCommand(), a.removeCommand())
	return root
}

// action adapts a workflow to cobra. Errors that reach cobra are only those of usage.
func (a *app) action(run func(ctx context.Context, args []string) (*report.Report, error)) func(*cobra.Command, []string) {
	return func(command *cobra.Command, args []string) {
		var err error
		if a.engine, err = a.newEngine(); err != nil {
			a.finish(nil, err)
			return
		}
		ctx := command.Context()
		if a.meter = newMeter(a.Err, a.ErrTerminal); command.Name() != "run" && command.Name() != "logs" { // then the terminal is the program's
			ctx = progress.With(ctx, a.meter.show)
		}
		// A failed recovery stops the next change, but must not stop a look or a bundle.
		done := job.Busy(ctx, "looking for a change that was interrupted")
		note, err := a.engine.Inspect.Recover(ctx)
		if done(); err != nil {
			a.notes = []string{"An interrupted change could not be recovered: " + err.Error()}
		} else if note != "" {
			a.notes = []string{note}
		}
		result, err := run(ctx, args)
		a.meter.stop()
		a.finish(result, err)
	}
}

// finish prints a command's result and sets the exit status.
func (a *app) finish(result *report.Report, err error) {
	if result == nil {
		result = job.Failure(err)
	}
	result.Notes = append(a.notes, result.Notes...)
	a.status = statusOf(result, err)
	switch {
	case a.json:
		if err := result.WriteJSON(a.Out); err != nil {
			fmt.Fprintln(a.Err, "cannot print the report:", err)
			a.status = exitCouldNot
		}
	case err != nil:
		a.resultPrinter(a.Err, a.ErrTerminal).report(result)
	default:
		p := a.resultPrinter(a.Out, a.OutTerminal)
		p.followsOutput = a.Out == a.Err // as run and logs have it, unless the report goes to a file
		p.report(result)
	}
}

func (a *app) resultPrinter(out io.Writer, terminal bool) *printer {
	p := newPrinter(out, terminal)
	p.ofChange, p.details, p.afterwards = a.drove, a.details, a.afterwards
	return p
}

func statusOf(result *report.Report, err error) int {
	problem, known := errors.AsType[*report.Problem](err)
	switch {
	case errors.Is(err, context.Canceled):
		return exitCancelled
	case known && problem.Usage:
		return exitUsage
	case err != nil:
		return exitCouldNot
	case result.Verdict == report.Fail:
		return exitFail
	}
	return exitPass
}
