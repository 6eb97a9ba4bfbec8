package handoff

import (
	"os"
	"os/exec"
	"path/filepath"

	"metalready/probes/machine"
	"metalready/probes/model/report"
)

// InTerminal gives the command that runs a script in a new terminal window. On a Mac,
// opening a .command file needs no Automation consent, as AppleScript would.
func InTerminal(system, script string) ([]string, error) {
	if system == machine.MacOS {
		return []string{"/usr/bin/open", "-a", "Terminal", script}, nil
	}
	for _, terminal := range [][2]string{{"x-terminal-emulator", "-e"}, {"gnome-terminal", "--"}, {"konsole", "-e"}, {"xterm", "-e"}} {
		if path, err := exec.LookPath(terminal[0]); err == nil {
			// Given a single word, some terminals split it as a shell would.
			return []string{path, terminal[1], "/bin/bash", script}, nil
		}
	}
	return nil, report.NewProblem(report.ProgramMissing, "No terminal program was found", "", "Run this in a terminal: "+quote(script))
}

// InEditor gives the command that opens a workspace in VS Code.
func InEditor(system, userHome, workspace string) ([]string, error) {
	for _, folder := range []string{"/Applications", filepath.Join(userHome, "Applications")} {
		app := filepath.Join(folder, "Visual Studio Code.app")
		if _, err := os.Stat(app); err == nil && system == machine.MacOS {
			return []string{"/usr/bin/open", "-a", app, workspace}, nil
		}
	}
	if code, err := exec.LookPath("code"); err == nil {
		return []string{code, workspace}, nil
	}
	return nil, report.NewProblem(report.ProgramMissing, "Visual Studio Code was not found", "it is not in Applications, and `code` is not on PATH",
		"Install it, or open this file with it: "+workspace)
}
