//go:build long

package e2e

import (
	"archive/zip"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"metalready/installer/lockgen"
	"metalready/installer/stack"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/report"
)

// atenFunction is an entry of the native_functions.yaml that every PyTorch wheel ships.
type atenFunction struct {
	Func     string
	Dispatch map[string]string
	Delegate string `yaml:"structured_delegate"`
}

type atenTable map[string]atenFunction

func readATenTable(t *testing.T, wheel string) atenTable {
	archive, err := zip.OpenReader(wheel)
	must(t, err)
	defer archive.Close()
	data, err := fs.ReadFile(archive, "torchgen/packaged/ATen/native/native_functions.yaml")
	var functions []atenFunction
	must(t, err, yaml.Unmarshal(data, &functions))
	table := atenTable{}
	for _, function := range functions {
		name, _, _ := strings.Cut(function.Func, "(")
		table[name] = function
	}
	return table
}

// runsOnMPS also accepts a composite, which is made of other operations on any device.
func (table atenTable) runsOnMPS(name string) bool {
	function, known := table[name]
	for keys := range function.Dispatch {
		for key := range strings.SplitSeq(keys, ", ") {
			if key == "MPS" || strings.HasPrefix(key, "Composite") && !strings.HasSuffix(key, "NestedTensor") {
				return true
			}
		}
	}
	if function.Delegate != "" {
		return table.runsOnMPS(function.Delegate)
	}
	return known && len(function.Dispatch) == 0
}

// onMPS has the operations for which PyTorch picks others by device.
var onMPS = map[string][]string{
	"convolution":               {"_mps_convolution"},
	"convolution_backward":      {"mps_convolution_backward"},
	"mkldnn_rnn_layer":          {"_lstm_mps"},
	"mkldnn_rnn_layer_backward": {"lstm_mps_backward"},
	// Without a fused kernel, attention is made of these.
	"_scaled_dot_product_flash_attention_for_cpu":          {"bmm", "_softmax"},
	"_scaled_dot_product_flash_attention_for_cpu_backward": {"bmm", "_softmax_backward_data"},
}

// The workloads run on the real Linux PyTorch, which lists what they use.
func TestEveryMacsPyTorchHasTheKernelsThatTheWorkloadsUseSlowly(t *testing.T) {
	skipUnlessSlow(t)
	i := framework(t, "pytorch")
	i.inject(t, "torch_operations_are_listed")
	i.run(t, 0, "check", "--all")
	listed, err := os.ReadFile(i.home + "/operations.txt")
	must(t, err)
	var used []string
	for _, line := range strings.Fields(string(listed)) {
		if name, isATen := strings.CutPrefix(strings.TrimSuffix(line, ".default"), "aten."); onMPS[name] != nil {
			used = append(used, onMPS[name]...)
		} else if isATen {
			used = append(used, name)
		}
	}
	slices.Sort(used)
	if used = slices.Compact(used); !slices.Contains(used, "mps_convolution_backward") || !slices.Contains(used, "linalg_eig") {
		t.Fatalf("the list is incomplete: %q", used)
	}

	tools, err := lockgen.FindTools(t.Context())
	catalogue, loadErr := stack.Load()
	must(t, err, loadErr)
	for _, choice := range catalogue.Choices() {
		if choice.Framework != "pytorch" || choice.Device != report.GPU {
			continue
		}
		lock, err := choice.LoadLock()
		must(t, err)
		wheel := lock.Wheels[slices.IndexFunc(lock.Wheels, func(f lockfile.File) bool { return f.Name == "torch" })]
		must(t, tools.Store.Ensure(t.Context(), tools.Sources.Item(wheel), func(int64) {}))
		table := readATenTable(t, tools.Store.Path(wheel.SHA256))
		if table.runsOnMPS("multi_margin_loss") {
			t.Errorf("%s: an operation that MPS lacks passes for one that it has", wheel.File)
		}
		missing := slices.DeleteFunc(slices.Clone(used), table.runsOnMPS)
		t.Logf("%s: %d operations, and no kernel for %q", wheel.File, len(used), missing)
		// The row cpu-fallback is there to meet that gap.
		if missing = slices.DeleteFunc(missing, func(name string) bool { return name == "linalg_eig" }); len(missing) > 0 {
			t.Errorf("%s has no MPS kernel for %q", wheel.File, missing)
		}
	}
}
