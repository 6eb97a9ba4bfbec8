package job

import (
	"os"

	"metalready/installer/tree"
	"metalready/probes/base/transient"
)

// Tidy deletes the drafts and temporary folders of instances that were killed. It needs no
// lock, since it leaves those of any process that is alive.
func (d *Desk) Tidy() {
	folders := append(d.State.DraftPlaces(), os.TempDir(), transient.ShortTemp)
	for _, path := range transient.Abandoned(folders...) {
		_ = tree.Remove(path) // it only takes room
	}
}
