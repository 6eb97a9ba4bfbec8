package reconcile

import (
	"slices"

	"metalready/installer/txn"
	"metalready/probes/drift"
	"metalready/probes/model/manifest"
	"metalready/probes/pyenv"
)

// Reverse gives the patch that takes back the one which made a kept state. A package of that
// patch which the user has since replaced by hand leaves whole, and is listed too.
func Reverse(kept string, env *pyenv.Env, now *manifest.Manifest) (patch txn.Patch, byHand []pyenv.Package, err error) {
	made, err := txn.ReadPatch(kept)
	if err != nil {
		return patch, nil, err
	}
	patch = txn.Patch{From: kept, In: made.Out, Out: made.In, Packages: made.Packages}
	for _, pkg := range env.Owners() {
		if !slices.Contains(made.Packages, pkg.Manager+"/"+pkg.Name) {
			continue
		}
		patch.Out = append(append(patch.Out, pkg.Metadata), pkg.Paths()...)
		if sealed := now.Find(pkg.Manager, pkg.Name); sealed == nil || sealed.Metadata != pkg.Metadata {
			byHand = append(byHand, pkg)
		}
	}
	patch.Out = append(patch.Out, drift.BytecodeOf(env.Prefix, slices.Concat(patch.Out, patch.In))...)
	return patch, byHand, nil
}
