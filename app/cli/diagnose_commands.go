package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"metalready/app/inspect"
	"metalready/app/job"
	"metalready/probes/base/progress"
	"metalready/probes/model/report"
)

func (a *app) envsCommand() *cobra.Command {
	return &cobra.Command{
		Use: "envs", Short: "List the Python environments that were found", Args: cobra.NoArgs, Example: "  metalready envs",
		Run: a.action(func(ctx context.Context, _ []string) (*report.Report, error) {
			return job.Await(ctx, "looking for environments", a.engine.Inspect.Envs)
		}),
	}
}

func (a *app) doctorCommand() *cobra.Command {
	var options inspect.DoctorOptions
	command := &cobra.Command{
		Use: "doctor", Short: "Inspect an environment without running anything in it", Args: cobra.NoArgs,
		Example: "  metalready doctor --env ~/venv-metal\n  metalready doctor --env .\n  metalready doctor --deep",
		Run: a.actionOnEnv(func(ctx context.Context, _ []string) (*report.Report, error) {
			return a.engine.Inspect.Doctor(ctx, options)
		}),
	}
	envFlag(command, &options.Env)
	fromFlag(command, &options.From)
	command.Flags().BoolVar(&options.Deep, "deep", false, "compare every file's hash, not only its size")
	return command
}

func (a *app) explainCommand() *cobra.Command {
	var options inspect.ExplainOptions
	command := &cobra.Command{
		Use: "explain [FILE]", Short: "Explain an error log, a notebook or a crash report", Args: cobra.MaximumNArgs(1),
		Example: "  pbpaste | metalready explain\n  metalready explain train.ipynb --env ~/venv-metal",
		Run: a.action(func(ctx context.Context, args []string) (*report.Report, error) {
			result, err := a.explain(ctx, args, options)
			if err == nil && len(result.AskOnline) > 0 {
				result.Notes = append(result.Notes, "Your package index may settle this. Add --online to ask it about "+report.Few(result.AskOnline)+".")
			}
			return result, err
		}),
	}
	command.Flags().StringVar(&options.Env, "env", "", "the environment that it came from, by `name or path`")
	command.Flags().BoolVar(&options.Online, "online", false, "ask your package index about packages that were not found")
	fromFlag(command, &options.From)
	return command
}

func (a *app) explain(ctx context.Context, args []string, options inspect.ExplainOptions) (*report.Report, error) {
	if len(args) == 1 && args[0] != "-" {
		return a.engine.Inspect.ExplainFile(ctx, args[0], options)
	}
	if a.InTerminal {
		fmt.Fprintln(a.Err, "Paste the log, then press Ctrl-D on a new line.")
		ctx = progress.With(ctx, progress.Discard) // the meter would write over what is typed
	}
	return a.engine.Inspect.Explain(ctx, interruptible(ctx, a.In), options)
}

// interruptible lets Ctrl-C end a read that is waiting for input.
func interruptible(ctx context.Context, in io.Reader) io.Reader {
	reader, writer := io.Pipe()
	context.AfterFunc(ctx, func() { writer.CloseWithError(ctx.Err()) })
	go func() {
		_, err := io.Copy(writer, in)
		writer.CloseWithError(err)
	}()
	return reader
}
