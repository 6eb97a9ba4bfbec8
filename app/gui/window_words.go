package gui

import (
	"regexp"
	"slices"
	"strings"

	"metalready/probes/model/report"
)

// counterpart is what the window has in place of one of the command line's commands.
type counterpart struct {
	command string // its first words
	name    string // of the button, or the way to it
	action  string // the id of an action that does it, if there is one
}

// counterparts has a longer command before one that it begins with.
var counterparts = []counterpart{
	{"setup --project", "File → Open a Folder", report.ActionProject},
	{"setup --pack", "File → Open a File", ""},
	{"setup --lock", "File → Open a File", ""},
	{"setup", "New Environment", report.ActionNew},
	{"add -r", "Packages → Add → From a Requirements File", ""},
	{"add -e", "Packages → Add → From My Own Package's Folder", ""},
	{"add --conda", "Packages → Add, from conda-forge", report.ActionAdd},
	{"add", "Packages → Add", report.ActionAdd},
	{"uninstall", "Packages → Remove", ""},
	{"upgrade --pins", "Packages → Whole List → Upgrade the Framework", report.ActionUpgrade},
	{"upgrade", "Packages → Upgrade", ""},
	{"keep", "Packages → Whole List → Keep", ""},
	{"packages", "Packages", ""},
	{"sync", "Apply the Project's Changes", report.ActionSync},
	{"repair", "Repair environment", report.ActionRepair},
	{"undo", "History", ""},
	{"history", "History", ""},
	{"doctor", "Checks → Diagnose", report.ActionDoctor},
	{"check --all", "Checks → What Can It Train?", ""},
	{"check", "Check", report.ActionCheck},
	{"guard on", "Turn the Guard On", report.ActionGuardOn},
	{"guard update", "Update the Guard", report.ActionUpdateGuard},
	{"run --cuda-as-mps", redirectLabel, ""},
	{"run --tf1", tf1Label, ""},
	{"run", "Run Your Code", ""},
	{"runs", "the list of runs", ""},
	{"logs", "Output", ""},
	{"stop", "Stop", ""},
	{"open terminal", "Open in → Terminal", ""},
	{"open jupyter", "Open in → JupyterLab", report.ActionJupyter},
	{"export --pack", "More → Export a Pack for Another Mac", ""},
	{"export", "More → Export Its List of Packages", ""},
	{"rename", "More → Rename", ""},
	{"remove", "More → Delete This Environment", ""},
	{"clean --runs", "Delete", ""},
	{"clean", cleanPlace, ""},
	{"explain", explainPlace, ""},
	{"bundle", "Export Bundle", ""},
	{"envs", "Environments", ""},
}

// optionWords are for options that a text names without their command. None is another program's.
var optionWords = strings.NewReplacer(
	"--cuda-as-mps", quoted(redirectLabel),
	"--tf1", quoted(tf1Label),
	"--device cpu", quoted(onlyCPU),
	"--device gpu", quoted(onlyGPU),
	"--keep-framework", quoted(ownRelease),
	"--stack chooses", "“With” chooses",
	"chosen with --python", "chosen under “Python”",
	"--part builds", "“Part” builds",
	"--my-index-for HOST", "“Use My Own Index”",
	"add --guess ", "tick Install ",
	"may need --conda", "may have to come from conda-forge",
	"with --env", "in the sidebar",
)

var (
	mention = regexp.MustCompile("(\\b[Rr]un )?`metalready ([^`]+)`")
	// placeholder is a word that the user was meant to replace, such as NAME.
	placeholder = regexp.MustCompile(`\b[A-Z_]{3,}\b`)
)

func quoted(name string) string { return "“" + name + "”" }

// counterpartOf also gives the packages that a command would add. It gives nil for one that the window lacks.
func counterpartOf(command string) (found *counterpart, packages []string) {
	words := strings.FieldsFunc(command, func(r rune) bool { return r == ' ' })
	for i, c := range counterparts {
		first := strings.Fields(c.command)
		if len(words) < len(first) || !slices.Equal(words[:len(first)], first) {
			continue
		}
		if c.action == report.ActionAdd && !placeholder.MatchString(command) {
			packages = words[len(first):]
		}
		return &counterparts[i], packages
	}
	return nil, nil
}

// inWindowWords rewrites a text that was written for both views, so that it names buttons and not commands.
func inWindowWords(text string) string {
	text = mention.ReplaceAllStringFunc(text, func(whole string) string {
		parts := mention.FindStringSubmatch(whole)
		found, packages := counterpartOf(parts[2])
		if found == nil {
			return whole
		}
		name := found.name
		if len(packages) > 0 {
			name = "Add " + report.Few(packages)
		}
		return map[string]string{"Run ": "Use ", "run ": "use "}[parts[1]] + quoted(name)
	})
	return optionWords.Replace(text)
}

// mentionedActions are those that a text names as commands, and that need nothing more to be done.
func mentionedActions(text string) (actions []report.Action) {
	for _, parts := range mention.FindAllStringSubmatch(text, -1) {
		found, packages := counterpartOf(parts[2])
		if found == nil || found.action == "" || found.action == report.ActionAdd && len(packages) == 0 {
			continue
		}
		action := report.Action{ID: found.action, Packages: packages, Conda: found.command == "add --conda"}
		if action.ID == report.ActionUpgrade {
			action.Label = "Upgrade the Framework"
		}
		actions = append(actions, action.In(""))
	}
	return actions
}

// curesOf gives a finding's own cures, and then a button's worth for each other command in its fix.
func curesOf(finding report.Finding, env *report.Env) []report.Action {
	cures := slices.Clone(finding.Cures)
	for _, action := range mentionedActions(finding.Fix) {
		row := report.Actions[action.ID]
		lacksEnv := env == nil && strings.Contains(row.Command, "{env}")
		isNotOurs := env != nil && !env.Managed && row.Verb != "" && action.ID != report.ActionRepair
		isOffered := slices.ContainsFunc(cures, func(cure report.Action) bool {
			return cure.ID == action.ID || cure.ID == report.ActionSetup && action.ID == report.ActionNew
		})
		if !lacksEnv && !isNotOurs && !isOffered {
			cures = append(cures, action)
		}
	}
	return cures
}
