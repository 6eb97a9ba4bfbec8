//go:build long

package e2e

import (
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/shirou/gopsutil/v3/mem"

	"metalready/probes/base/lists"
	"metalready/probes/model/report"
)

// plantedFaults gives the operation under which each fault of the stand-in is to be found.
var plantedFaults = map[string]string{
	"strided-addc": "addcmul_", "strided-draws": "normal_", "repeated-draws": "dropout", "freed-source": "non_blocking",
	"long-products": "linear", "long-batched-products": "bmm", "expanded-operand": "matmul",
	"strided-attention": "scaled_dot_product_attention", "lstm-dropout-in-eval": "lstm", "lstm-dropout-gradient": "lstm",
	"strided-activations": "silu", "spilling-assignment": "copy_", "sliced-conv-weight": "conv2d", "stale-clamp": "clamp",
	"channels-last-gradient": "batch_norm", "gelu-gradient": "gelu_backward", "linear-gradient": "linear",
	"late-softmax": "cross_entropy_loss", "late-nan": "tanh",
}

// markedLine finds the line of a test program whose comment has a label and a word.
func markedLine(t *testing.T, name, label, word string) int {
	text, err := os.ReadFile(program(t, name))
	must(t, err)
	mark := regexp.MustCompile("# " + label + ":.* " + word + "( |$)")
	return 1 + slices.IndexFunc(strings.Split(string(text), "\n"), mark.MatchString)
}

var lossLine = regexp.MustCompile(`(?m)^([a-z-]+): loss (\S+)`)

func lossesIn(output string) map[string]string {
	losses := map[string]string{}
	for _, match := range lossLine.FindAllStringSubmatch(output, -1) {
		losses[match[1]] = match[2]
	}
	return losses
}

// withFaults has a folder of its own, so that what --on-cpu remembers stays with one test.
func (i installed) withFaults(t *testing.T, faults string) installed {
	i.user = i.with("STANDIN_MPS_FAULTS="+faults, "METALREADY_HOME="+t.TempDir())
	return i
}

// testVerifying needs PyTorch with the stand-in for MPS.
func (i installed) testVerifying(t *testing.T) {
	var models []string
	for fault := range plantedFaults {
		models = append(models, fault)
	}
	slices.Sort(models)
	onCPU := lossesIn(i.withFaults(t, "").exec(t, "/usr/bin/env",
		append([]string{"STANDIN_MPS=0", i.python, program(t, "verify_models.py")}, models...)...))

	for _, fault := range models {
		t.Run(fault+" is found and cured", func(t *testing.T) {
			faulty := i.withFaults(t, fault)
			result, output := faulty.watch(t, 0, "verify_models.py "+fault)
			line := markedLine(t, "verify_models.py", "fault", fault)
			if len(result.Run.Wrong) == 0 || result.Verdict != report.Fail || result.Findings[0].ID != report.SilentWrongResult {
				t.Fatalf("%s %+v", result.Summary, result.Run)
			}
			if wrong := result.Run.Wrong[0]; wrong.Name != plantedFaults[fault] || wrong.Line != line || !exists(wrong.Script) {
				t.Errorf("got %+v, want line %d", wrong, line)
			}
			if !strings.Contains(output, "The GPU disagrees with the CPU on "+plantedFaults[fault]) {
				t.Errorf("it was not told as it ran:\n%s", output)
			}
			if !strings.Contains(strings.Join(result.Notes, " "), "shows the fault alone") {
				t.Errorf("%v", result.Notes)
			}

			cure := lists.Find(result.Next, func(a report.Action) bool { return a.ID == report.ActionOnCPU })
			cured, output := faulty.watch(t, 0, "--on-cpu "+strings.Join(cure.Operations, ",")+" verify_models.py "+fault)
			if cured.Verdict != report.Pass || !slices.Contains(cured.Run.Operations, cure.Operations[0]) && fault != "freed-source" {
				t.Errorf("%s %+v", cured.Summary, cured.Run)
			}
			if got := lossesIn(output)[fault]; got == "" || got != onCPU[fault] {
				t.Errorf("the cure's loss is %s, and the CPU's %s", got, onCPU[fault])
			}
		})
	}

	t.Run("faults of large calls and of copies back are found and cured", func(t *testing.T) {
		faulty := i.withFaults(t, "large-reductions view-download")
		result, _ := faulty.watch(t, 0, "verify_large.py")
		for _, mark := range []string{"layer_norm", "softmax", "mean", "copy_ strided", "copy_ offset"} {
			name, line := strings.Fields(mark)[0], markedLine(t, "verify_large.py", "fault", mark)
			if !slices.ContainsFunc(result.Run.Wrong, func(w report.Wrong) bool { return w.Name == name && w.Line == line }) {
				t.Errorf("no %s at line %d in %+v", name, line, result.Run.Wrong)
			}
		}
		if len(result.Run.Wrong) != 5 || !strings.Contains(strings.Join(result.Notes, " "), "show_layer_norm.py shows the fault alone") {
			t.Errorf("%+v %v", result.Run.Wrong, result.Notes)
		}
		cured, output := faulty.watch(t, 0, "--on-cpu layer_norm,softmax,mean,copy_ verify_large.py")
		if cured.Verdict != report.Pass || !strings.Contains(output, "the same as on the CPU: True") {
			t.Errorf("%s\n%s", cured.Summary, output)
		}
	})

	t.Run("verifying and searching a large weight take no memory of its size", func(t *testing.T) {
		const weightBytes = 400 << 20
		result, output := i.withFaults(t, "").watch(t, 0, "--trace-nan verify_memory.py "+strconv.Itoa(weightBytes))
		grown := regexp.MustCompile(`grew by (\d+)`).FindStringSubmatch(output)
		if grown == nil || result.Run.Verified == 0 {
			t.Fatalf("%+v\n%s", result.Run, output)
		}
		// The weight and its gradient take twice its size.
		if bytes, _ := strconv.Atoi(grown[1]); bytes > weightBytes*11/4 {
			t.Errorf("the peak grew by %d bytes", bytes)
		}
	})

	t.Run("the cure is remembered until it is taken back", func(t *testing.T) {
		faulty := i.withFaults(t, "gelu-gradient")
		if first, _ := faulty.watch(t, 0, "--on-cpu aten::gelu_backward,nonsense verify_models.py"); first.Findings[0].ID != report.NoSuchOperation {
			t.Errorf("%+v", first.Findings)
		}
		if next, _ := faulty.watch(t, 0, "verify_models.py plain"); next.Verdict != report.Pass || !slices.Equal(next.Run.MovedToCPU, []string{"gelu_backward"}) {
			t.Errorf("%s %+v", next.Summary, next.Run)
		}
		if back, _ := faulty.watch(t, 0, "--on-cpu none verify_models.py plain"); back.Verdict != report.Fail {
			t.Errorf("%s %+v", back.Summary, back.Run)
		}
	})

	t.Run("a sound device raises no alarm, and nothing changes", func(t *testing.T) {
		sound := i.withFaults(t, "own-linear")
		for _, words := range []string{"verify_models.py " + strings.Join(models, " "), "verify_habits.py"} {
			verified, output := sound.watch(t, 0, words)
			plain, plainOutput := sound.watch(t, 0, "--no-verify "+words)
			if verified.Run.Wrong != nil || verified.Run.Verified < 100 || len(verified.Notes) > 0 {
				t.Errorf("%+v %v", verified.Run, verified.Notes)
			}
			if output != plainOutput {
				t.Errorf("verified:\n%s\nnot verified:\n%s", output, plainOutput)
			}
			if plain.Run.Verified != 0 || len(plain.Run.NotVerified) != 1 {
				t.Errorf("%+v", plain.Run)
			}
		}
	})

	t.Run("a NaN is traced to its line", func(t *testing.T) {
		sound := i.withFaults(t, "")
		for words, way := range map[string]string{
			"verify_nan.py log 97": "log", "verify_nan.py data 97": "data",
			"verify_nan.py gradient 1": "gradient", "--trace-nan verify_nan.py gradient 97": "gradient",
		} {
			result, _ := sound.watch(t, 0, words)
			nan := result.Run.NaN
			if nan == nil || nan.Line != markedLine(t, "verify_nan.py", "nan", way) || result.Run.Wrong != nil {
				t.Fatalf("%s: %+v", words, result.Findings)
			}
			if way != "data" && (nan.CPUAgrees == nil || !*nan.CPUAgrees) {
				t.Errorf("%s: %+v", words, result.Findings)
			}
		}
	})

	t.Run("quick steps are all counted, and a late NaN is placed among them", func(t *testing.T) {
		result, _ := i.withFaults(t, "").watch(t, 0, "verify_nan.py data 20000 25000")
		if nan := result.Run.NaN; nan == nil || nan.EarliestStep > 20000 || nan.Step < 20000 || result.Run.Steps.Count != 24999 {
			t.Errorf("got %+v in %+v", nan, result.Run.Steps)
		}
	})
}

// BenchmarkVerifying compares a minute's training under run with plain Python's, and the memory
// that a model of half the machine takes with and without verifying.
func BenchmarkVerifying(b *testing.B) {
	i := onStandInMPS(b, "2.13.0")
	// A GPU's allocator keeps what is freed. The stand-in's is malloc, whose page faults vary by more than verifying costs.
	keeping := i
	keeping.user = i.with("MALLOC_MMAP_MAX_=0", "MALLOC_TRIM_THRESHOLD_=4000000000")
	b.Run("quick steps", func(b *testing.B) { compareWatched(b, keeping, "pytorch", "torch_train.py", 4000) })
	b.Run("large steps", func(b *testing.B) { compareWatched(b, keeping, "pytorch", "torch_large.py", 8) })
	b.Run("memory", func(b *testing.B) {
		memory, err := mem.VirtualMemory()
		must(b, err)
		words := "torch_large.py 3 " + strconv.FormatUint(memory.Total/2, 10)
		verified, _ := i.watch(b, 0, words)
		plain, _ := i.watch(b, 0, "--no-verify "+words)
		s := sides{"verified": {float64(verified.Run.PeakBytes) / 1e9}, "plain": {float64(plain.Run.PeakBytes) / 1e9}}
		s.report(b, "verified", "plain")
	})
}
