//go:build long

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"metalready/app/e2e/rehearsal"
	"metalready/installer/handoff"
	"metalready/probes/base/progress"
	"metalready/probes/model/report"
	"metalready/probes/workload"
)

func TestKerasOnTheStandInMPSSlowly(t *testing.T) {
	skipUnlessSlow(t)
	i := onStandInMPS(t, "2.13.0", "pip")
	i.exec(t, i.python, "-m", "pip", "install", "--quiet", "keras==3.16.0")
	keras := workload.Named("keras")
	defaults, err := handoff.Backend(keras.ID, keras.VariablesFor("keras-pytorch", report.CPU))
	must(t, err)
	for name, content := range defaults {
		must(t, os.WriteFile(filepath.Join(i.site, name), content, 0o644))
	}

	for flags, want := range map[string]string{"": report.CPU, "--device gpu": report.GPU} {
		if result, _ := i.watch(t, 0, flags+" keras_dense.py"); result.Run.Device != want {
			t.Errorf("run %s: %s", flags, result.Summary)
		}
	}

	faulty, _ := i.withFaults(t, "gelu-gradient").watch(t, 0, "--device gpu keras_dense.py")
	if wrong := faulty.Run.Wrong; len(wrong) != 1 || wrong[0].Layer != "last [Dense]" {
		t.Errorf("%+v", faulty.Run)
	}

	subject := workload.Subject{Prefix: i.prefix, Framework: keras, Device: report.GPU, Sink: progress.Discard}
	trainWithRMSprop := func() workload.Result {
		result, err := subject.Capability(t.Context(), workload.Capability{ID: "rmsprop", Severity: report.Fail}, nil)
		must(t, err)
		return result
	}
	if result := trainWithRMSprop(); result.Check.Status != report.Passed || result.Check.Device != report.GPU {
		t.Errorf("%+v", result)
	}
	i.exec(t, i.python, rehearsal.StandIn("mps/install.py"), i.prefix, "--without", "mm", "mm.out")
	if result := trainWithRMSprop(); !result.Check.Failed() || !strings.Contains(result.Findings[0].Evidence, "no MPS kernel for mm") {
		t.Errorf("%+v", result)
	}
}
