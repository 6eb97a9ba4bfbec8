//go:build long

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"metalready/probes/model/report"
)

func program(t testing.TB, name string) string {
	path, err := filepath.Abs("testdata/run/" + name)
	must(t, err)
	return path
}

// watch runs a program of testdata/run, with the flags before it, and demands an exit status.
func (i installed) watch(t testing.TB, status int, words string) (result report.Report, output string) {
	t.Helper()
	args := []string{"run", "--env", i.prefix, "--report", i.home + "/run.json"}
	for word := range strings.FieldsSeq(words) {
		if strings.HasSuffix(word, ".py") {
			word = program(t, word)
		}
		args = append(args, word)
	}
	cmd := i.metalready(args...)
	printed, _ := cmd.CombinedOutput()
	text, _ := os.ReadFile(i.home + "/run.json")
	if err := json.Unmarshal(text, &result); err != nil || result.Run == nil || cmd.ProcessState.ExitCode() != status || result.Run.ExitStatus != status {
		t.Fatalf("%s: %s, want %d (%v)\n%s\n%s", words, cmd.ProcessState, status, err, text, printed)
	}
	return result, string(printed)
}

// requireRunsAreReported needs the stand-in GPU.
func (i installed) requireRunsAreReported(t *testing.T) {
	attention, _ := i.watch(t, 0, "tf_attention.py")
	want := report.Detour{Name: "Einsum", Reason: "the plug-in has no kernel for it", Place: report.Place{Layer: "attention", File: program(t, "tf_attention.py"), Line: 7}}
	if !strings.HasPrefix(attention.Summary, "Trained on the GPU, but Einsum ran on the CPU") || !slices.Equal(attention.Run.OnCPU, []report.Detour{want}) {
		t.Errorf("%s %+v", attention.Summary, attention.Run)
	}
	if plain, _ := i.watch(t, 0, "tf_plain.py cnn pipeline"); plain.Summary != "Trained on the GPU." || plain.Verdict != report.Pass || plain.Run.Guarded {
		t.Errorf("%s %+v", plain.Summary, plain.Run)
	}
	if xla, _ := i.watch(t, 1, "tf_xla.py"); xla.Findings[0].ID != "xla-not-supported" || !strings.Contains(xla.Findings[0].Evidence, "line 6") {
		t.Errorf("%+v", xla.Findings)
	}
	theirs := i.with("METALREADY_HOME="+i.home+"/no-records").installed(i.setup, "3.12")
	if idle, _ := theirs.watch(t, 0, "tf_on_cpu.py device"); idle.Summary != "Trained on the CPU, although a GPU was there." || !idle.Run.Guarded {
		t.Errorf("%s %+v", idle.Summary, idle.Run)
	}
}

func (i installed) requireCUDACodeTrains(t *testing.T, scripts ...string) {
	for _, script := range scripts {
		i.watch(t, 1, script)
		result, output := i.watch(t, 0, "--cuda-as-mps "+script)
		if !strings.Contains(output, "the loss fell") || !result.Run.Trained || len(result.Run.Redirected) == 0 {
			t.Errorf("%s: %+v\n%s", script, result.Run, output)
		}
	}
}

func (i installed) requirePyTorchIsWatched(t *testing.T) {
	i.requireCUDACodeTrains(t, "cuda_loop.py")
	if refused, _ := i.watch(t, 1, "--cuda-as-mps cuda_nccl.py"); !slices.Contains(findingIDs(refused.Findings), report.NeedsCUDA) {
		t.Errorf("%+v", refused.Findings)
	}
	if _, output := i.watch(t, 0, "--cuda-as-mps cuda_styles.py"); !strings.Contains(output, "13 of 13") {
		t.Error(output)
	}
	i.watch(t, 0, "--cuda-as-mps cuda_checkpoints.py")
	i.watch(t, 0, torchrun(t, "1", "cuda_distributed.py"))
}

func TestTrainersForCUDATrainSlowly(t *testing.T) {
	skipUnlessSlow(t)
	i := framework(t, "pytorch")
	i.run(t, 0, "add", "--yes", "--no-check", "--env", i.prefix, "transformers", "accelerate", "lightning")
	i.requireCUDACodeTrains(t, "cuda_trainer.py", "cuda_lightning.py", "cuda_lightning.py gpu")
}

// Both sides train for about a minute at once, each on a core of its own, and then change cores.
// The machine's speed drifts by more than the watch costs, and that way it drifts for both.
func BenchmarkWatching(b *testing.B) {
	for name, script := range map[string]string{"tensorflow": "tf_benchmark.py", "pytorch": "torch_train.py", "mlx": "mlx_train.py"} {
		b.Run(name, func(b *testing.B) {
			u := newUser(b)
			compareWatched(b, u.installed(u.run(b, 0, "setup", "--yes", "--no-check", "--stack", name), "3.12"), name, script, 4000)
		})
	}
}

func compareWatched(b *testing.B, i installed, name, script string, trial int) {
	s := sides{}
	self, _ := os.Executable()
	train := func(core, steps int, with ...string) float64 {
		began := time.Now()
		i.with(asProgram+"=1").exec(b, "taskset", slices.Concat([]string{"-c", strconv.Itoa(core)}, with, []string{program(b, script), strconv.Itoa(steps)})...)
		return time.Since(began).Seconds()
	}
	train(0, 1, i.python) // leaves bytecode
	start := train(0, 1, i.python)
	steps := int(float64(trial) * 60 / (train(0, trial, i.python) - start))
	var took [2]float64
	for core := range 2 {
		var both sync.WaitGroup
		both.Go(func() { took[0] += train(core, steps, i.python) / 2 })
		both.Go(func() { took[1] += train(1-core, steps, self, "run", "--env", i.prefix) / 2 })
		both.Wait()
	}
	s[name], s[name+"-watched"] = took[:1], took[1:]
	s.report(b, name+"-watched", name)
}

// The program's last act is to print the peak memory of its parent, which is the app.
func BenchmarkWatchingOutput(b *testing.B) {
	u, s := newUser(b), sides{}
	u.exec(b, "python3", "-m", "venv", "--without-pip", "theirs")
	u.write(b, "loud.py", `import os, sys
for _ in range(int(sys.argv[1]) * 1000): sys.stderr.write("x" * 999 + "\n")
print(open(f"/proc/{os.getppid()}/status").read().split("VmHWM:")[1].split()[0])`)
	self, _ := os.Executable()
	for _, megabytes := range []string{"100", "1000"} {
		printed, err := u.command("/bin/sh", "-c", fmt.Sprintf("%s=1 %q run --env theirs loud.py %s 2>/dev/null", asProgram, self, megabytes)).Output()
		kilobytes, parseErr := strconv.ParseFloat(strings.TrimSpace(string(printed)), 64)
		must(b, err, parseErr)
		s[megabytes+"MB-of-output"] = []float64{kilobytes / 1024}
	}
	s.report(b, "1000MB-of-output", "100MB-of-output")
}
