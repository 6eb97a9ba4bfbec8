//go:build long

package e2e

import (
	"testing"

	"metalready/probes/model/report"
)

// testPace needs PyTorch with the stand-in for MPS.
func (i installed) testPace(t *testing.T) {
	i.switchFaults(t, "graph-cache")
	defer i.switchFaults(t)
	for flaw, want := range map[string]string{
		"none":       "",
		"overlapped": "", // its loader is slow, but no slower than its GPU
		"slow-data":  report.SlowData,
		"respawned":  report.WorkersRestarted,
		"shapes":     report.ShapesFillMemory,
		"kept":       report.TensorsPileUp,
	} {
		t.Run(flaw, func(t *testing.T) {
			result, _ := i.watch(t, 0, "torch_pace.py "+flaw)
			if result.Run.Steps == nil || len(result.Notes) > 0 {
				t.Fatalf("the steps were not watched: %v", result.Notes)
			}
			if want == "" {
				requireFindings(t, &result, report.Pass)
				return
			}
			requireFindings(t, &result, report.Warn, want)
			if advice := result.Run.Advice; advice == nil || advice.Finding != want {
				t.Errorf("the advice is %+v", advice)
			}
		})
	}
}
