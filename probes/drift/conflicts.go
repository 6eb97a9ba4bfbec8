package drift

import (
	"slices"
	"strings"

	"metalready/probes/model/manifest"
	"metalready/probes/pyenv"
)

// findConflicts judges the additions against the lock, which is how a repair leaves things.
func (d *Drift) findConflicts(env *pyenv.Env, sealed *manifest.Manifest) {
	if len(d.Added) == 0 {
		return
	}
	python := sealed.Lock.Version("python")
	repaired := &pyenv.Env{Python: python, Packages: slices.Concat(d.StandIns(), sealed.Packages, d.Added)}
	for _, pkg := range env.Packages {
		if pkg.FromConda {
			repaired.Packages = append(repaired.Packages, pkg)
		}
	}
	for _, unmet := range repaired.UnmetRequirements(sealed.Lock.Platform) {
		isAddition := slices.ContainsFunc(d.Added, func(a pyenv.Package) bool { return a.Metadata == unmet.Package.Metadata })
		if isAddition && unmet.Has != "" && sealed.Lock.Version(unmet.Needs) != "" {
			d.Conflicts = append(d.Conflicts, unmet.String())
		}
	}
	for _, pkg := range d.Added {
		if pkg.Manager == pyenv.Pip && !strings.HasPrefix(pkg.Metadata, pyenv.SitePackagesOf(python)+"/") {
			d.Conflicts = append(d.Conflicts, pkg.String()+" is installed for another Python than "+python)
		}
	}
}

// Overwrites gives a package that has a file of the others with other content, and that file.
func Overwrites(packages, others []pyenv.Package) (pyenv.Package, string) {
	hashes := hashesOf(others)
	for _, pkg := range packages {
		if _, differing := overlap(pkg, hashes); differing != "" {
			return pkg, differing
		}
	}
	return pyenv.Package{}, ""
}
