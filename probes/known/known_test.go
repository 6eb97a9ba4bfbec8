package known

import (
	"maps"
	"slices"
	"strconv"
	"testing"

	"metalready/probes/pep508"
)

func TestTheTableIsWhole(t *testing.T) {
	for alias, name := range importNames().Aliases {
		if pep508.Normalize(alias) != alias || RealName(name) != name || importNames().Modules[alias] != "" {
			t.Errorf("%s is not normalised, or leads elsewhere", alias)
		}
	}
	for name, pkg := range All() {
		if pep508.Normalize(name) != name || RealName(name) != name {
			t.Errorf("%s is not normalised, or is an alias", name)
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

func TestAModulesPackageIsKnownGuessedOrLeftOpen(t *testing.T) {
	for module, want := range map[string]string{
		"cv2": "opencv-python true", "PIL.Image": "pillow true", "google.protobuf.json_format": "protobuf true", "numpy": "numpy true",
		"sacrebleu.metrics": "sacrebleu true", "IPython.display": "ipython true", "orbax.checkpoint": "orbax-checkpoint true",
		"clip": "openai-clip false", "tree": "dm-tree false", "ldm.util": " false",
		"lpips": "lpips false", "helper_functions": " false", "utils.io": " false", "google.unheard": " false",
	} {
		if name, sure := Provider(module); name+" "+strconv.FormatBool(sure) != want {
			t.Errorf("%s gave %q, %v", module, name, sure)
		}
	}
}

func TestAnImportNameHasOneMeaning(t *testing.T) {
	names := importNames()
	for _, module := range slices.Concat(names.Same, slices.Collect(maps.Keys(names.Modules))) {
		name, sure := Provider(module)
		if !sure || name != pep508.Normalize(name) || slices.Contains(names.Vague, module) || names.Likely[module] != "" {
			t.Errorf("%s gave %q, %v", module, name, sure)
		}
	}
	for _, module := range names.Same {
		if name := pep508.Normalize(module); RealName(name) != name || names.Modules[module] != "" {
			t.Errorf("%s is also listed as another package's", module)
		}
	}
}

func TestMovedNamesHaveLimits(t *testing.T) {
	for _, entry := range moved().Moved {
		if needs, err := pep508.Parse(entry.Needs); err != nil || needs.Specifier == "" || MovedName(entry.Names[0]).Needs != entry.Needs {
			t.Errorf("%+v: %v", entry, err)
		}
	}
}
