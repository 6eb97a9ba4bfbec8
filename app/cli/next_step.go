package cli

import (
	"os"
	"path/filepath"
	"slices"

	"al.essio.dev/pkg/shellescape"

	"metalready/probes/base/plainfile"
	"metalready/probes/model/report"
	"metalready/probes/project"
)

func commandsOf(actions []report.Action) (commands []string) {
	for _, action := range actions {
		if action.Command != "" {
			commands = append(commands, action.Command)
		}
	}
	return commands
}

// stepsAfterSetup lists what to do after a setup, best first. given are the paths of --project.
func stepsAfterSetup(result *report.Report, given []string) []string {
	cures := commandsOf(result.Next)
	if result.Verdict == report.Fail || result.Env == nil {
		if cures == nil && len(result.Findings) > 0 && !isPlainRefusal(result) {
			return []string{result.Findings[0].Fix}
		}
		return cures
	}
	use := firstUse(result, given)
	if result.Verdict == report.Pass {
		return slices.Insert(cures, 0, use)
	}
	return append(cures, use)
}

func firstUse(result *report.Report, given []string) string {
	env := result.Env
	if env.Project != nil {
		if entry := likeliestEntry(env.Project.Folder, given); entry != nil {
			return commandToRun(env.Name, *entry)
		}
	} else if !result.Measured() {
		return report.Offer(report.ActionCheck, env.Name).Command
	}
	return commandToRun(env.Name, project.Entry{Program: "YOUR_SCRIPT.py"})
}

// likeliestEntry prefers a program that the user named, and then one that needs nothing filled in.
func likeliestEntry(folder string, given []string) *project.Entry {
	entries := project.Entries(folder)
	for _, path := range given {
		path, _ = filepath.Abs(path)
		if !slices.Contains([]string{".py", ".ipynb"}, filepath.Ext(path)) || !plainfile.Present(path) {
			continue
		}
		at := slices.IndexFunc(entries, func(entry project.Entry) bool { return entry.Program == path && !entry.Placeholders })
		if at < 0 {
			return &project.Entry{Program: path, Dir: filepath.Dir(path)}
		}
		return &entries[at]
	}
	if len(entries) == 0 {
		return nil
	}
	ready := slices.IndexFunc(entries, func(entry project.Entry) bool { return !entry.Placeholders })
	return &entries[max(ready, 0)]
}

// commandToRun can be pasted as it is, in the current folder.
func commandToRun(env string, entry project.Entry) string {
	words := []string{"metalready", "run", "--env", env}
	if entry.NeedsCUDA {
		words = append(words, "--cuda-as-mps")
	}
	if entry.NeedsTF1 {
		words = append(words, "--tf1")
	}
	program := entry.Program
	if relative, err := filepath.Rel(entry.Dir, program); err == nil && filepath.IsAbs(program) && filepath.Ext(program) != "" {
		program = relative
	}
	command := shellescape.QuoteCommand(slices.Concat(words, []string{program}, entry.Args))
	here, _ := os.Getwd()
	if entry.Dir == "" || entry.Dir == here {
		return command
	}
	return "cd " + shellescape.Quote(entry.Dir) + " && " + command
}
