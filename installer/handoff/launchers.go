package handoff

import (
	"os"
	"path/filepath"
	"slices"
)

// LaunchersIn lists the files in a Launcher's folder that it wrote.
func LaunchersIn(dir string) (paths []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if slices.Contains([]string{"bashrc", ".zshenv", ".zshrc", "terminal.command", "jupyter.command"}, entry.Name()) || filepath.Ext(entry.Name()) == ".code-workspace" {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}
