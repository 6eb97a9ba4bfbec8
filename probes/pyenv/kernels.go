package pyenv

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"

	"metalready/probes/base/system"
)

// Kernel is a registered Jupyter kernel.
type Kernel struct {
	Folder  string
	Title   string
	Program string // absolute, or a bare name that Jupyter finds itself
}

// KernelFolders lists where Jupyter looks for kernels, the user's own folder first.
func KernelFolders(on system.System, userHome string) []string {
	data := []string{
		filepath.Join(cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(userHome, ".local", "share")), "jupyter"),
		filepath.Join(userHome, "Library", "Jupyter"),
	}
	if on == system.Mac {
		data[0], data[1] = data[1], data[0]
	}
	if own := os.Getenv("JUPYTER_DATA_DIR"); filepath.IsAbs(own) {
		data = append([]string{own}, data...)
	}
	var folders []string
	for _, folder := range append(data, "/usr/local/share/jupyter") {
		folders = append(folders, filepath.Join(folder, "kernels"))
	}
	return folders
}

// ReadKernel reads a kernel's folder. Program is "" if it holds no valid kernel.
func ReadKernel(folder string) Kernel {
	var spec struct {
		Argv  []string
		Title string `json:"display_name"`
	}
	if json.Unmarshal([]byte(readText(filepath.Join(folder, "kernel.json"))), &spec) != nil || len(spec.Argv) == 0 {
		return Kernel{Folder: folder}
	}
	return Kernel{Folder: folder, Title: spec.Title, Program: spec.Argv[0]}
}

// Kernels reads the kernels in some folders.
func Kernels(folders ...string) []Kernel {
	var kernels []Kernel
	for _, folder := range folders {
		for _, path := range children(folder) {
			if kernel := ReadKernel(path); kernel.Program != "" {
				kernels = append(kernels, kernel)
			}
		}
	}
	return kernels
}
