package pycode

import (
	"slices"
	"strings"

	"metalready/probes/machine"
	"metalready/probes/model/report"
	"metalready/probes/plaintext"
)

// Host is where code is going to run.
type Host struct {
	Machine machine.Machine
	OnGPU   []string // the frameworks that compute on a Mac's GPU there: tensorflow, pytorch or mlx
	Keras   int      // its major version, or 0
	CUDA    bool     // code for CUDA works: there is an NVIDIA GPU, or the code is redirected
}

// Pitfalls points at the lines that will not work on the host.
func (c Code) Pitfalls(host Host) (findings []report.Finding) {
	for _, finding := range slices.Concat(host.findings(), colabFindings) {
		finding.Kind, finding.Severity = report.Code, report.Warn
		for _, one := range c.pitfalls {
			if slices.Contains(finding.of, one.trap) && host.springs(one.trap) {
				finding.Details = append(finding.Details, one.evidence)
			}
		}
		if shown := finding.Details[:min(len(finding.Details), 3)]; len(shown) > 0 {
			if finding.Evidence = strings.Join(shown, "; "); len(finding.Details) > len(shown) {
				finding.Evidence += "; and " + report.Count(len(finding.Details)-len(shown), "more line")
			}
			findings = append(findings, finding.Finding)
		}
	}
	return findings
}

// trap is a kind of code that fails on some hosts.
type trap int

const (
	needsCUDA trap = iota
	cudaOrCPU
	needsXLA
	torchFloat64
	mlxFloat64
	tensorFlowFloat64
	keras2Habit
	legacyOptimizer
	unguardedWorkers
	notebookWorkers
	colabModule
	colabPath
	needsApt
	needsNvidiaSMI
	tfContrib
)

func (h Host) springs(t trap) bool {
	switch t {
	case colabModule, colabPath, needsApt, tfContrib:
		return true
	case needsCUDA, needsNvidiaSMI:
		return !h.CUDA
	case cudaOrCPU:
		return !h.CUDA && slices.Contains(h.OnGPU, "pytorch")
	case torchFloat64:
		return slices.Contains(h.OnGPU, "pytorch")
	case mlxFloat64:
		return slices.Contains(h.OnGPU, "mlx")
	case needsXLA, tensorFlowFloat64:
		return slices.Contains(h.OnGPU, "tensorflow")
	case keras2Habit, legacyOptimizer:
		return h.Keras >= 3
	default:
		return h.Machine.OS == machine.MacOS
	}
}

// ContribFinding words the use of tf.contrib, both before a run and after it.
var ContribFinding = report.Finding{
	ID: report.NeedsTFContrib, Title: "The code uses tf.contrib, which no TensorFlow for this machine has",
	Cause: "It was removed in TensorFlow 2, and compat.v1 does not bring it back.",
	Fix: "Rewrite those lines, and run it with --tf1. contrib.rnn is mostly tf.nn.rnn_cell and tf.nn; " +
		"contrib.layers and contrib.slim are in the package tf-slim.",
}

// wording is the finding for some traps.
type wording struct {
	of []trap
	report.Finding
}

func (h Host) findings() []wording {
	device := `"cpu"`
	if slices.Contains(h.OnGPU, "pytorch") {
		device = `"mps"`
	}
	return []wording{
		{[]trap{needsCUDA, cudaOrCPU}, report.Finding{
			ID: report.TorchCUDAOnMac, Title: "The code asks for an NVIDIA GPU",
			Cause: "There is no CUDA here. Such a line stops the program, or quietly leaves the work to the CPU.",
			Fix:   "Use the device " + device + ` where it says "cuda". Or leave the code as it is, and start it with ` + "`metalready run --cuda-as-mps`.",
		}},
		{[]trap{needsXLA}, report.Finding{
			ID: report.XLANotSupported, Title: "The code asks for XLA, which the Metal plug-in cannot run",
			Cause: "A tf.function stops there. Keras may only warn, and go on without it.",
			Fix:   "Set jit_compile=False.",
		}},
		{[]trap{torchFloat64, mlxFloat64, tensorFlowFloat64}, report.Finding{
			ID: report.MPSFloat64, Title: "The code uses float64, which a Mac's GPU lacks",
			Cause: "PyTorch and MLX stop when such a tensor reaches the GPU. TensorFlow computes it on the CPU.",
			Fix:   "Use float32, or keep those tensors on the CPU.",
		}},
		{[]trap{keras2Habit}, report.Finding{
			ID: report.Keras3VsKeras2, Title: "The code has lines that work only with Keras 2",
			Cause: "The environment has Keras 3, which dropped these names and arguments.",
			Fix:   "Rewrite those lines for Keras 3, or use the stack tensorflow-keras2.",
		}},
		{[]trap{legacyOptimizer}, report.Finding{
			ID: report.Keras3VsKeras2, Title: "The code uses a legacy optimizer, which Keras 3 lacks",
			Cause: "Those were the advice for a Mac in the time of Keras 2.",
			Fix:   "Drop `.legacy`: the ordinary optimizers work in Keras 3.",
		}},
		{[]trap{tfContrib}, ContribFinding},
		{[]trap{unguardedWorkers}, report.Finding{
			ID: report.MultiprocessingSpawn, Title: "The code starts workers, and has no main guard",
			Cause: "macOS starts each worker as a new Python that imports the script, and so runs all of it again.",
			Fix:   "Put the script's work under `if __name__ == \"__main__\":`, or set num_workers=0.",
		}},
		{[]trap{notebookWorkers}, report.Finding{
			ID: report.MultiprocessingSpawn, Title: "The code hands its workers something that only the notebook defines",
			Cause: "macOS starts each worker as a new Python, which cannot import a notebook. A DataLoader then fails, and a Pool waits for ever.",
			Fix:   "Set num_workers=0, or move that class or function to a .py file beside the notebook, and import it.",
		}},
	}
}

// pitfall is a line with a trap.
type pitfall struct {
	trap
	spot
	evidence string
}

// point notes a line, once for each trap.
func (s *Script) point(t trap, at spot, what string) {
	for i := len(s.pitfalls) - 1; i >= 0 && s.pitfalls[i].spot == at; i-- {
		if s.pitfalls[i].trap == t {
			return
		}
	}
	s.pitfalls = append(s.pitfalls, pitfall{t, at, s.evidence(at, plaintext.Excerpt(what))})
}

// pitfallsIn leaves out the lines that the rest of the code makes harmless.
func pitfallsIn(scripts []*Script) (pitfalls []pitfall) {
	var leavesCPU, ownKeras2, otherBackend bool
	for _, s := range scripts {
		leavesCPU, ownKeras2 = leavesCPU || s.leavesCPU, ownKeras2 || s.ownKeras2
		otherBackend = otherBackend || s.code.KerasBackend != "" && s.code.KerasBackend != "tensorflow"
	}
	pointAtWorkers(scripts)
	for _, s := range scripts {
		harmless := map[trap]bool{
			cudaOrCPU: s.knowsMPS, torchFloat64: !s.leavesCPU && (!leavesCPU || !s.feedsModel),
			needsXLA: otherBackend, tensorFlowFloat64: otherBackend, keras2Habit: ownKeras2, legacyOptimizer: ownKeras2,
		}
		pitfalls = append(pitfalls, slices.DeleteFunc(s.pitfalls, func(p pitfall) bool { return harmless[p.trap] })...)
	}
	return pitfalls
}
