package pyenv

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
)

// Shadows lists what the user's own site-packages has under the same name as the
// environment. Python looks there first.
func (e *Env) Shadows(userHome string) []string {
	venv := VenvConfig(e.Prefix)
	if e.SitePackages == "" || os.Getenv("PYTHONNOUSERSITE") != "" || len(venv) > 0 && venv["include-system-site-packages"] != "true" {
		return nil
	}
	minor := MinorVersion(e.Python)
	userSite := filepath.Join(cmp.Or(os.Getenv("PYTHONUSERBASE"), filepath.Join(userHome, ".local")), SitePackagesOf(minor))
	if strings.Contains(e.Prefix+venv["home"], ".framework/") {
		userSite = filepath.Join(userHome, "Library", "Python", minor, "lib", "python", "site-packages")
	}
	var shadows []string
	for _, path := range children(userSite) {
		module, _, _ := strings.Cut(filepath.Base(path), ".")
		pinned := filepath.Join(e.Prefix, e.SitePackages, module)
		isModule := strings.HasSuffix(path, ".py") || strings.HasSuffix(path, ".so") || exists(filepath.Join(path, "__init__.py"))
		if isModule && (exists(pinned+".py") || exists(pinned)) {
			shadows = append(shadows, path)
		}
	}
	return shadows
}
