package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"metalready/app/bundle"
	"metalready/app/engine"
	"metalready/probes/model/report"
)

func (a *app) repairCommand() *cobra.Command {
	var options engine.RepairOptions
	command := &cobra.Command{
		Use: "repair", Short: "Put an environment back as it was installed, keeping what you added", Args: cobra.NoArgs,
		Example: "  metalready repair\n  metalready repair --env ~/venv-metal    builds a working one beside it",
	}
	envFlag(command, &options.Env)
	command.Flags().BoolVar(&options.NoCheck, "no-check", false, "do not run the check afterwards")
	return a.changing(command, func(ctx context.Context, _ []string) (*engine.Change, error) {
		return a.engine.PlanRepair(ctx, options)
	})
}

func (a *app) undoCommand() *cobra.Command {
	var env string
	var entry int
	command := &cobra.Command{
		Use: "undo", Short: "Take an environment's last change back, or go back further", Args: cobra.NoArgs,
		Example: "  metalready undo    a second undo takes this one back\n  metalready undo --to 3    as it was after entry 3 of `metalready history`",
	}
	envFlag(command, &env)
	command.Flags().IntVar(&entry, "to", 0, "go back to how it was after entry `N` of the history")
	return a.changing(command, func(ctx context.Context, _ []string) (*engine.Change, error) {
		if command.Flags().Changed("to") {
			return a.engine.PlanUndoTo(ctx, env, entry)
		}
		return a.engine.PlanUndo(ctx, env)
	})
}

func (a *app) cleanCommand() *cobra.Command {
	var options engine.CleanOptions
	command := &cobra.Command{
		Use: "clean", Short: "Free the disk space of downloads, ended runs and the copies kept for undo", Args: cobra.NoArgs,
		Example: "  metalready clean --dry-run\n  metalready clean --states",
	}
	command.Flags().BoolVar(&options.States, "states", false, "only the earlier copies (states) kept for undo")
	command.Flags().BoolVar(&options.Downloads, "downloads", false, "only the downloads")
	command.Flags().BoolVar(&options.Runs, "runs", false, "only the output and reports of runs that have ended")
	return a.changing(command, func(ctx context.Context, _ []string) (*engine.Change, error) { return a.engine.PlanClean(ctx, options) })
}

// requireRoomFor refuses to write over a file of the user's unasked.
func requireRoomFor(path string, yes bool) error {
	info, err := os.Stat(path)
	switch {
	case path == "":
		return report.BadRequest("No file was named", "Add --out FILE.")
	case err == nil && !info.Mode().IsRegular():
		return report.BadRequest(path+" is not a file", "Name a file.")
	case err == nil && info.Size() > 0 && !yes:
		return report.BadRequest(path+" exists", "Name another file, or add --yes to replace it.")
	}
	return nil
}

func (a *app) bundleCommand() *cobra.Command {
	var env, out string
	var runOutput bool
	var attachments []string
	var c consent
	command := &cobra.Command{
		Use: "bundle --out FILE", Short: "Export a diagnostic bundle that is safe to post", Args: cobra.NoArgs,
		Example: "  metalready bundle --out metalready.zip\n  metalready bundle --dry-run | less    read it first",
		Run: a.actionOnEnv(func(ctx context.Context, _ []string) (*report.Report, error) {
			if err := requireRoomFor(out, c.yes || bundle.IsBundle(out)); err != nil && !c.dryRun {
				return nil, err
			}
			b, err := a.engine.Inspect.Bundle(ctx, env, nil)
			if err == nil && runOutput {
				b, err = b.WithRunOutput()
			}
			if err != nil {
				return nil, err
			}
			for _, path := range attachments {
				if err := b.Attach(path); err != nil {
					return nil, report.BadRequest(path+" cannot be attached: "+err.Error(), "Name a text file.")
				}
			}
			if c.dryRun {
				result := report.New(report.Pass, "Nothing was saved.")
				for _, file := range b.Files {
					result.Notes = append(result.Notes, fmt.Sprintf("===== %s\n%s", file.Name, file.Text))
				}
				return result, nil
			}
			if err := b.Save(out); err != nil {
				return nil, err
			}
			result := report.New(report.Pass, "The bundle is saved, and nothing was uploaded. Paste its summary.md when you ask for help.")
			result.Files = []string{out}
			return result, nil
		}),
	}
	envFlag(command, &env)
	c.addFlags(command)
	command.Flags().StringVar(&out, "out", "", "the zip `FILE` to write")
	command.Flags().BoolVar(&runOutput, "run-output", false, "include what your programs printed, which may hold data and passwords")
	command.Flags().StringArrayVar(&attachments, "attach", nil, "include a text `FILE` of yours, with private names and secrets hidden as in the rest")
	return command
}
