package state

import (
	"metalready/installer/stack"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/manifest"
	"metalready/probes/model/report"
	"metalready/probes/model/spec"
	"metalready/probes/workload"
)

// What earlier releases stored is brought up to date here, as it is read, so that no other code
// meets it. Two readers cannot wait until then, and are in files of this name beside their types:
// that of a journal in installer/txn, and that of a spec's indexes in probes/model/spec.

// upgradeRecord gives a record of format 1 the history that its kept states show.
func upgradeRecord(r *Record) {
	if len(r.History) > 0 {
		return
	}
	r.History = []report.Event{{Time: r.SetUp, Kind: string(Setup), Summary: "Set up " + r.Stack}}
	for _, kept := range r.Kept {
		r.History = append(r.History, report.Event{Time: kept.Time, Kind: string(kept.Before), Summary: "An earlier MetalReady's " + string(kept.Before)})
	}
}

// upgradeManifest numbers the first guard, and gives a manifest of format 1 its spec.
func upgradeManifest(m *manifest.Manifest) error {
	if m.Guard && m.GuardEdition == 0 {
		m.GuardEdition = 1
	}
	if m.Spec != nil {
		return nil
	}
	stacks, err := stack.Load()
	if err != nil {
		return err
	}
	framework, err := workload.LoadFramework(m.Framework)
	if err != nil {
		return err
	}
	m.Spec = SpecOfBareLock(m.Lock, stacks, framework)
	return nil
}

// SpecOfBareLock gives the spec of a lock that was stored or exported without one.
func SpecOfBareLock(lock *lockfile.Lock, stacks stack.Catalogue, framework *workload.Framework) *spec.Spec {
	wanted := stacks.SpecOf(lock, framework)
	for _, line := range lock.Added {
		if request, _, err := spec.ParsePip(line, "", false); err == nil {
			wanted = wanted.With(request)
		}
	}
	return &wanted
}
