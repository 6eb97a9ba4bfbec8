package handoff

import (
	"os"
	"path/filepath"
	"slices"

	"metalready/probes/base/plainfile"
)

// LaunchersIn lists the files in a Launcher's folder that it wrote.
func LaunchersIn(dir string) []string {
	names := []string{"bashrc", ".zshenv", ".zshrc", "terminal.command", "jupyter.command"}
	return plainfile.List(dir, func(entry os.DirEntry) bool {
		return slices.Contains(names, entry.Name()) || filepath.Ext(entry.Name()) == ".code-workspace"
	})
}
