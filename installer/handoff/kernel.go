// Package handoff connects an environment to the programs that people work in, without
// editing any of their files.
package handoff

import (
	"encoding/json"
	"path/filepath"
	"strings"

	"metalready/probes/base/system"
	"metalready/probes/pyenv"
)

// KernelFolder is where the Jupyter kernel of the environment with that name goes.
func KernelFolder(on system.System, userHome, name string) string {
	return filepath.Join(pyenv.KernelFolders(on, userHome)[0], "metalready-"+strings.ToLower(name))
}

// KernelTitle is what Jupyter shows for it.
func KernelTitle(name string) string { return name + " (MetalReady)" }

// KernelFile is the content of its kernel.json.
func KernelFile(name, prefix string) []byte {
	data, _ := json.MarshalIndent(map[string]any{
		"argv":         []string{pyenv.Interpreter(prefix), "-Xfrozen_modules=off", "-m", "ipykernel_launcher", "-f", "{connection_file}"},
		"display_name": KernelTitle(name),
		"language":     "python",
		"metadata":     map[string]bool{"debugger": true},
		// So that `!pip` in a notebook is this environment's. Jupyter expands $ here.
		"env": map[string]string{"PATH": strings.ReplaceAll(prefix, "$", "$$") + "/bin:${PATH}"},
	}, "", " ")
	return append(data, '\n')
}
