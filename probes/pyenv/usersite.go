package pyenv

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
)

// InheritsPackages reports whether this is a venv that also sees its parent's packages.
func (e *Env) InheritsPackages() bool {
	return VenvConfig(e.Prefix)["include-system-site-packages"] == "true"
}

// UserSite gives the user's own site-packages, or "" if this Python would not look there.
func (e *Env) UserSite(userHome string) string {
	venv, minor := VenvConfig(e.Prefix), MinorVersion(e.Python)
	switch {
	case e.SitePackages == "" || os.Getenv("PYTHONNOUSERSITE") != "" || len(venv) > 0 && !e.InheritsPackages():
		return ""
	case strings.Contains(e.Prefix+venv["home"], ".framework/"):
		return filepath.Join(userHome, "Library", "Python", minor, "lib", "python", "site-packages")
	}
	return filepath.Join(cmp.Or(os.Getenv("PYTHONUSERBASE"), filepath.Join(userHome, ".local")), SitePackagesOf(minor))
}

// Shadows lists what the user's own site-packages has under the same name as the
// environment. Python looks there first.
func (e *Env) Shadows(userHome string) []string {
	var shadows []string
	for _, path := range children(e.UserSite(userHome)) {
		module, _, _ := strings.Cut(filepath.Base(path), ".")
		pinned := filepath.Join(e.Prefix, e.SitePackages, module)
		isModule := strings.HasSuffix(path, ".py") || strings.HasSuffix(path, ".so") || exists(filepath.Join(path, "__init__.py"))
		if isModule && (exists(pinned+".py") || exists(pinned)) {
			shadows = append(shadows, path)
		}
	}
	return shadows
}
