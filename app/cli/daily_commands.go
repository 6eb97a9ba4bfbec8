package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"metalready/app/engine"
	"metalready/probes/base/child"
	"metalready/probes/model/report"
)

func (a *app) openCommand() *cobra.Command {
	var c consent
	var newWindow bool
	options := engine.OpenOptions{Here: true}
	command := &cobra.Command{
		Use: "open terminal|jupyter|vscode [FOLDER]", Short: "Open an activated shell, JupyterLab or VS Code on an environment",
		ValidArgs: []string{engine.Terminal, engine.Jupyter, engine.VSCode},
		Args: cobra.MatchAll(cobra.RangeArgs(1, 2), func(command *cobra.Command, args []string) error {
			return cobra.OnlyValidArgs(command, args[:1])
		}),
		Example: "  metalready open terminal\n  metalready open jupyter ~/coursework",
		Run: a.actionOnEnv(func(ctx context.Context, args []string) (*report.Report, error) {
			if options.Program = args[0]; len(args) > 1 {
				options.Folder = args[1]
			}
			first, err := a.engine.PlanOpen(ctx, options)
			if err != nil {
				return nil, err
			}
			if first != nil {
				if result, err := a.drive(ctx, c, func(context.Context) (*engine.Change, error) { return first, nil }); err != nil || c.dryRun || result.Verdict == report.Fail {
					return result, err
				}
			}
			if c.dryRun {
				return report.New(report.Pass, "It is ready to open; nothing has to be installed."), nil
			}
			// With --json, standard output belongs to the report.
			if newWindow || a.json || options.Program == engine.VSCode {
				return a.engine.Open(options)
			}
			script, err := a.engine.Launcher(options)
			if err != nil {
				return nil, err
			}
			return nil, fmt.Errorf("cannot run %s: %w", script, child.Become(script))
		}),
	}
	envFlag(command, &options.Env)
	c.addFlags(command)
	command.Flags().BoolVar(&newWindow, "new-window", false, "use a new terminal window, not this one")
	return command
}

func (a *app) exportCommand() *cobra.Command {
	var options engine.ExportOptions
	var c consent
	command := &cobra.Command{
		Use: "export", Short: "Write an environment.yml and the list of exact versions, or a pack that installs with no network", Args: cobra.NoArgs,
		Example: "  metalready export --out ~/thesis\n  metalready export --pack course.metalpack --for lab-mac/machine",
	}
	command.Run = a.actionOnEnv(func(ctx context.Context, _ []string) (*report.Report, error) {
		switch given := command.Flags().Changed; {
		case given("pack") && (options.Pack == "" || given("out")):
			return nil, report.BadRequest("It is not clear where to write", "Give a file to --pack, or a folder to --out.")
		case given("for") && (options.For == "" || !given("pack")):
			return nil, report.BadRequest("--for says which machine a pack is for", "Give it a recording, and add --pack FILE. The files of a plain export serve every machine.")
		}
		options.Replace, options.DryRun = c.yes, c.dryRun
		return a.drive(ctx, c, func(ctx context.Context) (*engine.Change, error) { return a.engine.PlanExport(ctx, options) })
	})
	envFlag(command, &options.Env)
	c.addFlags(command)
	command.Flags().StringVar(&options.Out, "out", ".", "the `folder` to write to, or the .yml file")
	command.Flags().StringVar(&options.Pack, "pack", "", "write one `FILE` with every package, and Miniforge")
	command.Flags().StringVar(&options.For, "for", "", "make the pack for the machine recorded in `DIR`")
	_ = command.MarkFlagDirname("for")
	return command
}

func (a *app) removeCommand() *cobra.Command {
	var env string
	var all bool
	command := &cobra.Command{
		Use: "remove [ENV]", Short: "Delete one environment, or everything that MetalReady made", Args: cobra.MaximumNArgs(1),
		Example:     "  metalready remove --env coursework\n  metalready remove --all --dry-run",
		Annotations: map[string]string{namesEnvByArgument: "yes"},
	}
	envFlag(command, &env)
	command.Flags().BoolVar(&all, "all", false, "every environment, the downloads, and a Miniforge that MetalReady installed")
	return a.changing(command, func(ctx context.Context, args []string) (*engine.Change, error) {
		if command.Flags().Changed("env") {
			args = append(args, env)
		}
		switch {
		case len(args) > 1 || all && len(args) > 0 || len(args) == 1 && args[0] == "":
			return nil, report.BadRequest("It is not clear what to remove", "Name one environment, or give --all.")
		case all:
			return a.engine.PlanRemoveAll(ctx)
		case len(args) == 1:
			env = args[0]
		}
		record, err := a.engine.FindOursSurely(env)
		if err != nil {
			return nil, err
		}
		return a.engine.PlanRemove(ctx, record.Name)
	})
}

func (a *app) renameCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "rename ENV NAME", Short: "Give an environment another name, and the folder of that name", Args: cobra.ExactArgs(2),
		Example: "  metalready rename pytorch thesis",
	}
	return a.changing(command, func(ctx context.Context, args []string) (*engine.Change, error) {
		if args[0] == "" {
			return nil, report.BadRequest("It is not clear what to rename", "Name the environment, then its new name.")
		}
		return a.engine.PlanRename(ctx, args[0], args[1])
	})
}
