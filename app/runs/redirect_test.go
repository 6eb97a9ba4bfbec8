package runs

import (
	"testing"

	"metalready/probes/model/report"
)

func TestTheRedirectIsOfferedOnlyWhereItCanHelp(t *testing.T) {
	for said, want := range map[string]bool{
		"not compiled with CUDA enabled":                true,
		"Distributed package doesn't have NCCL":         true,
		"CUDA_HOME environment variable is not set":     false,
		"XGBoost version not compiled with GPU support": false,
	} {
		finding := report.Finding{ID: report.TorchCUDAOnMac, Evidence: `the log says "` + said + `"`}
		if redirectMayHelp(finding) != want {
			t.Errorf("%s: want %t", said, want)
		}
	}
}
