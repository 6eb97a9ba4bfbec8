//go:build long

package e2e

import (
	"cmp"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"metalready/assets"
	"metalready/installer/sources"
	"metalready/probes/base/child"
	"metalready/probes/known"
	"metalready/probes/pep508"
	"metalready/probes/pyenv"
)

// onlyRead are the packages whose source is parsed, since an import would need PyTorch, MLX or a library for sound.
var onlyRead = []string{
	"torch", "torchvision", "torchaudio", "transformers", "diffusers", "accelerate", "peft", "trl", "pytorch-lightning",
	"mlx-lm", "librosa",
}

// misread are the names of which a release's Python source gives the wrong idea.
var misread = map[string][]string{
	"torch 2.0.1": {"torch.mps"},                                // the module is there, but `import torch` does not load it
	"torch 2.1.0": {"torch.float8_e4m3fn", "torch.float8_e5m2"}, // only libtorch_python defines them
	"torch 2.1.2": {"torch.float8_e4m3fn", "torch.float8_e5m2"},
}

var topModules = map[string]string{"scikit-learn": "sklearn", "pillow": "PIL"}

// importedWith are packages that another needs for an import, and does not ask for.
var importedWith = map[string][]string{"jax": {"jaxlib"}, "scikit-learn": {"scipy"}, "scipy": {"pillow"}, "moviepy": {"setuptools"}}

func TestMovedNamesAgreeWithTheRealWheelsSlowly(t *testing.T) {
	skipUnlessSlow(t)
	var table struct{ Moved []known.Moved }
	must(t, assets.DecodeTOML("moved-names.toml", &table))
	byPackage := map[string][]known.Moved{}
	for _, entry := range table.Moved {
		needs, err := pep508.Parse(entry.Needs)
		must(t, err)
		byPackage[needs.Name] = append(byPackage[needs.Name], entry)
	}
	u := newUser(t)
	index := sources.New(t.Context(), child.Runner{}, "micromamba", u.barePython(t, "3.13"))
	for _, name := range slices.Sorted(maps.Keys(byPackage)) {
		t.Run(name, func(t *testing.T) {
			releases, err := index.Releases(t.Context(), name)
			must(t, err)
			releases = slices.DeleteFunc(releases, func(r sources.Release) bool { return r.Pre })
			claims := claimsOf(t, byPackage[name], releases)
			for _, release := range releases {
				u.checkClaims(t, name, release, claims[release.Version])
			}
		})
	}
}

// claimsOf gives, for the releases on both sides of each limit and for the newest, whether each name should be there.
func claimsOf(t *testing.T, entries []known.Moved, releases []sources.Release) map[string]map[string]bool {
	claims := map[string]map[string]bool{}
	claim := func(release sources.Release, names []string, isThere bool) {
		if claims[release.Version] == nil {
			claims[release.Version] = map[string]bool{}
		}
		for _, name := range names {
			claims[release.Version][name] = isThere
		}
	}
	newest := releases[0]
	for _, entry := range entries {
		needs, _ := pep508.Parse(entry.Needs)
		admits := func(r sources.Release) bool { return pep508.Meets(r.Version, needs.Specifier) }
		limit := slices.IndexFunc(releases, func(r sources.Release) bool { return admits(r) != admits(newest) })
		if limit < 0 {
			t.Fatalf("%s has releases on only one side", entry.Needs)
		}
		// A patch sometimes brings a removed name back.
		series := "==" + pyenv.MinorVersion(releases[limit-1].Version) + ".*"
		lastPatch := sources.Admitted(releases, series)[0]
		for _, release := range []sources.Release{releases[limit], releases[limit-1], lastPatch, newest} {
			claim(release, entry.Names, admits(release))
		}
		claim(newest, entry.Successors, true)
	}
	return claims
}

func (u user) checkClaims(t *testing.T, name string, release sources.Release, claims map[string]bool) {
	if len(claims) == 0 {
		return
	}
	uv, lookErr := exec.LookPath("uv")
	script, err := filepath.Abs("testdata/has_names.py")
	must(t, lookErr, err)
	folder := filepath.Join(u.home, "release")
	defer os.RemoveAll(folder)

	install := []string{"pip", "install", "--target", folder, name + "==" + release.Version}
	mode, python := "import", ""
	if slices.Contains(onlyRead, name) {
		mode, python = "read", u.barePython(t, "3.13")
		install = append(install, "--no-deps", "--python-version", pythonFor(release))
		if name == "torch" { // its wheel for Linux is several times the size
			install = append(install, "--python-platform", "aarch64-apple-darwin")
		}
	} else {
		python = u.barePython(t, pythonFor(release))
		install = append(install, "--exclude-newer", release.Uploaded.AddDate(0, 0, 14).Format(time.RFC3339))
		install = append(install, importedWith[name]...)
	}
	u.with("MACOSX_DEPLOYMENT_TARGET=14.0").exec(t, uv, append(install, "--python", python)...)

	names := slices.Sorted(maps.Keys(claims))
	top := cmp.Or(topModules[name], strings.ReplaceAll(name, "-", "_"))
	found := strings.Fields(u.exec(t, python, append([]string{"-S", script, mode, folder, top}, names...)...))
	for _, dotted := range names {
		isThere := slices.Contains(found, dotted)
		if isThere != claims[dotted] && !slices.Contains(misread[name+" "+release.Version], dotted) {
			t.Errorf("%s %s has %s: %t", name, release.Version, dotted, isThere)
		}
	}
	t.Logf("%s: %s %d names", release.Version, mode, len(names))
}

// pythonFor picks a Python of a release's own time.
func pythonFor(release sources.Release) string {
	switch year := release.Uploaded.Year(); {
	case year >= 2026:
		return "3.13"
	case year >= 2024:
		return "3.11"
	case year >= 2021:
		return "3.9"
	default:
		return "3.7"
	}
}

// barePython gives a Python of a version, which is installed on first use.
func (u user) barePython(t *testing.T, version string) string {
	prefix := filepath.Join(u.home, "python"+version)
	if !exists(prefix) {
		u.exec(t, "micromamba", "create", "--yes", "--prefix", prefix, "--channel", "conda-forge", "python="+version, "pip")
	}
	return prefix + "/bin/python"
}
