package cli

import (
	"bufio"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"metalready/app/engine"
	"metalready/probes/base/progress"
	"metalready/probes/model/report"
)

// consent holds the flags of every command that changes something.
type consent struct{ yes, dryRun bool }

func (c *consent) addFlags(command *cobra.Command) {
	command.Flags().BoolVarP(&c.yes, "yes", "y", false, "do not ask")
	command.Flags().BoolVar(&c.dryRun, "dry-run", false, "show the plan and change nothing")
}

// changing makes a command show its plan, ask, and then apply it.
func (a *app) changing(command *cobra.Command, plan func(ctx context.Context, args []string) (*engine.Change, error)) *cobra.Command {
	var c consent
	c.addFlags(command)
	command.Run = a.actionOnEnv(func(ctx context.Context, args []string) (*report.Report, error) {
		return a.drive(ctx, c, func(ctx context.Context) (*engine.Change, error) { return plan(ctx, args) })
	})
	return command
}

func (a *app) drive(ctx context.Context, c consent, plan engine.Planning) (*report.Report, error) {
	a.drove = true
	defer a.meter.rest() // `open` goes on to hand the terminal over
	return engine.Driver{View: terminal{a, c}, Apply: a.engine.Apply, DryRun: c.dryRun}.Drive(ctx, plan)
}

// terminal is the driver's view of the command line.
type terminal struct {
	*app
	consent
}

func (t terminal) Confirm(ctx context.Context, change *engine.Change) error {
	if t.dryRun && !t.yes {
		return engine.ErrPlanOnly
	}
	if err := t.engine.RequireIdleFor(ctx, change); err != nil { // the window queues such a change instead
		return err
	}
	t.meter.rest()
	newPrinter(t.Err, t.ErrTerminal).report(change.Report)
	if t.yes {
		return nil
	}
	return t.ask(ctx)
}

func (t terminal) Follow(*engine.Change) progress.Sink { return t.restedMeter() }

func (t terminal) PlanNext() progress.Sink { return t.restedMeter() }

// restedMeter keeps the last stage's words and clock out of what comes next.
func (t terminal) restedMeter() progress.Sink {
	t.meter.rest()
	return t.meter.show
}

func (a *app) ask(ctx context.Context) error {
	if !a.InTerminal {
		return report.BadRequest("This needs your consent, and there is no terminal to ask on", "Add --yes to go ahead, or --dry-run to see the plan only.")
	}
	fmt.Fprint(a.Err, "\nGo ahead? [y/N] ")
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(a.In).ReadString('\n')
		answer <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case line := <-answer:
		if line == "y" || line == "yes" {
			return nil
		}
	case <-ctx.Done():
	}
	return context.Canceled
}
