package drift

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"metalready/probes/base/lists"
	"metalready/probes/model/manifest"
	"metalready/probes/model/report"
	"metalready/probes/model/spec"
	"metalready/probes/openmp"
	"metalready/probes/pep508"
	"metalready/probes/pyenv"
)

// allowByHand takes the moves out of the faults if all of them are harmless. One harmful
// move sends them all back, since the others may have been made for its sake.
func (d *Drift) allowByHand(ctx context.Context, env *pyenv.Env, sealed *manifest.Manifest, deep bool) error {
	if len(d.Moved) == 0 || slices.ContainsFunc(d.Moved, func(m Move) bool { return !m.allowed(env, sealed) }) || d.breaksRequirements(env, sealed) {
		return nil
	}
	standIns := standInsOf(d.Moved)
	damage, err := pyenv.Verify(ctx, env.Prefix, standIns, deep)
	if faults, _ := pyenv.SplitEdits(env.Prefix, damage); err != nil || len(faults) > 0 {
		return err
	}
	d.ByHand, d.Moved = d.Moved, nil
	d.Unsound = slices.DeleteFunc(d.Unsound, func(pkg pyenv.Package) bool {
		return slices.ContainsFunc(d.ByHand, func(m Move) bool { return m.Locked.Metadata == pkg.Metadata })
	})
	d.Usurpers = slices.DeleteFunc(d.Usurpers, func(pkg pyenv.Package) bool {
		return slices.ContainsFunc(standIns, func(other pyenv.Package) bool { return other.Metadata == pkg.Metadata })
	})
	return nil
}

// allowed judges a move against the spec.
func (m Move) allowed(env *pyenv.Env, sealed *manifest.Manifest) bool {
	name := m.Locked.Name
	limit, protected := sealed.Spec.Limit(name)
	var asked []spec.Request
	for _, request := range sealed.Spec.Requests() {
		if sameName(request.Name, name) {
			asked = append(asked, request)
		}
	}
	if m.Now == nil {
		// No metadata says which wheels load that library.
		return !protected && asked == nil && name != openmp.CondaPackage
	}
	// conda writes over pip's files and leaves pip's record, and so does pip with --ignore-installed.
	_, err := os.Lstat(filepath.Join(env.Prefix, m.Locked.Metadata))
	overwritten := err == nil && (m.Locked.Manager == pyenv.Pip || m.Now.Manager == pyenv.Conda)
	return !overwritten && pep508.Meets(m.Now.Version, limit.Specifier) &&
		!slices.ContainsFunc(asked, func(request spec.Request) bool { return !request.Admits(m.Now) })
}

// breaksRequirements reports whether a moved package lacks what it needs, or is not what a
// locked one needs.
func (d *Drift) breaksRequirements(env *pyenv.Env, sealed *manifest.Manifest) bool {
	moved := func(name string) bool {
		return slices.ContainsFunc(d.Moved, func(m Move) bool { return sameName(m.Locked.Name, name) })
	}
	return slices.ContainsFunc(env.UnmetRequirements(sealed.Lock.Platform), func(unmet pyenv.Unmet) bool {
		isAddition := slices.ContainsFunc(d.Added, func(pkg pyenv.Package) bool { return pkg.Metadata == unmet.Package.Metadata })
		return !isAddition && (moved(unmet.Needs) || moved(unmet.Package.Name))
	})
}

// StandIns lists the packages that the user has put in the place of locked ones, harmlessly.
func (d *Drift) StandIns() []pyenv.Package { return standInsOf(d.ByHand) }

func standInsOf(moves []Move) (packages []pyenv.Package) {
	for _, move := range moves {
		if move.Now != nil {
			packages = append(packages, *move.Now)
		}
	}
	return packages
}

// DescribeByHand words the harmless moves.
func (d *Drift) DescribeByHand() string {
	return "Changed by hand, and no fault: " + report.Few(lists.Map(d.ByHand, Move.String)) + ". `metalready keep` takes that into the environment's list of packages."
}
