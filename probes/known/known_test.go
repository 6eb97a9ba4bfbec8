package known

import (
	"testing"

	"metalready/probes/pep508"
)

func TestTheTableIsWhole(t *testing.T) {
	for name, pkg := range All() {
		for _, alias := range append(pkg.Aliases, name) {
			if pep508.Normalize(alias) != alias || RealName(alias) != name {
				t.Errorf("%s is not normalised, or leads elsewhere", alias)
			}
		}
		for _, need := range pkg.Needs {
			if _, err := pep508.Parse(need.Line); err != nil || need.Why == "" {
				t.Errorf("%s: %+v", name, need)
			}
		}
		if DistributionName(CondaName(name)) != name || (pkg.Runs == "") != (pkg.For == "") {
			t.Errorf("%s: %+v", name, pkg)
		}
	}
	if DistributionName("graphviz") != "" {
		t.Error("the program passes for the Python package")
	}
}
