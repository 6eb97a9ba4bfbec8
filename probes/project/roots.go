package project

import (
	"path/filepath"
	"slices"

	"metalready/probes/base/plainfile"
	"metalready/probes/pycode"
)

// Roots gives the folders that have to be on Python's path for the project's own packages to be imported.
func (p *Project) Roots(needs pycode.Needs) []string {
	roots := slices.Clone(needs.Roots)
	if p.Packaged {
		roots = append(roots, packagesFolder(p.Folder))
	}
	slices.Sort(roots)
	return slices.DeleteFunc(slices.Compact(roots), func(root string) bool { return isCatchAll(root) || !plainfile.Within(p.Folder, root) })
}

// packagesFolder knows the two usual layouts. A src with an __init__.py is itself the package.
func packagesFolder(folder string) string {
	src := filepath.Join(folder, "src")
	if exists(src) && !exists(filepath.Join(src, "__init__.py")) {
		return src
	}
	return folder
}
