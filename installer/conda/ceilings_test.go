package conda

import (
	"slices"
	"testing"

	"metalready/probes/model/lockfile"
)

func TestOnlyACeilingThatTheLockExceedsIsLifted(t *testing.T) {
	all := []lockfile.File{{Name: "libzlib", Version: "1.3.2"}, {Name: "python", Version: "3.12.1"}}
	depends := []string{"libzlib >=1.2.13,<1.3.0a0", "libzlib >=1.2,<2", "libzlib >=1.4,<2", "python >=3.10,<3.11.0a0", "absent >=1,<2", "libzlib"}
	want := slices.Concat([]string{"libzlib >=1.2.13"}, depends[1:])
	if !liftCeilings(depends, all) || !slices.Equal(depends, want) {
		t.Errorf("got %q", depends)
	}
}
