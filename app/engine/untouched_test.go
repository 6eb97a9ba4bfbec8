package engine

import (
	"testing"

	"metalready/installer/txn"
	"metalready/probes/pyenv"
)

func TestAPackageIsLookedAtAgainIfAChangeReachedIt(t *testing.T) {
	pkg := pyenv.Package{Metadata: "site/a-1.dist-info", Files: []pyenv.File{{Path: "site/a/deep/x.py"}, {Path: "bin/a"}}}
	for moved, isReached := range map[string]bool{
		"site/b/x.py": false, "site/a/other.py": false, "bin/b": false,
		"bin/a": true, "site/a": true, "site/a/deep/x.py": true, "site/a-1.dist-info/RECORD": true, "site/a-1.dist-info": true,
	} {
		if new(revision).untouchedBy(&txn.Patch{Out: []string{moved}}).covers(pkg) == isReached {
			t.Errorf("%s reaches it: %v", moved, isReached)
		}
	}
}
