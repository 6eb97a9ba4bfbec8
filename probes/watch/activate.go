package watch

import (
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"metalready/probes/base/plainfile"
	"metalready/probes/base/system"
)

// homebrew lists its folders, which an app that Finder starts does not have on its PATH.
var homebrew = []string{"/opt/homebrew/bin", "/opt/homebrew/sbin", "/usr/local/bin"}

// Activated is the user's variables, as they would be after activating an environment.
type Activated struct {
	Prefix    string
	variables map[string]string
	scripts   []string // of activate.d, which only a shell can read
}

// Activate does what `conda activate` or a venv's activate would, without starting either.
func Activate(on system.System, prefix string) Activated {
	return activate(on, prefix, os.Environ(), plainfile.Present)
}

func activate(on system.System, prefix string, environ []string, exists func(string) bool) Activated {
	a := Activated{Prefix: prefix, variables: map[string]string{}}
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		a.variables[name] = value
	}
	a.fillWhatFinderLeavesOut(on, exists)
	a.prepend("PATH", filepath.Join(prefix, "bin"))
	if !plainfile.Present(filepath.Join(prefix, "conda-meta")) {
		a.variables["VIRTUAL_ENV"] = prefix
		delete(a.variables, "PYTHONHOME")
		return a
	}
	delete(a.variables, "VIRTUAL_ENV") // uv and others would install there
	if a.variables["CONDA_PREFIX"] != prefix || a.variables["CONDA_SHLVL"] == "" {
		a.activateConda()
	}
	return a
}

func (a *Activated) fillWhatFinderLeavesOut(on system.System, exists func(string) bool) {
	if a.variables["LANG"]+a.variables["LC_ALL"]+a.variables["LC_CTYPE"] == "" {
		a.variables["LANG"] = map[system.System]string{system.Mac: "en_US.UTF-8", system.Linux: "C.UTF-8"}[on]
	}
	for _, folder := range slices.Backward(homebrew) {
		if on == system.Mac && exists(folder) && !slices.Contains(filepath.SplitList(a.variables["PATH"]), folder) {
			a.prepend("PATH", folder)
		}
	}
}

func (a *Activated) prepend(name, folder string) {
	if rest := a.variables[name]; rest != "" {
		folder += string(os.PathListSeparator) + rest
	}
	a.variables[name] = folder
}

func (a *Activated) activateConda() {
	name, base := a.Prefix, a.Prefix
	if filepath.Base(filepath.Dir(a.Prefix)) == "envs" {
		name, base = filepath.Base(a.Prefix), filepath.Dir(filepath.Dir(a.Prefix))
	}
	maps.Copy(a.variables, map[string]string{"CONDA_PREFIX": a.Prefix, "CONDA_DEFAULT_ENV": name, "CONDA_SHLVL": "1", "CONDA_PROMPT_MODIFIER": "(" + name + ") "})
	if conda := filepath.Join(base, "bin", "conda"); plainfile.Present(conda) {
		a.variables["CONDA_EXE"], a.variables["CONDA_PYTHON_EXE"] = conda, filepath.Join(base, "bin", "python")
	}
	listed := func(folder, extension string) []string {
		return plainfile.List(filepath.Join(a.Prefix, "etc", "conda", folder), func(entry fs.DirEntry) bool { return filepath.Ext(entry.Name()) == extension })
	}
	// Packages' variables come first, and those of `conda env config vars` over them.
	var state struct {
		Variables map[string]string `json:"env_vars"`
	}
	for _, path := range listed("env_vars.d", ".json") {
		decode(path, &state.Variables)
	}
	decode(filepath.Join(a.Prefix, "conda-meta", "state"), &state)
	maps.DeleteFunc(state.Variables, func(_, value string) bool { return value == "***unset***" })
	maps.Copy(a.variables, state.Variables)
	a.scripts = listed("activate.d", ".sh")
}

func decode(path string, into any) {
	if data, err := plainfile.Read(path, plainfile.Small); err == nil {
		_ = json.Unmarshal(data, into) // Doctor is the one to name a damaged file
	}
}

// Find gives the path of a command, or "".
func (a Activated) Find(name string) string {
	if strings.Contains(name, "/") {
		return ""
	}
	for _, folder := range filepath.SplitList(a.variables["PATH"]) {
		path := filepath.Join(folder, name)
		if info, err := os.Stat(path); err == nil && filepath.IsAbs(path) && info.Mode().IsRegular() && info.Mode()&0o111 != 0 {
			return path
		}
	}
	return ""
}

// launch gives the command and its variables, with some folders put first on their search paths.
// Where there are scripts, a shell reads those and then becomes the program.
func (a Activated) launch(command, defaults []string, first map[string]string) (argv, environ []string) {
	a.variables = maps.Clone(a.variables)
	var script strings.Builder
	// macOS takes these from a shell of its own as it starts.
	for _, name := range slices.Sorted(maps.Keys(a.variables)) {
		if strings.HasPrefix(name, "DYLD_") {
			script.WriteString("export " + shellescape.Quote(name+"="+a.variables[name]) + "\n")
		}
	}
	script.WriteString("activate() { . \"$1\"; }\n") // so that a script's `set --` spares the command
	for _, path := range a.scripts {
		script.WriteString("activate " + shellescape.Quote(path) + " </dev/null >&2\n")
	}
	for _, name := range slices.Sorted(maps.Keys(first)) {
		if a.scripts == nil {
			a.prepend(name, first[name])
		}
		script.WriteString("export " + name + "=" + shellescape.Quote(first[name]) + `"${` + name + `:+:$` + name + `}"` + "\n")
	}
	environ = defaults // later entries win
	for name, value := range a.variables {
		environ = append(environ, name+"="+value)
	}
	if a.scripts == nil {
		return command, environ
	}
	return slices.Concat([]string{"/bin/bash", "-c", script.String() + `exec "$@"`, "activate"}, command), environ
}
