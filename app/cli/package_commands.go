package cli

import (
	"context"

	"github.com/spf13/cobra"

	"metalready/app/engine"
	"metalready/probes/model/report"
)

// changingPackages is changing with the flags that every change of packages has.
func (a *app) changingPackages(command *cobra.Command, options *engine.PackageOptions, plan func(context.Context, []string) (*engine.Change, error)) *cobra.Command {
	envFlag(command, &options.Env)
	command.Flags().BoolVar(&options.NoCheck, "no-check", false, "keep the change even if a package cannot be imported")
	myIndexFlag(command, &options.IndexChoices)
	return a.changing(command, plan)
}

func (a *app) addCommand() *cobra.Command {
	var options engine.AddOptions
	command := &cobra.Command{
		Use: "add REQUIREMENT...", Short: "Add packages, or change what was asked of one",
		Example: `  metalready add pandas scikit-learn 'matplotlib>=3.9'
  metalready add -r requirements.txt
  metalready add --conda ffmpeg
  metalready add -e ~/thesis`,
		Args: func(command *cobra.Command, args []string) error {
			return cobra.MinimumNArgs(1-len(options.Files)-len(options.Editable))(command, args)
		},
	}
	command.Flags().BoolVar(&options.Conda, "conda", false, "take the named packages from conda-forge")
	command.Flags().BoolVar(&options.WhatFits, "what-fits", false, "leave out a package that cannot be had, and add the others")
	command.Flags().StringArrayVarP(&options.Files, "requirement", "r", nil, "add what a requirements file or other dependency `FILE` lists, as this machine can have it")
	command.Flags().StringArrayVarP(&options.Editable, "editable", "e", nil, "add a project's `FOLDER`, so that edits there take effect")
	return a.changingPackages(command, &options.PackageOptions, func(ctx context.Context, args []string) (*engine.Change, error) {
		options.Requirements = args
		return a.engine.PlanAdd(ctx, options)
	})
}

func (a *app) uninstallCommand() *cobra.Command {
	var options engine.UninstallOptions
	command := &cobra.Command{
		Use: "uninstall NAME...", Short: "Take packages out, with whatever only they needed", Args: cobra.MinimumNArgs(1),
		Example: "  metalready uninstall pandas",
	}
	command.Flags().BoolVar(&options.Conda, "conda", false, "only conda's packages of those names")
	return a.changingPackages(command, &options.PackageOptions, func(ctx context.Context, args []string) (*engine.Change, error) {
		options.Names = args
		return a.engine.PlanUninstall(ctx, options)
	})
}

func (a *app) upgradeCommand() *cobra.Command {
	var options engine.UpgradeOptions
	command := &cobra.Command{
		Use: "upgrade [NAME...]", Short: "Move packages to the newest versions that fit",
		Example: "  metalready upgrade           all that you asked for\n  metalready upgrade keras\n  metalready upgrade --pins",
	}
	command.Flags().BoolVar(&options.Pins, "pins", false, "move the framework to its latest tested versions (the pins), then check it")
	return a.changingPackages(command, &options.PackageOptions, func(ctx context.Context, args []string) (*engine.Change, error) {
		options.Names = args
		return a.engine.PlanUpgrade(ctx, options)
	})
}

func (a *app) keepCommand() *cobra.Command {
	var options engine.PackageOptions
	command := &cobra.Command{
		Use: "keep", Short: "Have Repair and export cover what you installed by hand", Args: cobra.NoArgs,
		Example: "  pip install seaborn && metalready keep",
	}
	return a.changingPackages(command, &options, func(ctx context.Context, _ []string) (*engine.Change, error) { return a.engine.PlanKeep(ctx, options) })
}

func (a *app) syncCommand() *cobra.Command {
	var options engine.SyncOptions
	command := &cobra.Command{
		Use: "sync", Short: "Apply the changes in the files of an environment's project", Args: cobra.NoArgs,
		Example: "  git pull && metalready sync",
	}
	guessFlag(command, &options.Guesses)
	projectFlags(command, &options.ProjectChoices)
	return a.changingPackages(command, &options.PackageOptions, func(ctx context.Context, _ []string) (*engine.Change, error) {
		return a.engine.PlanSync(ctx, options)
	})
}

func (a *app) packagesCommand() *cobra.Command {
	var env string
	command := &cobra.Command{
		Use: "packages", Short: "List what is installed, and why", Args: cobra.NoArgs, Example: "  metalready packages",
		Run: a.actionOnEnv(func(ctx context.Context, _ []string) (*report.Report, error) {
			return a.engine.Inspect.Packages(ctx, env)
		}),
	}
	envFlag(command, &env)
	return command
}

func (a *app) historyCommand() *cobra.Command {
	var env string
	command := &cobra.Command{
		Use: "history", Short: "List the changes to an environment", Args: cobra.NoArgs, Example: "  metalready history",
		Run: a.actionOnEnv(func(context.Context, []string) (*report.Report, error) { return a.engine.Inspect.History(env) }),
	}
	envFlag(command, &env)
	return command
}
