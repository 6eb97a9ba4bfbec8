package pyenv

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"metalready/probes/base/system"
)

// user knows where the tools that manage environments keep them. Which of its places a tool
// takes depends on its version as well as the system, so all of them are given.
type user struct {
	on   system.System
	home string
}

// path reads a setting that names a folder, and gives "" for none.
func (u user) path(dir, setting string) string {
	if setting == "~" || strings.HasPrefix(setting, "~/") {
		return filepath.Join(u.home, setting[1:])
	}
	return resolve(dir, setting)
}

// inside lists folders, but for those that macOS would ask about.
func (u user) inside(folders ...string) (paths []string) {
	for _, folder := range folders {
		if filepath.IsAbs(folder) && !IsProtected(u.on, folder+"/", u.home) {
			paths = append(paths, children(folder)...)
		}
	}
	return paths
}

// places gives a tool's own folder: where a variable puts it, by XDG's rule, and by macOS's.
func (u user) places(variable, kind, tool string) []string {
	usual := map[string][2]string{
		"CACHE": {".cache", "Library/Caches"}, "CONFIG": {".config", "Library/Application Support"}, "DATA": {".local/share", "Library/Application Support"},
	}[kind]
	xdg := cmp.Or(os.Getenv("XDG_"+kind+"_HOME"), filepath.Join(u.home, usual[0]))
	return []string{u.path("", os.Getenv(variable)), filepath.Join(xdg, tool), filepath.Join(u.home, usual[1], tool)}
}

// below gives a name inside each of the folders that is known.
func below(name string, folders ...string) (paths []string) {
	for _, folder := range folders {
		if filepath.IsAbs(folder) {
			paths = append(paths, filepath.Join(folder, name))
		}
	}
	return paths
}

// poetryFolders hold Poetry's environments. project may be "".
func (u user) poetryFolders(project string) []string {
	caches, moved := u.places("POETRY_CACHE_DIR", "CACHE", "pypoetry"), []string{os.Getenv("POETRY_VIRTUALENVS_PATH")}
	configs := append(u.places("POETRY_CONFIG_DIR", "CONFIG", "pypoetry"), filepath.Join(u.home, "Library/Preferences/pypoetry"))
	for _, file := range append(below("poetry.toml", project), below("config.toml", configs...)...) {
		var config struct {
			Cache       string `toml:"cache-dir"`
			Virtualenvs struct{ Path string }
		}
		_ = toml.Unmarshal([]byte(readText(file)), &config)
		caches, moved = append(caches, u.path(project, config.Cache)), append(moved, config.Virtualenvs.Path)
	}
	var folders []string
	for _, setting := range append(moved, "{cache-dir}/virtualenvs") {
		if rest, ok := strings.CutPrefix(setting, "{cache-dir}"); ok {
			folders = append(folders, below(rest, caches...)...)
		} else if rest, ok := strings.CutPrefix(setting, "{data-dir}"); ok {
			folders = append(folders, below(rest, append(u.places("POETRY_DATA_DIR", "DATA", "pypoetry"), os.Getenv("POETRY_HOME"))...)...)
		} else {
			folders = append(folders, u.path(project, setting))
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(folders)))
}

// workonFolders hold Pipenv's environments and virtualenvwrapper's. project may be "".
func (u user) workonFolders(project string) []string {
	return append(u.places("", "DATA", "virtualenvs"), u.path(project, os.ExpandEnv(os.Getenv("WORKON_HOME"))), filepath.Join(u.home, ".virtualenvs"))
}

func (u user) pixiHome() string {
	return cmp.Or(os.Getenv("PIXI_HOME"), filepath.Join(u.home, ".pixi"))
}

// pixiEnvs lists pixi's global environments, those that it keeps away from their projects, and
// those of the projects that are registered with it.
func (u user) pixiEnvs() []string {
	home := u.pixiHome()
	detached := below("envs", slices.Concat(u.places("PIXI_CACHE_DIR", "CACHE", "pixi"), u.places("RATTLER_CACHE_DIR", "CACHE", "rattler/cache"))...)
	for _, file := range below("config.toml", append(u.places("", "CONFIG", "pixi"), home, "/etc/pixi")...) {
		var config struct {
			Folder string `toml:"detached-environments"` // or true, for the cache
		}
		_ = toml.Unmarshal([]byte(readText(file)), &config)
		detached = append(detached, u.path("", config.Folder))
	}
	var registry struct {
		Projects map[string]string `toml:"named-workspaces"`
	}
	_ = toml.Unmarshal([]byte(readText(filepath.Join(home, "workspaces.toml"))), &registry)
	holders := slices.Concat([]string{home}, below(".pixi", slices.Sorted(maps.Values(registry.Projects))...), u.inside(detached...))
	envs := u.inside(below("envs", holders...)...)
	// Many hold only a program.
	return slices.DeleteFunc(envs, func(env string) bool { return len(sitePackagesFolders(env)) == 0 })
}

// jupyterLabSettings are JupyterLab Desktop's, for the user or for one project.
type jupyterLabSettings struct{ PythonPath, PythonEnvsPath string }

func readJupyterLabSettings(file string) (settings jupyterLabSettings) {
	_ = json.Unmarshal([]byte(readText(file)), &settings)
	return settings
}

func (u user) jupyterLabEnvs() (envs []string) {
	const app = "jupyterlab-desktop"
	// On a Mac it keeps environments out of Application Support, for the space in that name.
	folders := append(u.places("", "CONFIG", app), filepath.Join(u.home, "Library", app), filepath.Join(u.home, "snap", app, "current/.config", app))
	envs = append(below("jlab_server", folders...), u.inside(below("envs", folders...)...)...)
	for _, file := range below("settings.json", folders...) {
		settings := readJupyterLabSettings(file)
		envs = append(append(envs, u.inside(settings.PythonEnvsPath)...), prefixOf(settings.PythonPath))
	}
	return envs
}

// prefixOf gives the environment of a bin/python.
func prefixOf(python string) string { return filepath.Dir(filepath.Dir(python)) }
