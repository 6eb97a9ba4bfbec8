package pyenv

import (
	"path/filepath"
	"strings"
)

func (e *Env) tagsOf(pkg Package) string {
	var tags string
	for line := range strings.Lines(readText(filepath.Join(e.Prefix, pkg.Metadata, "WHEEL"))) {
		if tag, ok := strings.CutPrefix(line, "Tag:"); ok {
			tags += tag
		}
	}
	return tags
}

// PlatformOf gives the one conda platform that a package's metadata says it is for, or "".
func (e *Env) PlatformOf(pkg Package) string {
	if pkg.Manager == Conda {
		return strings.TrimPrefix(pkg.Subdir, "noarch")
	}
	tags := e.tagsOf(pkg)
	arm, intel := strings.Contains(tags, "_arm64"), strings.Contains(tags, "_x86_64")
	switch {
	case strings.Contains(tags, "linux") && intel:
		return "linux-64"
	case arm == intel || strings.Contains(tags, "universal"):
		return ""
	case arm:
		return "osx-arm64"
	}
	return "osx-64"
}

// IsPure reports whether a package says that it runs anywhere, whatever helpers it ships.
func (e *Env) IsPure(pkg Package) bool {
	return pkg.Subdir == "noarch" || pkg.Manager == Pip && strings.Contains(e.tagsOf(pkg), "-none-any")
}
