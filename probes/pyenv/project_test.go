package pyenv

import (
	"crypto/sha256"
	"encoding/base64"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"metalready/probes/base/stored"
	"metalready/probes/base/system"
)

// writeAll writes files below a folder, with that folder in place of HOME in their text.
func writeAll(t *testing.T, home string, files map[string]string) {
	for name, content := range files {
		if err := stored.WriteBytes(filepath.Join(home, name), []byte(strings.ReplaceAll(content, "HOME", home))); err != nil {
			t.Fatal(err)
		}
	}
}

// newHome also clears the variables that would lead out of it.
func newHome(t *testing.T) string {
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		if family, _, _ := strings.Cut(name, "_"); slices.Contains(strings.Fields("XDG POETRY PIXI RATTLER WORKON UV"), family) {
			t.Setenv(name, "")
		}
	}
	home, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return home
}

type placed struct {
	env      string
	variable string // NAME=VALUE
	files    map[string]string
}

// make gives the home and the environment. HASH is Poetry's, of the project in home/p.
func (p placed) make(t *testing.T) (home, env string) {
	home = newHome(t)
	sum := sha256.Sum256([]byte(home + "/p"))
	fill := strings.NewReplacer("HASH", base64.URLEncoding.EncodeToString(sum[:6]), "=HOME", "="+home).Replace
	files := map[string]string{fill(p.env) + "/lib/python3.12/site-packages/a.py": "", "p/pyproject.toml": ""}
	for name, content := range p.files {
		files[fill(name)] = fill(content)
	}
	writeAll(t, home, files)
	if name, value, ok := strings.Cut(fill(p.variable), "="); ok {
		t.Setenv(name, value)
	}
	return home, filepath.Join(home, fill(p.env))
}

func TestEachToolsEnvironmentsAreListed(t *testing.T) {
	const support = "Library/Application Support/"
	for source, places := range map[string][]placed{
		"Poetry": {
			{env: "Library/Caches/pypoetry/virtualenvs/a"}, {env: ".cache/pypoetry/virtualenvs/a"},
			{env: "c/virtualenvs/a", variable: "POETRY_CACHE_DIR=HOME/c"}, {env: "v/a", variable: "POETRY_VIRTUALENVS_PATH=HOME/v"},
			{env: "c/v/a", files: map[string]string{support + "pypoetry/config.toml": "cache-dir = '~/c'\n[virtualenvs]\npath = '{cache-dir}/v'"}},
		},
		"Pipenv or virtualenvwrapper": {{env: ".local/share/virtualenvs/a"}, {env: "w/a", variable: "WORKON_HOME=~/w"}},
		"pixi": {
			{env: ".pixi/envs/a"}, {env: "x/envs/a", variable: "PIXI_HOME=HOME/x"}, {env: "Library/Caches/rattler/cache/envs/p-1/envs/default"},
			{env: "q/.pixi/envs/default", files: map[string]string{".pixi/workspaces.toml": "[named-workspaces]\nq = 'HOME/q'"}},
			{env: "d/p-1/envs/default", files: map[string]string{".pixi/config.toml": "detached-environments = 'HOME/d'"}},
		},
		"JupyterLab Desktop": {
			{env: "Library/jupyterlab-desktop/jlab_server"}, {env: ".config/jupyterlab-desktop/envs/a"},
			{env: "j/a", files: map[string]string{support + "jupyterlab-desktop/settings.json": `{"pythonEnvsPath": "HOME/j"}`}},
		},
		"this folder's project": {{env: "p/.venv"}, {env: "p/.pixi/envs/gpu"}},
	} {
		for _, place := range places {
			t.Run(place.env, func(t *testing.T) {
				home, env := place.make(t)
				t.Chdir(home + "/p")
				if found := Discover(system.Mac, home); !slices.Contains(found, Found{env, source}) {
					t.Errorf("want %s among %v", source, found)
				}
			})
		}
	}
}

func TestASettingDoesNotLeadIntoAFolderThatMacOSAsksAbout(t *testing.T) {
	home, env := placed{env: "Documents/a", variable: "WORKON_HOME=HOME/Documents"}.make(t)
	for on, want := range map[system.System]bool{system.Mac: false, system.Linux: true} {
		if slices.ContainsFunc(Discover(on, home), func(f Found) bool { return f.Prefix == env }) != want {
			t.Errorf("%s: listed should be %v", on, want)
		}
	}
}

func TestAProjectsEnvironment(t *testing.T) {
	const poetry, pipenv = ".cache/pypoetry/virtualenvs/", ".local/share/virtualenvs/"
	for _, place := range []placed{
		{env: "p/.venv", files: map[string]string{"p/venv/pyvenv.cfg": ""}},
		{env: "p/venv", files: map[string]string{"p/.env": "A=1"}},
		{env: "p/uv", variable: "UV_PROJECT_ENVIRONMENT=uv", files: map[string]string{"p/.venv/pyvenv.cfg": ""}},
		{env: "p/.pixi/envs/default", files: map[string]string{"p/.pixi/envs/a/conda-meta/history": ""}},
		{env: poetry + "p-HASH-py3.12", files: map[string]string{poetry + "p-AAAAAAAA-py3.12/pyvenv.cfg": ""}},
		{env: poetry + "p-HASH-py3.12", files: map[string]string{poetry + "p-HASH-py3.11/pyvenv.cfg": "", poetry + "envs.toml": "[p-HASH]\nminor = '3.12'"}},
		{env: "p/envs/p-HASH-py3.12", files: map[string]string{"p/poetry.toml": "virtualenvs.path = 'envs'"}},
		{env: pipenv + "p-x", files: map[string]string{pipenv + "p-x/.project": "HOME/p", pipenv + "p-y/.project": "HOME/q", pipenv + "p-y/pyvenv.cfg": ""}},
		{env: pipenv + "named", files: map[string]string{"p/.venv": "named\n"}},
		{env: "j", files: map[string]string{"p/.jupyter/desktop-settings.json": `{"pythonPath": "HOME/j/bin/python"}`}},
	} {
		t.Run(place.env, func(t *testing.T) {
			home, env := place.make(t)
			if got := OfProject(system.Linux, home, home+"/p"); !slices.Equal(got, []string{env}) {
				t.Errorf("got %v", got)
			}
			if got := OfProject(system.Linux, home, home+"/other"); got != nil {
				t.Errorf("another folder got %v", got)
			}
		})
	}
}
