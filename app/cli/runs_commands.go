package cli

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/charmbracelet/x/ansi"
	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"metalready/app/job"
	"metalready/probes/base/lists"
	"metalready/probes/model/report"
	"metalready/probes/plaintext"
)

func (a *app) runsCommand() *cobra.Command {
	return &cobra.Command{
		Use: "runs [RUN]", Short: "List your runs, or give the report of one", Args: cobra.MaximumNArgs(1),
		Example: "  metalready runs\n  metalready runs 12 --json",
		Run: a.action(func(_ context.Context, args []string) (*report.Report, error) {
			if len(args) > 0 {
				return a.reportOfRun(args[0])
			}
			listed, err := a.engine.Runs.List()
			result := report.New(report.Pass, report.Count(len(listed), "run")+" kept.")
			result.Runs = listed
			if err != nil {
				result.Notes = []string{"Some are left out: " + err.Error()}
			}
			if !a.json {
				result.Form = report.Listing // a list is no verdict
				if len(listed) == 0 {
					result.Notes = append(result.Notes, "No run is kept. `metalready run` starts one.")
				}
				printRuns(a.Out, listed)
			}
			return result, nil
		}),
	}
}

func (a *app) logsCommand() *cobra.Command {
	var follow bool
	command := &cobra.Command{
		Use: "logs [RUN]", Short: "Print a run's output, by default the latest's", Args: cobra.MaximumNArgs(1),
		Long:    "Prints the output, and then on standard error the run's report. With --follow, what you type goes to the program, and Ctrl-C leaves it running.",
		Example: "  metalready logs\n  metalready logs 12 --follow",
	}
	command.Flags().BoolVarP(&follow, "follow", "f", false, "go on printing until the run ends")
	command.Run = func(command *cobra.Command, args []string) {
		out, outIsTerminal := a.Out, a.OutTerminal
		a.Out, a.OutTerminal = a.Err, a.ErrTerminal // standard output is the program's
		a.action(func(ctx context.Context, args []string) (*report.Report, error) {
			run, err := a.engine.Runs.Open(strings.Join(args, ""))
			switch {
			case err != nil:
			case follow:
				err = a.follow(ctx, run.ID, out, outIsTerminal)
			default:
				err = a.engine.Runs.CopyOutput(run.ID, plainNewlines{out})
			}
			if err != nil && (run == nil || ctx.Err() == nil) {
				return nil, err
			}
			return a.reportOfRun(run.ID)
		})(command, args)
		if a.status == exitFail { // the run failed, and printing it did not
			a.status = exitPass
		}
	}
	return command
}

// plainNewlines undoes a terminal's doubling of them.
type plainNewlines struct{ to io.Writer }

func (p plainNewlines) Write(data []byte) (int, error) {
	_, err := p.to.Write(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")))
	return len(data), err
}

func (a *app) stopCommand() *cobra.Command {
	return &cobra.Command{
		Use: "stop [RUN]", Short: "Stop a run, as Ctrl-C would and then by force", Args: cobra.MaximumNArgs(1),
		Example: "  metalready stop\n  metalready stop 12",
		Run: a.action(func(ctx context.Context, args []string) (*report.Report, error) {
			id, err := a.runToStop(args)
			if err != nil {
				return nil, err
			}
			if id == "" {
				return report.New(report.Pass, "No run is going on."), nil
			}
			done := job.Busy(ctx, "waiting for run "+id+" to stop")
			err = a.engine.Runs.Stop(ctx, id)
			if done(); err != nil {
				return nil, err
			}
			result, err := a.reportOfRun(id)
			if err == nil && result.Verdict == report.Fail { // it is over, which is what was asked
				result.Verdict = report.Warn
			}
			return result, err
		}),
	}
}

// runToStop does not guess among several, since hours of training may be lost.
func (a *app) runToStop(args []string) (string, error) {
	if len(args) > 0 && args[0] != "" {
		return args[0], nil
	}
	listed, _ := a.engine.Runs.List()
	going := slices.DeleteFunc(listed, func(run report.KeptRun) bool { return run.State != report.Running })
	switch len(going) {
	case 0:
		return "", nil
	case 1:
		return going[0].ID, nil
	}
	names := lists.Map(going, func(run report.KeptRun) string { return run.ID + " (" + run.Program + ")" })
	return "", report.BadRequest("Several runs are going on", "Name one: "+strings.Join(names, ", ")+".")
}

func (a *app) reportOfRun(id string) (*report.Report, error) {
	run, err := a.engine.Runs.Open(id)
	if err != nil {
		return nil, err
	}
	if run.Report == nil {
		result := underWay(run.KeptRun)
		result.Notes = a.engine.Runs.Live(run.ID).Alerts
		return result, nil
	}
	run.Report.Runs = []report.KeptRun{run.KeptRun}
	return run.Report, nil
}

func underWay(run report.KeptRun) *report.Report {
	result := report.New(report.Pass, fmt.Sprintf("%s is going on, as run %s.", run.Program, run.ID))
	result.Run, result.Runs = &report.Run{ID: run.ID, Program: run.Program, IsUnderWay: true}, []report.KeptRun{run}
	for _, command := range []string{"logs " + run.ID + " --follow", "stop " + run.ID} {
		result.Next = append(result.Next, report.Action{ID: report.ActionCommand, Command: "metalready " + command}.In(""))
	}
	return result
}

// printRuns puts the newest last, next to the prompt.
func printRuns(out io.Writer, runs []report.KeptRun) {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, run := range slices.Backward(runs) {
		cells := []string{run.ID, string(run.State), humanize.Time(run.Started), ansi.Truncate(run.Command, 50, "…"), ansi.Truncate(run.Summary, 70, "…")}
		fmt.Fprintln(table, strings.Join(lists.Map(cells, oneLine), "\t"))
	}
	_ = table.Flush()
}

func oneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if plaintext.IsUnprintable(r) {
			return ' '
		}
		return r
	}, strings.Join(strings.Fields(text), " "))
}
