package proof

import (
	"strings"

	"metalready/probes/pyenv"
)

// holders gives the distribution that has each module. A bare namespace, such as google, has none.
type holders map[string]*pyenv.Package

func holdersIn(env *pyenv.Env) holders {
	all := holders{}
	for i := range env.Packages {
		pkg := &env.Packages[i]
		if pkg.Manager != pyenv.Pip {
			continue
		}
		for _, file := range env.Owner(pkg).Files {
			if _, inside, found := strings.Cut(file.Path, "/site-packages/"); found && ModuleOf(inside) != "" {
				all[ModuleOf(inside)] = pkg
			}
		}
	}
	return all
}

// ModuleOf gives the dotted name of a file in site-packages or in a wheel, or "" if it is no module.
func ModuleOf(file string) string {
	if !strings.HasSuffix(file, ".py") && !strings.HasSuffix(file, ".so") {
		return ""
	}
	stem, _, _ := strings.Cut(file, ".")
	return strings.ReplaceAll(strings.TrimSuffix(stem, "/__init__"), "/", ".")
}

// of gives the distribution that has the most of a dotted name, or nil.
func (h holders) of(dotted string) *pyenv.Package {
	for ; dotted != ""; dotted = Parent(dotted) {
		if pkg := h[dotted]; pkg != nil {
			return pkg
		}
	}
	return nil
}

// Parent gives a dotted name without its last part.
func Parent(dotted string) string { return dotted[:max(0, strings.LastIndex(dotted, "."))] }
