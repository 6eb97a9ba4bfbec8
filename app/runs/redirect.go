package runs

import (
	"os"
	"regexp"
	"slices"

	"metalready/probes/model/report"
	"metalready/probes/watch"
)

// beyondRedirect matches the evidence of CUDA that something other than PyTorch's Python asked for.
var beyondRedirect = regexp.MustCompile(`CUDA_HOME|NVML|XGBoost|GPU Tree Learner|not compiled with CUDA support|` +
	`Unable to initialize backend|CUDA driver version|device driver|runtime specified`)

// offerRedirect proposes --cuda-as-mps where PyTorch code asked for CUDA, or settled for the CPU.
func (r running) offerRedirect(result *report.Report, a watch.Account) {
	at := slices.IndexFunc(result.Findings, redirectMayHelp)
	if at < 0 || r.options.CUDAAsMPS || a.Framework != "pytorch" {
		return
	}
	action := r.again(report.ActionCUDAAsMPS)
	result.Findings[at].Cures = slices.Insert(result.Findings[at].Cures, 0, action)
	result.Next = slices.Insert(result.Next, 0, action)
}

func redirectMayHelp(f report.Finding) bool {
	if f.ID == report.TorchCUDAOnMac {
		return !beyondRedirect.MatchString(f.Evidence)
	}
	return f.ID == report.GPUNotUsed && f.Kind == report.Code
}

// fallsBack reports whether the program was started with MPS's fall-back to the CPU turned on.
func (r running) fallsBack() bool {
	if value, isSet := os.LookupEnv("PYTORCH_ENABLE_MPS_FALLBACK"); isSet {
		return value != "0" && value != ""
	}
	return r.options.CUDAAsMPS
}

// withoutToldRefusals leaves out a refusal that the program died of. The cause has its advice
// already, and takes its line.
func withoutToldRefusals(findings, causes []report.Finding) (rest []report.Finding) {
	for _, finding := range findings {
		at := slices.IndexFunc(causes, func(cause report.Finding) bool { return cause.Title == finding.Title })
		if finding.ID == report.NeedsCUDA && at >= 0 {
			causes[at].Evidence = finding.Evidence
		} else {
			rest = append(rest, finding)
		}
	}
	return rest
}
