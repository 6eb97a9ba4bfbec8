package pyenv

import (
	"crypto/sha256"
	"encoding/base64"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"metalready/probes/base/system"
)

// OfProject gives the environment that a project's folder works in: one, none, or several if
// nothing says which.
func OfProject(on system.System, userHome, project string) []string {
	for _, equals := range (user{on, userHome}).projectEnvs(project) {
		if len(equals) > 0 {
			return equals
		}
	}
	return nil
}

// projectEnvs lists all of a project's environments, in groups of equals, likeliest first.
// The user has named the folder or stands in it, so it is read wherever it is.
func (u user) projectEnvs(project string) [][]string {
	own := func(names ...string) (paths []string) {
		for _, name := range names {
			paths = append(paths, resolve(project, name))
		}
		return paths
	}
	var ofUV, ofPixi []string
	if pixi := filepath.Join(project, ".pixi"); pixi != u.pixiHome() {
		ofPixi = children(filepath.Join(pixi, "envs"))
	}
	if exists(filepath.Join(project, "pyproject.toml")) {
		ofUV = own(os.Getenv("UV_PROJECT_ENVIRONMENT"))
	}
	groups := [][]string{
		ofUV, own(".venv"), own(".pixi/envs/default"), ofPixi,
		u.namedByVenvFile(project), u.poetryEnvs(project), u.workonEnvs(project),
		{prefixOf(readJupyterLabSettings(filepath.Join(project, ".jupyter/desktop-settings.json")).PythonPath)},
		own("venv", "env", ".env", ".conda"),
	}
	for i := range groups {
		groups[i] = slices.DeleteFunc(groups[i], func(prefix string) bool { return !filepath.IsAbs(prefix) || !IsEnv(prefix) })
	}
	return groups
}

// namedByVenvFile reads a .venv that is a file. To Pipenv it holds a path, or a name.
func (u user) namedByVenvFile(project string) []string {
	switch name := strings.TrimSpace(readText(filepath.Join(project, ".venv"))); {
	case name == "":
		return nil
	case strings.Contains(name, "/"):
		return []string{u.path(project, name)}
	default:
		return below(name, u.workonFolders(project)...)
	}
}

// poetryEnvs goes by their names, which are NAME-HASH-py3.12 with a hash of the project's
// path. envs.toml says which Python was last chosen.
func (u user) poetryEnvs(project string) (envs []string) {
	real, err := filepath.EvalSymlinks(project)
	if err != nil || !exists(filepath.Join(project, "pyproject.toml")) {
		return nil
	}
	sum := sha256.Sum256([]byte(real))
	hash := "-" + base64.URLEncoding.EncodeToString(sum[:])[:8]
	for _, env := range u.inside(u.poetryFolders(project)...) {
		name, minor, found := strings.Cut(filepath.Base(env), hash+"-py")
		if !found {
			continue
		}
		var chosen map[string]struct{ Minor string }
		_ = toml.Unmarshal([]byte(readText(filepath.Join(filepath.Dir(env), "envs.toml"))), &chosen)
		if chosen[name+hash].Minor == minor {
			return []string{env}
		}
		envs = append(envs, env)
	}
	return envs
}

// workonEnvs goes by the .project file in which Pipenv and virtualenvwrapper name the project.
func (u user) workonEnvs(project string) []string {
	real, _ := filepath.EvalSymlinks(project)
	folders := slices.Compact(slices.Sorted(slices.Values(u.workonFolders(project))))
	return slices.DeleteFunc(u.inside(folders...), func(env string) bool {
		// Only the text is compared: another project's folder may be one that macOS asks about.
		named := strings.TrimSpace(readText(filepath.Join(env, ".project")))
		return named == "" || named != project && named != real
	})
}
