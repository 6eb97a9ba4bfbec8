//go:build long

package e2e

import (
	"fmt"
	"net"
	"slices"
	"strings"
	"testing"

	"metalready/probes/model/report"
)

// torchrun gives the words that start a program of testdata/run in that many processes.
func torchrun(t *testing.T, processes, script string) string {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer free.Close()
	const words = "--cuda-as-mps -m torch.distributed.run --master-addr=127.0.0.1 --master-port=%d --nproc_per_node=%s %s"
	return fmt.Sprintf(words, free.Addr().(*net.TCPAddr).Port, processes, script)
}

// requireCUDACodeRunsOnMPS needs the stand-in.
func (i installed) requireCUDACodeRunsOnMPS(t *testing.T) {
	for _, one := range []struct{ name, words, lastWords string }{
		{"checkpoints", "--cuda-as-mps cuda_checkpoints.py", "all load rightly on mps"},
		{"styles", "--cuda-as-mps cuda_styles.py", "13 of 13"},
		{"idioms", "--cuda-as-mps cuda_idioms.py", "all idioms hold"},
		{"torchrun", torchrun(t, "gpu", "cuda_distributed.py"), "one process trained alike"},
	} {
		t.Run(one.name, func(t *testing.T) {
			result, output := i.watch(t, 0, one.words)
			if !strings.Contains(output, one.lastWords) || result.Run.Device != report.GPU {
				t.Errorf("%s\n%s", result.Summary, output)
			}
		})
	}

	t.Run("errors and warnings name the user's line", func(t *testing.T) {
		result, output := i.watch(t, 1, "--cuda-as-mps cuda_fails.py")
		if got := result.Exception; got.File != program(t, "cuda_fails.py") || got.Line != 7 || result.Findings[0].ID != "mps-out-of-memory" {
			t.Errorf("%+v %+v", got, result.Findings)
		}
		if strings.Contains(output, "metalready_watch") || !strings.Contains(output, "cuda_fails.py:5: UserWarning") {
			t.Error(output)
		}
	})

	t.Run("two processes are refused, with the line and the way round", func(t *testing.T) {
		result, _ := i.watch(t, 1, torchrun(t, "2", "cuda_distributed.py"))
		if !slices.Equal(findingIDs(result.Findings), []string{report.NeedsCUDA}) {
			t.Fatalf("%+v", result.Findings)
		}
		if result.Exception.File != program(t, "cuda_distributed.py") || !strings.Contains(result.Findings[0].Fix, "--nproc_per_node=1") {
			t.Errorf("%+v %+v", result.Exception, result.Findings)
		}
	})

	t.Run("a kernel that gives up is named, with its reason", func(t *testing.T) {
		result, _ := i.watch(t, 0, "torch_gives_up.py")
		var got []string
		for _, detour := range result.Run.OnCPU {
			got = append(got, detour.Name+strings.TrimPrefix(detour.Reason, "MPS has no kernel for it"))
		}
		if !slices.Equal(got, []string{"nonzero in macOS before 14.0", "upsampling in macOS before 13.0", "linalg.svd in that size"}) {
			t.Errorf("got %q", got)
		}
	})
}

func TestCUDACodeOnOlderPyTorchSlowly(t *testing.T) {
	skipUnlessSlow(t)
	t.Run("2.4.1", func(t *testing.T) { onStandInMPS(t, "2.4.1").requireCUDACodeRunsOnMPS(t) })
	t.Run("2.6.0", func(t *testing.T) {
		i := onStandInMPS(t, "2.6.0", "pip")
		i.requireCUDACodeRunsOnMPS(t)
		i.exec(t, i.python, "-m", "pip", "install", "--quiet", "torch==2.6.0", "transformers", "accelerate")
		i.requireCUDACodeTrains(t, "cuda_trainer.py")
	})
}
