package cli

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"metalready/app/engine"
	"metalready/app/inspect"
	"metalready/probes/model/report"
)

func fromFlag(command *cobra.Command, from *string) {
	command.Flags().StringVar(from, "from", "", "use the machine recorded in `DIR`, not this one")
	_ = command.MarkFlagDirname("from")
}

func envFlag(command *cobra.Command, env *string) {
	command.Flags().StringVar(env, "env", "", "an environment's `name or path`, or its project's folder (default: this folder's project's, else the one last set up)")
	_ = command.RegisterFlagCompletionFunc("env", completion(func(e *engine.Engine) (names []string) {
		envs, _ := e.Inspect.Managed()
		for _, env := range envs {
			names = append(names, env.Name)
		}
		return names
	}))
}

func myIndexFlag(command *cobra.Command, choices *engine.IndexChoices) {
	command.Flags().StringArrayVar(&choices.MyIndexFor, "my-index-for", nil, "take your own index in place of the project's at `HOST`, which you know to be only a mirror")
}

func guessFlag(command *cobra.Command, guesses *[]string) {
	command.Flags().StringSliceVar(guesses, "guess", nil, "install the package `NAME`, which is only guessed from an import")
}

func projectFlags(command *cobra.Command, choices *engine.ProjectChoices) {
	command.Flags().StringVar(&choices.AsOf, "as-of", "", "give a project the versions of `DATE` (such as 2023-06-30), of now, or of its own time with auto")
	command.Flags().StringVar(&choices.Python, "python", "", "give a project Python `X.Y`, or with auto the one that suits it")
	command.Flags().BoolFunc("keep-framework", "give a project its own PyTorch, not the newest; with =false, the newest again", func(value string) error {
		keep, err := strconv.ParseBool(value)
		choices.KeepFramework = &keep
		return err
	})
}

func completion(list func(*engine.Engine) []string) cobra.CompletionFunc {
	return func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		e, err := engine.New()
		if err != nil {
			return nil, cobra.ShellCompDirectiveError
		}
		return list(e), cobra.ShellCompDirectiveDefault
	}
}

// aboutMachine is action for a report on this machine, or on the one recorded in from.
func (a *app) aboutMachine(from *string, look func(*inspect.Inspector, string) (*report.Report, error)) func(*cobra.Command, []string) {
	return a.action(func(ctx context.Context, _ []string) (*report.Report, error) {
		if err := a.engine.Inspect.AwaitMachine(ctx, *from); err != nil {
			return nil, err
		}
		return look(a.engine.Inspect, *from)
	})
}

func (a *app) detectCommand() *cobra.Command {
	var from string
	command := &cobra.Command{
		Use: "detect", Short: "Describe this machine, or a recorded one", Args: cobra.NoArgs,
		Example: "  metalready detect\n  metalready detect --from bundle/machine --json",
		Run:     a.aboutMachine(&from, (*inspect.Inspector).Detect),
	}
	fromFlag(command, &from)
	return command
}

func (a *app) stacksCommand() *cobra.Command {
	var from string
	command := &cobra.Command{
		Use: "stacks", Short: "List the tested sets of packages (stacks), and which suit this machine", Args: cobra.NoArgs,
		Example: "  metalready stacks",
		Run:     a.aboutMachine(&from, (*inspect.Inspector).Survey),
	}
	fromFlag(command, &from)
	return command
}

func (a *app) setupCommand() *cobra.Command {
	var options engine.SetupOptions
	var project []string
	var lock, pack string
	var guesses []string
	var choices engine.ProjectChoices
	command := &cobra.Command{
		Use: "setup", Short: "Install a framework at tested versions, then check it", Args: cobra.NoArgs,
		Example: "  metalready setup\n  metalready setup --project ~/course\n  metalready setup --stack tensorflow-cpu --name coursework --yes",
	}
	command.Flags().StringVar(&options.Stack, "stack", "", "a framework, or the `ID` of a tested set of packages (a stack) from 'metalready stacks'")
	command.Flags().StringVar(&options.Name, "name", "", "the environment's `NAME` (default: the ID of what is installed, or the project's name)")
	command.Flags().BoolVar(&options.NoCheck, "no-check", false, "install only")
	command.Flags().StringArrayVar(&project, "project", nil, "build it for the folder, dependency file, notebook, script, zip or git address at `PATH`; repeat it for several files")
	command.Flags().StringVar(&lock, "lock", "", "rebuild an environment from the list of exact versions (its lock) that was exported as `FILE`")
	command.Flags().StringVar(&pack, "pack", "", "install from the pack in `FILE`, with no network")
	command.MarkFlagsMutuallyExclusive("project", "lock", "pack")
	fromFlag(command, &options.From)
	guessFlag(command, &guesses)
	projectFlags(command, &choices)
	command.Flags().StringVar(&choices.Into, "into", "", "put a zip's or a repository's folder in `DIR` (default: the current one)")
	command.Flags().StringVar(&choices.Part, "part", "", "build it for this `SUBFOLDER` of a project with several parts, or with . for the whole")
	myIndexFlag(command, &options.IndexChoices)
	_ = command.RegisterFlagCompletionFunc("stack", completion(func(e *engine.Engine) (ids []string) {
		for _, stack := range e.Inspect.Stacks {
			ids = append(ids, stack.ID)
		}
		return ids
	}))
	return a.changing(command, func(ctx context.Context, _ []string) (*engine.Change, error) {
		dryRun, _ := command.Flags().GetBool("dry-run")
		options.DryRun = dryRun
		a.afterwards = func(result *report.Report) []string { return stepsAfterSetup(result, project) }
		if options.From != "" && !dryRun {
			return nil, report.BadRequest("A recorded machine cannot be set up", "Add --dry-run to see its plan.")
		}
		if command.Flags().Changed("name") && options.Name == "" {
			return nil, report.BadRequest("The name is empty", "Give a name, or leave --name out.")
		}
		if lock+pack == "" && (command.Flags().Changed("lock") || command.Flags().Changed("pack")) {
			return nil, report.BadRequest("The file's name is empty", "Give the file that `metalready export` wrote.")
		}
		if project == nil && choices != (engine.ProjectChoices{}) {
			return nil, report.BadRequest("That choice is only for a project", "Add --project, or leave it out.")
		}
		if project == nil && lock+pack == "" {
			return a.engine.PlanSetup(ctx, options)
		}
		if project == nil {
			return a.engine.PlanRebuild(ctx, engine.RebuildOptions{SetupOptions: options, Lock: lock, Pack: pack})
		}
		return a.engine.PlanProject(ctx, engine.ProjectOptions{SetupOptions: options, Paths: project, Guesses: guesses, ProjectChoices: choices})
	})
}

func (a *app) checkCommand() *cobra.Command {
	var options inspect.CheckOptions
	var device string
	command := &cobra.Command{
		Use: "check", Short: "Train ResNet50, compare numbers with a reference, and say pass or fail", Args: cobra.NoArgs,
		Example: "  metalready check\n  metalready check --env ~/venv-metal --all\n  metalready check --device cpu",
		Run: a.actionOnEnv(func(ctx context.Context, _ []string) (*report.Report, error) {
			var err error
			if options.Device, err = deviceNamed(device); err != nil {
				return nil, err
			}
			return a.engine.Check(ctx, options, nil)
		}),
	}
	envFlag(command, &options.Env)
	command.Flags().BoolVar(&options.All, "all", false, "also find out what this machine can and cannot train")
	command.Flags().BoolVar(&options.Full, "full", false, "run Apple's whole sample: 5 epochs of CIFAR-100, a 169 MB download")
	command.Flags().StringVar(&device, "device", "", "check on the `gpu|cpu` (default: the one that the environment is for)")
	_ = command.RegisterFlagCompletionFunc("device", cobra.FixedCompletions([]string{"gpu", "cpu"}, cobra.ShellCompDirectiveNoFileComp))
	return command
}

func (a *app) guardCommand() *cobra.Command {
	var env string
	var noCheck bool
	command := &cobra.Command{
		Use: "guard on|off|update", Short: "Switch or update the guard, an add-on that corrects TensorFlow's wrong numbers on the GPU",
		ValidArgs: []string{"on", "off", "update"}, Args: cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
		Example: "  metalready guard off\n  METALREADY_GUARD=0 python train.py    for one run only",
	}
	envFlag(command, &env)
	command.Flags().BoolVar(&noCheck, "no-check", false, "do not run the check after an update")
	return a.changing(command, func(ctx context.Context, args []string) (*engine.Change, error) {
		if args[0] == "update" {
			return a.engine.PlanGuardUpdate(ctx, env, noCheck)
		}
		return a.engine.PlanGuard(env, args[0] == "on")
	})
}

func deviceNamed(name string) (string, error) {
	device := strings.ToUpper(name)
	if !slices.Contains([]string{"", report.GPU, report.CPU}, device) {
		return "", report.BadRequest(fmt.Sprintf("There is no device named %q", name), "Give --device gpu or --device cpu.")
	}
	return device, nil
}
