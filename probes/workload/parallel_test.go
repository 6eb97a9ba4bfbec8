package workload

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"metalready/assets"
	"metalready/probes/base/progress"
	"metalready/probes/openmp"
	"metalready/probes/sharedtest"
)

// fakePackage answers as lightgbm and xgboost do, after running the test's own code.
const fakePackage = `import os, sys
class Model:
    def predict(self, data): return getattr(data, "points", data)[:, 0] > 0
class Dataset:
    def __init__(self, points, *_, **__): self.points = points
DMatrix = Dataset
def train(*_, **__): return Model()
`

func TestAClashIsToldFromAPackageThatFailsAlone(t *testing.T) {
	prefix := filepath.Join(sharedtest.Root(), ".tools", "python")
	for _, c := range []struct{ lightgbm, want string }{
		{"", "pass"},
		{"if 'xgboost' in sys.modules: train = lambda *_, **__: os.abort()", "fail openmp-duplicate"}, // only in the reverse order
		{"raise OSError('no library')", "warn python-error"},
		{"Model.predict = lambda _, points: points[:, 1] > 0", "warn python-error"},
	} {
		packages := t.TempDir()
		for name, source := range map[string]string{"lightgbm.py": fakePackage + c.lightgbm, "xgboost.py": fakePackage} {
			if err := os.WriteFile(filepath.Join(packages, name), []byte(source), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		subject := Subject{Prefix: prefix, Framework: &Framework{ID: "none"}, ReadOnly: true, Sink: progress.Discard}
		result, err := subject.With("PYTHONPATH="+packages).Parallel(t.Context(), []string{"lightgbm", "xgboost"})
		got := string(result.Check.Status)
		for _, finding := range result.Findings {
			got += " " + finding.ID
		}
		if err != nil || got != c.want {
			t.Errorf("%q gave %+v, %v", c.lightgbm, result, err)
		}
	}
}

func TestEveryKnownUserOfOpenMPHasWork(t *testing.T) {
	source, err := assets.Files.ReadFile("python/check_parallel.py")
	for _, name := range openmp.Packages {
		if !strings.Contains(string(source), `"`+name+`": (`) {
			t.Errorf("%s has none: %v", name, err)
		}
	}
}
