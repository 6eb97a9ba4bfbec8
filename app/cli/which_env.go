package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"metalready/probes/model/report"
	"metalready/probes/plaintext"
)

// namesEnvByArgument marks a command whose first argument is an environment.
const namesEnvByArgument = "names its environment by an argument"

// actionOnEnv is action for a command with --env. It first says when the current folder decides the environment.
func (a *app) actionOnEnv(run func(ctx context.Context, args []string) (*report.Report, error)) func(*cobra.Command, []string) {
	return func(command *cobra.Command, args []string) {
		a.action(func(ctx context.Context, args []string) (*report.Report, error) {
			if leavesEnvOpen(command, args) {
				t, _ := a.engine.Find("") // the command itself reports a failure
				a.sayChosen(t.Chosen)
			}
			return run(ctx, args)
		})(command, args)
	}
}

func leavesEnvOpen(command *cobra.Command, args []string) bool {
	env := command.Flags().Lookup("env")
	if command.Annotations[namesEnvByArgument] != "" && (len(args) > 0 || command.Flags().Changed("all")) {
		return false
	}
	return env != nil && env.Value.String() == ""
}

func (a *app) sayChosen(sentence string) {
	switch {
	case sentence == "":
	case a.json:
		a.notes = append(a.notes, sentence)
	default:
		a.meter.rest()
		fmt.Fprintln(a.Err, plaintext.Printable(sentence))
	}
}
