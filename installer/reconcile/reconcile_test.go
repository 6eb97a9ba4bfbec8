package reconcile

import (
	"strings"
	"testing"

	"metalready/probes/drift"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/manifest"
	"metalready/probes/model/report"
	"metalready/probes/model/spec"
	"metalready/probes/pyenv"
)

func TestAPackageIsMatchedByItsFileNotItsName(t *testing.T) {
	lockOf := func(python string, wheels ...lockfile.File) *lockfile.Lock {
		return &lockfile.Lock{Conda: []lockfile.File{{Name: "python", Version: python, Subdir: "noarch", SHA256: python}}, Wheels: wheels, UV: &lockfile.File{}}
	}
	old := lockfile.File{Name: "x", Version: "1", SHA256: "a"}
	sealed := &manifest.Manifest{Lock: lockOf("3.12.1", old), Packages: []pyenv.Package{
		{Name: "python", Version: "3.12.1", Manager: pyenv.Conda, Metadata: "p"}, {Name: "x", Version: "1", Manager: pyenv.Pip, Metadata: "x"},
	}}
	for want, lock := range map[string]*lockfile.Lock{
		"":                                   lockOf("3.12.1", old),
		"Move: x from 1 to 2":                lockOf("3.12.1", lockfile.File{Name: "x", Version: "2", SHA256: "b"}),
		"Replace: x 1":                       lockOf("3.12.1", lockfile.File{Name: "x", Version: "1", SHA256: "another build"}),
		"Remove: x 1":                        lockOf("3.12.1"),
		"Move: python from 3.12.1 to 3.12.2": lockOf("3.12.2", old),
		"Move: python from 3.12.1 to 3.13.0; Replace: x 1": lockOf("3.13.0", old),
	} {
		plan := Compare(lock, sealed, &drift.Drift{})
		if got := strings.Join(report.DescribeMoves(plan.Moves), "; "); got != want || plan.Relinks() != strings.Contains(want, "python") {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestTheUsersSettingsSurvive(t *testing.T) {
	for old, want := range map[string]string{
		"":                                      "[install]\nconstraint = /c\n",
		"[install]\nuser = no":                  "[install]\nconstraint = /c\nuser = no\n",
		"[global]\nconstraint = /mine\nx = 1\n": "[global]\nconstraint = /mine\n    /c\nx = 1\n",
	} {
		if got := withConstraint(withConstraint([]byte(old), "/c"), "/c"); string(got) != want {
			t.Errorf("%q became %q", old, got)
		}
	}
	earlier, pins := []spec.Limit{{Name: "python", Specifier: "==3.11"}}, []spec.Limit{{Name: "python", Specifier: "==3.12"}, {Name: "torch", Specifier: "==2.1.*"}}
	if got := string(withPins([]byte("above\npython==3.11\nbelow"), earlier, pins)); got != "above\nbelow\npython==3.12\ntorch=2.1\n" {
		t.Errorf("got %q", got)
	}
}
