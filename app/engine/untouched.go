package engine

import (
	"path"
	"slices"

	"metalready/app/state"
	"metalready/installer/txn"
	"metalready/probes/model/manifest"
	"metalready/probes/pyenv"
)

// untouched tells what a change has left alone. The plan has found that sound, so it need not be looked at again.
type untouched struct {
	moved map[string]bool // the paths that were swapped; nil where everything is to be looked at
	holds map[string]bool // the folders that have such a path
}

func (r *revision) untouchedBy(patch *txn.Patch) untouched {
	if patch == nil || r.Kind == state.Repair || r.amends || r.trial != nil {
		return untouched{}
	}
	u := untouched{moved: map[string]bool{}, holds: map[string]bool{}}
	for _, name := range slices.Concat(patch.In, patch.Out) {
		u.moved[name], u.holds[path.Dir(name)] = true, true
	}
	return u
}

func (u untouched) covers(pkg pyenv.Package) bool {
	if u.moved == nil || u.holds[pkg.Metadata] || u.reaches(pkg.Metadata) {
		return false
	}
	folder := ""
	for _, file := range pkg.Files {
		if u.moved[file.Path] || file.Link != "" && pkg.Manager == pyenv.Pip { // a shared library may have moved
			return false
		}
		if next, _ := path.Split(file.Path); next != folder {
			if folder = next; u.reaches(path.Clean(folder)) {
				return false
			}
		}
	}
	return true
}

// reaches reports whether a path has moved, alone or with a folder above it.
func (u untouched) reaches(name string) bool {
	for ; name != "." && name != "/"; name = path.Dir(name) {
		if u.moved[name] {
			return true
		}
	}
	return false
}

// among gives the packages of an earlier reading that need no other.
func (u untouched) among(earlier *pyenv.Env) []pyenv.Package {
	if earlier == nil || len(earlier.Unreadable) > 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(earlier.Packages), func(pkg pyenv.Package) bool { return !u.covers(pkg) })
}

// leftOutOf gives a manifest in which those packages have no files to compare.
func (u untouched) leftOutOf(sealed manifest.Manifest, kept []pyenv.Package) *manifest.Manifest {
	sealed.Packages = slices.Clone(sealed.Packages)
	for i, pkg := range sealed.Packages {
		isKept := slices.ContainsFunc(kept, func(other pyenv.Package) bool { return other.Metadata == pkg.Metadata })
		if pkg.Manager != manifest.App && isKept && u.covers(pkg) {
			sealed.Packages[i].Files = nil
		}
	}
	return &sealed
}
