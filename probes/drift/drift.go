// Package drift compares an environment with its manifest: what no longer matches, and
// what the user has added.
package drift

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"metalready/probes/base/lists"
	"metalready/probes/model/manifest"
	"metalready/probes/pep508"
	"metalready/probes/pyenv"
)

// History is the file by which conda knows an environment.
const History = "conda-meta/history"

// Drift is the difference between an environment and its manifest.
type Drift struct {
	Gone bool // the folder itself
	// Sound and Unsound divide the manifest's packages.
	Sound, Unsound []pyenv.Package
	Moved          []Move
	Damage         []pyenv.Damage
	Corrupt        []pyenv.Unreadable // metadata of locked packages
	// Edits are certificates and settings that were changed on purpose. Their packages are
	// sound all the same.
	Edits []pyenv.Damage
	// Usurpers stand where locked packages belong: other versions of them, or other
	// distributions of the same files. They cannot stay.
	Usurpers []pyenv.Package
	Overlaid []pyenv.Package // the usurpers that have another name
	Added    []pyenv.Package
	// Conflicts says which of Added disagree with the lock. They stay all the same.
	Conflicts []string
	// ByHand holds the moves that are no fault: nothing protected is among them, and all
	// requirements still hold. Their packages are neither Sound nor Unsound.
	ByHand []Move

	digest string
}

// Move is a locked package that is now another version, or absent.
type Move struct {
	Locked pyenv.Package
	Now    *pyenv.Package // nil if removed
}

// Healthy reports whether the environment is as its lock says.
func (d *Drift) Healthy() bool { return len(d.Unsound)+len(d.Usurpers)+len(d.Corrupt) == 0 }

// Of compares files by size, and with deep by hash.
func Of(ctx context.Context, env *pyenv.Env, sealed *manifest.Manifest, deep bool) (*Drift, error) {
	info, err := os.Stat(env.Prefix)
	if errors.Is(err, fs.ErrPermission) {
		return nil, err
	}
	if info == nil || !info.IsDir() {
		d := &Drift{Gone: true, Unsound: sealed.Packages}
		d.digest = digestOf(d.faults())
		return d, nil
	}
	d := &Drift{}
	expected := slices.Clone(sealed.Packages)
	unsound := make([]bool, len(expected))
	live := d.sortOut(env, expected)
	d.findCorrupt(env, expected)
	for i := range expected {
		unsound[i] = !d.matches(&expected[i], live)
	}
	damage, err := pyenv.Verify(ctx, env.Prefix, expected, deep)
	// The files of a moved package differ as a matter of course.
	damage = slices.DeleteFunc(damage, func(file pyenv.Damage) bool {
		return slices.ContainsFunc(d.Moved, func(m Move) bool { return m.Locked.Metadata == file.Package.Metadata })
	})
	d.Damage, d.Edits = pyenv.SplitEdits(env.Prefix, damage)
	damaged := map[*pyenv.Package]bool{}
	for _, file := range d.Damage {
		damaged[file.Package] = true
	}
	for i, pkg := range expected {
		if unsound[i] || damaged[&expected[i]] {
			d.Unsound = append(d.Unsound, pkg)
		} else {
			d.Sound = append(d.Sound, pkg)
		}
	}
	if d.digest = digestOf(append(d.faults(), lists.Map(d.Edits, describeDamage)...)); err == nil && sealed.Spec != nil {
		err = d.allowByHand(ctx, env, sealed, deep)
	}
	if err != nil {
		return d, err
	}
	d.findConflicts(env, sealed)
	// A change may replace what was installed by hand too, and with it the edits there.
	damage, err = pyenv.Verify(ctx, env.Prefix, slices.Concat(d.Usurpers, d.StandIns(), d.Added), false)
	_, edits := pyenv.SplitEdits(env.Prefix, damage)
	d.Edits = append(d.Edits, edits...)
	return d, err
}

func sameName(a, b string) bool { return pep508.Normalize(a) == pep508.Normalize(b) }

// sortOut divides what is installed into usurpers, additions, and the locked packages
// themselves, which it returns by the path of their metadata.
func (d *Drift) sortOut(env *pyenv.Env, sealed []pyenv.Package) map[string]pyenv.Package {
	locked := map[string]pyenv.Package{}
	var hashes map[string]string // of the locked files; only additions need it
	for _, pkg := range env.Owners() {
		isLocked := func(s pyenv.Package) bool { return s.Metadata == pkg.Metadata && s.Version == pkg.Version }
		if slices.ContainsFunc(sealed, isLocked) {
			locked[pkg.Metadata] = pkg
			continue
		}
		if hashes == nil {
			hashes = hashesOf(sealed)
		}
		shared, differing := overlap(pkg, hashes)
		// conda's tzdata and PyPI's are unrelated, so across managers a name alone says nothing.
		namesake := slices.ContainsFunc(sealed, func(s pyenv.Package) bool {
			return sameName(s.Name, pkg.Name) && (s.Manager == pkg.Manager || s.Manager != manifest.App && shared > 0)
		})
		switch {
		case namesake:
			d.Usurpers = append(d.Usurpers, pkg)
		case shared > 20 || shared*2 > len(pkg.Files):
			d.Usurpers, d.Overlaid = append(d.Usurpers, pkg), append(d.Overlaid, pkg)
		default:
			d.Added = append(d.Added, pkg)
			if differing != "" {
				d.Conflicts = append(d.Conflicts, pkg.String()+" has its own "+differing+", which belongs to a package that MetalReady installed")
			}
		}
	}
	return locked
}

func hashesOf(packages []pyenv.Package) map[string]string {
	hashes := map[string]string{}
	for _, pkg := range packages {
		for _, file := range pkg.Files {
			hashes[file.Path] = file.SHA256
		}
	}
	return hashes
}

func overlap(pkg pyenv.Package, hashes map[string]string) (shared int, differing string) {
	for _, file := range pkg.Files {
		if hash, locked := hashes[file.Path]; locked {
			if shared++; hash != file.SHA256 {
				differing = file.Path
			}
		}
	}
	return shared, differing
}

func (d *Drift) findCorrupt(env *pyenv.Env, sealed []pyenv.Package) {
	for _, unreadable := range env.Unreadable {
		name, _, _ := strings.Cut(path.Base(unreadable.Path), "-")
		if slices.ContainsFunc(sealed, func(s pyenv.Package) bool {
			return s.Metadata == unreadable.Path || s.Manager == pyenv.Pip && strings.HasSuffix(unreadable.Path, "-info") && sameName(s.Name, name)
		}) {
			d.Corrupt = append(d.Corrupt, unreadable)
		}
	}
	if _, err := os.Stat(filepath.Join(env.Prefix, History)); err != nil {
		d.Corrupt = append(d.Corrupt, pyenv.Unreadable{Path: History, Reason: "it is missing"})
	}
}

// matches reports whether a locked package's metadata is in order, and notes it if it moved.
func (d *Drift) matches(expected *pyenv.Package, live map[string]pyenv.Package) bool {
	if expected.Manager == manifest.App {
		return true
	}
	// Of two namesakes, such as conda's graphviz and PyPI's, a usurper takes the place of one.
	usurps := func(u pyenv.Package) bool {
		if !sameName(u.Name, expected.Name) || u.Manager == expected.Manager {
			return sameName(u.Name, expected.Name)
		}
		shared, _ := overlap(u, hashesOf([]pyenv.Package{*expected}))
		return shared > 0
	}
	if at := slices.IndexFunc(d.Usurpers, usurps); at >= 0 {
		d.Moved = append(d.Moved, Move{*expected, new(d.Usurpers[at])})
		return false
	}
	if slices.ContainsFunc(d.Corrupt, func(u pyenv.Unreadable) bool {
		return u.Path == expected.Metadata || u.Path == History && expected.Name == "python"
	}) {
		return false
	}
	installed, present := live[expected.Metadata]
	if !present {
		d.Moved = append(d.Moved, Move{Locked: *expected})
		return false
	}
	allowReinstall(expected, installed)
	return true
}

// allowReinstall accepts the same wheel put in again by pip, whose scripts and records
// differ from uv's.
func allowReinstall(expected *pyenv.Package, installed pyenv.Package) {
	installer := func(pkg pyenv.Package) string {
		at := slices.IndexFunc(pkg.Files, func(f pyenv.File) bool { return f.Path == pkg.Metadata+"/INSTALLER" })
		if at < 0 {
			return ""
		}
		return pkg.Files[at].SHA256
	}
	if expected.Manager != pyenv.Pip || installer(installed) == "" || installer(installed) == installer(*expected) {
		return
	}
	generated := func(f pyenv.File) bool {
		return strings.HasPrefix(f.Path, "bin/") || strings.HasPrefix(f.Path, expected.Metadata+"/")
	}
	expected.Files = slices.DeleteFunc(slices.Clone(expected.Files), generated)
	for _, file := range installed.Files {
		if generated(file) {
			expected.Files = append(expected.Files, file)
		}
	}
}
