package network

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"metalready/probes/base/plainfile"
)

// condarcsIn lists the files that conda and mamba look for in folders, the weakest first.
func condarcsIn(folders ...string) (files []string) {
	for _, folder := range folders {
		files = append(files, filepath.Join(folder, ".condarc"), filepath.Join(folder, "condarc"))
		files = slices.Concat(files, yamlFiles(filepath.Join(folder, "condarc.d")))
		files = append(files, filepath.Join(folder, ".mambarc"), filepath.Join(folder, "mambarc"))
		files = slices.Concat(files, yamlFiles(filepath.Join(folder, "mambarc.d")))
	}
	return files
}

func yamlFiles(folder string) []string {
	return plainfile.List(folder, func(entry os.DirEntry) bool {
		return strings.HasSuffix(entry.Name(), ".yml") || strings.HasSuffix(entry.Name(), ".yaml")
	})
}

// SharedCondarcs are those that conda reads whatever the home folder is.
func SharedCondarcs(base string) []string { return slices.Concat(systemCondarcs(), condarcsIn(base)) }

func systemCondarcs() []string { return condarcsIn("/etc/conda", "/var/lib/conda") }

func ownCondarcs(home string) []string {
	config := configFolder(home)
	files := slices.Concat(
		condarcsIn(config+"/conda", home+"/.config/conda", home+"/.conda"), []string{home + "/.condarc"},
		condarcsIn(config+"/mamba", home+"/.mamba"), []string{home + "/.mambarc"},
	)
	for _, path := range namedBy("CONDARC", "MAMBARC") {
		files = slices.Concat(files, []string{path}, yamlFiles(path))
	}
	return files
}

func configFolder(home string) string {
	return absolute(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), home+"/.config"))
}

// namedBy gives the files that variables name.
func namedBy(variables ...string) (files []string) {
	for _, name := range variables {
		if path := os.Getenv(name); path != "" {
			files = append(files, absolute(path))
		}
	}
	return files
}

// uvFiles lists those that uv reads, the strongest first.
func uvFiles() []string {
	if files := namedBy("UV_CONFIG_FILE"); files != nil {
		return files
	}
	if slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(os.Getenv("UV_NO_CONFIG"))) {
		return nil
	}
	return append([]string{ownUVFile(absolute("~"))}, systemUVFiles...)
}

func ownUVFile(home string) string { return configFolder(home) + "/uv/uv.toml" }

var systemUVFiles = []string{"/etc/xdg/uv/uv.toml", "/etc/uv/uv.toml"}

// SettingsFiles gives the files in which conda, pip and uv may find settings, under names that tell
// nothing of the user. A Miniforge's base and an environment's prefix may be "".
func SettingsFiles(home, base, prefix string) map[string][]string {
	const library = "/Library/Application Support/pip/pip.conf"
	files := map[string][]string{
		"condarc":              ownCondarcs(home),
		"condarc-of-system":    systemCondarcs(),
		"pip.conf":             {home + "/.pip/pip.conf", home + "/.config/pip/pip.conf", configFolder(home) + "/pip/pip.conf", home + library},
		"pip-by-variable.conf": namedBy("PIP_CONFIG_FILE"),
		"pip-of-system.conf":   {"/etc/pip.conf", library},
		"uv.toml":              {ownUVFile(home)},
		"uv-by-variable.toml":  namedBy("UV_CONFIG_FILE"),
		"uv-of-system.toml":    systemUVFiles,
	}
	if base != "" {
		files["condarc-of-base"] = condarcsIn(base)
	}
	if prefix != "" {
		files["condarc-of-env"], files["pip-of-env.conf"] = condarcsIn(prefix), []string{prefix + "/pip.conf"}
	}
	return files
}
