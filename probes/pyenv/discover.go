package pyenv

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"metalready/probes/base/system"
	"metalready/probes/pep508"
)

// Found is an environment, and the kind of place that it was found in.
type Found struct{ Prefix, Source string }

// Discover looks in known places only. Walking the home folder would raise macOS's consent
// dialogs, and running /usr/bin/python3 its offer to install Xcode's tools.
func Discover(on system.System, userHome string, moreBases ...string) []Found {
	var found []Found
	var seen []os.FileInfo
	add := func(source string, prefixes ...string) {
		for _, prefix := range prefixes {
			if !filepath.IsAbs(prefix) || prefix == "/" || prefix == "/usr" {
				continue
			}
			if IsProtected(on, prefix, userHome) { // listed without a look inside
				if !slices.ContainsFunc(found, func(f Found) bool { return f.Prefix == prefix }) {
					found = append(found, Found{prefix, source})
				}
				continue
			}
			info, err := os.Stat(prefix)
			if err == nil && IsEnv(prefix) && !slices.ContainsFunc(seen, func(other os.FileInfo) bool { return os.SameFile(info, other) }) {
				found, seen = append(found, Found{prefix, source}), append(seen, info)
			}
		}
	}
	u := user{on, userHome}
	home := func(path string) string { return filepath.Join(userHome, path) }
	for _, base := range slices.Concat(CondaBases(userHome), moreBases) {
		add(kindOfBase(base), append([]string{base}, children(filepath.Join(base, "envs"))...)...)
	}
	for _, root := range []string{os.Getenv("MAMBA_ROOT_PREFIX"), home("micromamba"), home(".micromamba"), home(".mamba"), home(".local/share/mamba")} {
		add("micromamba", u.inside(filepath.Join(root, "envs"))...)
	}
	for line := range strings.Lines(strings.TrimPrefix(readText(home(".conda/environments.txt")), "\ufeff")) {
		add("conda", filepath.Clean(strings.TrimSpace(line)))
	}
	add("conda", children(home(".conda/envs"))...)
	for _, version := range children(filepath.Join(pyenvRoot(userHome), "versions")) {
		add("pyenv", append([]string{version}, children(filepath.Join(version, "envs"))...)...)
	}
	add("Homebrew", homebrewPrefixes...)
	add("Apple's instructions", home("venv-metal"))
	add("pixi", u.pixiEnvs()...)
	add("Poetry", u.inside(u.poetryFolders("")...)...)
	add("JupyterLab Desktop", u.jupyterLabEnvs()...)
	add("virtual environment", append(children(home(".virtualenvs")), home(".venv"))...)
	add("Pipenv or virtualenvwrapper", u.inside(u.workonFolders("")...)...)
	if here, err := os.Getwd(); err == nil {
		add("this folder's project", slices.Concat(u.projectEnvs(here)...)...)
	}
	add("virtual environment", os.Getenv("VIRTUAL_ENV"))
	add("conda", os.Getenv("CONDA_PREFIX"))
	for _, kernel := range Kernels(KernelFolders(on, userHome)...) {
		add("Jupyter kernel "+kernel.Title, prefixOf(kernel.Program))
	}
	return found
}

// IsProtected reports whether looking at a path would make macOS ask for consent.
func IsProtected(on system.System, path, userHome string) bool {
	return on == system.Mac && slices.ContainsFunc([]string{"Desktop", "Documents", "Downloads", "Library/Mobile Documents", "Library/CloudStorage"},
		func(folder string) bool { return strings.HasPrefix(path, filepath.Join(userHome, folder)+"/") })
}

func kindOfBase(base string) string {
	for _, kind := range []string{"Miniconda", "Anaconda", "Mambaforge", "Miniforge"} {
		if strings.Contains(strings.ToLower(filepath.Base(strings.TrimSuffix(base, "/base"))), strings.ToLower(kind)) {
			return kind
		}
	}
	return map[bool]string{true: "pyenv", false: "conda"}[filepath.Base(filepath.Dir(base)) == "versions"]
}

func pyenvRoot(userHome string) string {
	return cmp.Or(os.Getenv("PYENV_ROOT"), filepath.Join(userHome, ".pyenv"))
}

// Glance reads only names: Python's version, and each distribution's.
func Glance(prefix string) (python string, versions map[string]string) {
	for _, path := range namesIn(prefix, "conda-meta", ".json") {
		if rest, ok := strings.CutPrefix(path, "conda-meta/python-"); ok && strings.Count(rest, "-") == 1 {
			python, _, _ = strings.Cut(rest, "-")
		}
	}
	python = cmp.Or(python, venvPython(prefix))
	site := pickSitePackages(prefix, python)
	versions = map[string]string{}
	for _, path := range namesIn(prefix, site, ".dist-info") {
		name, version, _ := strings.Cut(strings.TrimSuffix(filepath.Base(path), ".dist-info"), "-")
		versions[pep508.Normalize(name)] = version
	}
	return cmp.Or(python, versionNumber.FindString(site)), versions
}
