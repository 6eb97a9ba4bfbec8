package explain

import (
	"strings"
	"testing"
)

const underTorchrun = `[rank0]: Traceback (most recent call last):
[rank0]:   File "/Users/ann/train.py", line 12, in <module>
[rank0]:     weights.view(torch.int64)
[rank0]:   File "/tmp/metalready-run-1/metalready_watch/cuda_bytes.py", line 50, in view_narrow
[rank0]: RuntimeError: Reading it needs an NVIDIA GPU, so --cuda-as-mps cannot run it. Keep that tensor on the CPU.
E0102 10:00:00 1 api.py:869] failed (exitcode: 1) local_rank: 0 (pid: 2) of binary: /env/bin/python
Traceback (most recent call last):
  File "/env/lib/python3.12/site-packages/torch/distributed/launcher/api.py", line 269, in launch_agent
    raise ChildFailedError(
torch.distributed.elastic.multiprocessing.errors.ChildFailedError:
train.py FAILED
`

func answerTo(t *testing.T, log string, known Context) Answer {
	t.Helper()
	answer, err := Read(t.Context(), strings.NewReader(log), known)
	if err != nil {
		t.Fatal(err)
	}
	return answer
}

func TestAWorkersErrorLeadsAndNotTorchruns(t *testing.T) {
	answer := answerTo(t, underTorchrun, Context{})
	if e := answer.Exception; e.Type != "RuntimeError" || e.File != "/Users/ann/train.py" || e.Line != 12 {
		t.Errorf("got %+v", e)
	}
	if got := answer.Findings; len(got) != 1 || got[0].ID != "needs-cuda" || got[0].Fix != "Keep that tensor on the CPU." {
		t.Errorf("got %+v", got)
	}
}

func TestAnErrorIsNeverPlacedInTheWatch(t *testing.T) {
	const log = `Traceback (most recent call last):
  File "/env/lib/python3.12/site-packages/lightning/cli.py", line 3, in main
  File "/tmp/metalready-run-1234/metalready_watch/cuda_moves.py", line 47, in move
ValueError: no
`
	if e := answerTo(t, log, Context{}).Exception; e.Line != 3 || e.Package != "lightning" {
		t.Errorf("got %+v", e)
	}
}

func TestAdviceIsNotWhatWasDoneOrCannotWork(t *testing.T) {
	const setIt = "PYTORCH_ENABLE_MPS_FALLBACK=1"
	const missing = "NotImplementedError: Could not run 'aten::odd' with arguments from the 'MPS' backend."
	const distributed = "NotImplementedError: The operator 'c10d::allgather_' is not currently implemented for the MPS device."
	redirected := Context{Redirected: true, FallsBack: true}
	for _, c := range []struct {
		log        string
		known      Context
		want, shun string
	}{
		{missing, Context{}, setIt, "--cuda-as-mps"},
		{missing, redirected, "to the CPU", setIt},
		{distributed, Context{}, "--cuda-as-mps", setIt},
		{distributed, redirected, "to the CPU", "--cuda-as-mps"},
		{"OSError: CUDA_HOME environment variable is not set.", redirected, "extension", `"mps"`},
		{"AssertionError: Torch not compiled with CUDA enabled", redirected, "at that line", "map_location"},
	} {
		fix := answerTo(t, c.log, c.known).Findings[0].Fix
		if !strings.Contains(fix, c.want) || strings.Contains(fix, c.shun) {
			t.Errorf("%s %+v: %s", c.log, c.known, fix)
		}
	}
}
