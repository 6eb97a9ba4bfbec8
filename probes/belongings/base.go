package belongings

import (
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"metalready/probes/drift"
	"metalready/probes/model/manifest"
	"metalready/probes/pyenv"
)

// InBase gives what the user has in a Miniforge, apart from the folders in skip. It has no
// manifest, so its own packages are those that its history begins with.
func InBase(ctx context.Context, folder string, skip ...string) (*Found, error) {
	first := firstPackages(folder)
	own := slices.DeleteFunc(pyenv.Read(folder).Owners(), func(pkg pyenv.Package) bool { return pkg.Manager != pyenv.Conda || !first[pkg.Name] })
	found, err := against(ctx, folder, &manifest.Manifest{Packages: own}, func(name string) bool {
		return ofBase(folder, name) || slices.ContainsFunc(skip, func(path string) bool { return strings.HasPrefix(filepath.Join(folder, name)+"/", path+"/") })
	})
	if err != nil {
		return nil, err
	}
	// The official installer's own history is not of our form, and the packages tell the same.
	found.Files = slices.DeleteFunc(found.Files, func(name string) bool { return name == drift.History })
	return found, nil
}

var linkedLine = regexp.MustCompile(`^\+(?:.*::)?(.+)-[^-]+-[^-]+$`)

func firstPackages(folder string) map[string]bool {
	names := map[string]bool{}
	history, _ := readSmall(filepath.Join(folder, drift.History))
	for line := range strings.Lines(history) {
		if strings.HasPrefix(line, "==> ") && len(names) > 0 {
			break
		}
		if match := linkedLine.FindStringSubmatch(strings.TrimSpace(line)); match != nil {
			names[match[1]] = true
		}
	}
	return names
}

// installerFile matches what Miniforge's installer leaves, and conda's cache of packages.
var installerFile = regexp.MustCompile(`^(_conda|micromamba|uninstall\.sh|LICENSE\.txt|\.installer\.info|\.nonadmin|envs/\.conda_envs_dir_test|` +
	`conda-meta/(initial-state\.explicit\.txt|created_at)|install_tmp/.*|` +
	`pkgs/(urls(\.txt)?|env\.txt|\.constructor-build\.info|[^/]+\.(conda|tar\.bz2|lock|partial)|(cache|https?|envs|[^/]+-[^/]+-[^/]+)/.*))$`)

func ofBase(folder, name string) bool {
	if name != ".condarc" {
		return installerFile.MatchString(name)
	}
	var settings struct {
		Channels []string
		Mirrors  map[string][]string `yaml:"mirrored_channels"`
	}
	text, _ := readSmall(filepath.Join(folder, name))
	decoder := yaml.NewDecoder(strings.NewReader(text))
	decoder.KnownFields(true)
	// The official installer lists conda-forge's two public hosts.
	asInstalled := func() bool {
		return settings.Mirrors == nil || len(settings.Mirrors) == 1 && len(settings.Mirrors["conda-forge"]) == 2
	}
	return decoder.Decode(&settings) == nil && slices.Equal(settings.Channels, []string{"conda-forge"}) && asInstalled() && !strings.Contains(text, "#")
}

// IsPackageFolder reports whether a name at the top of a Miniforge is one that conda's packages use.
func IsPackageFolder(name string) bool {
	return strings.Contains(name, "-conda") || slices.Contains(strings.Fields(
		"bin sbin condabin lib lib64 libexec include share etc ssl man shell var fonts compiler_compat conda-meta pkgs envs "+manifest.Folder), name)
}
