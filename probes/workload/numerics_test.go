package workload

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"metalready/probes/model/report"
)

// compared judges a comparison in which every operation has float32's error, but for those given.
func compared(t *testing.T, framework string, errors map[string]float64, more ...string) Result {
	t.Helper()
	operations, err := loadOperations()
	if err != nil {
		t.Fatal(err)
	}
	lines := []string{`{"event":"device","device":"GPU"}`}
	for _, op := range operations {
		lines = append(lines, fmt.Sprintf(`{"event":"measure","operation":%q,"error":%g,"tolerance":0.01,"float32":0.0002}`, op.ID, cmp.Or(errors[op.ID], 1e-6)))
	}
	return onGPU(t, framework).judgeNumerics(outcomeOf(append(append(lines, more...), `{"event":"done"}`)...), operations)
}

func TestOnlyWhatRuinsOrdinaryTrainingFails(t *testing.T) {
	for want, operations := range map[report.Verdict][]string{
		report.Fail: {"dense-relu", "matmul", "convolution", "batch-norm", "softmax-loss", "adam"},
		report.Warn: {"lstm", "sort", "random"},
	} {
		for _, op := range operations {
			raised := fmt.Sprintf(`{"event":"raised","operation":%q,"text":"RuntimeError: x"}`, op)
			for _, result := range []Result{compared(t, "pytorch", map[string]float64{op: 0.1}), compared(t, "pytorch", nil, raised)} {
				got := report.Judge([]report.Check{result.Check}, result.Findings)
				if fix := result.Findings[0].Fix; got != want || !strings.Contains(fix, "CPU") || strings.Contains(strings.ToLower(fix), "tensorflow") {
					t.Errorf("%s: got %s, want %s, with the fix %q", op, got, want, fix)
				}
			}
		}
	}
}

func TestReducedPrecisionPassesAndIsNamed(t *testing.T) {
	result := compared(t, "mlx", map[string]float64{"matmul": 7.7e-4, "lstm": 3e-3})
	if check := result.Check; check.Status != report.Passed || !strings.Contains(check.Detail, "3.0e-03, which is no fault: matmul, lstm.") || !strings.Contains(check.Detail, "TF32") {
		t.Errorf("got %+v", check)
	}
	if detail := compared(t, "mlx", nil).Check.Detail; strings.Contains(detail, "precision") {
		t.Errorf("full precision gave %q", detail)
	}
}

func TestTheGuardIsNeededOnlyForWhatItCures(t *testing.T) {
	wrong := func(operations ...string) Result {
		errors := map[string]float64{}
		for _, op := range operations {
			errors[op] = 1
		}
		return compared(t, "tensorflow", errors)
	}
	raises := compared(t, "tensorflow", nil, `{"event":"raised","operation":"dense-relu","text":"KeyError: x"}`)
	for _, c := range []struct {
		without, with Result
		want          string
	}{
		{wrong(), wrong(), "does not seem to need"},
		{wrong("sort"), wrong("sort"), "was not right with it either: Sorting"},
		{wrong("dense-relu"), raises, "was not right with it either"},
		{wrong("dense-relu", "sort"), wrong("sort"), "needs the guard. Without it: Dense + ReLU gives wrong numbers on the GPU$"},
	} {
		if got := judgeUnguarded(c.without, c.with); !strings.Contains(got.Check.Detail+"$", c.want) || got.Check.Failed() || got.Findings != nil {
			t.Errorf("got %+v, want %q", got, c.want)
		}
	}
}

func TestNumericsCannotPassUnmeasured(t *testing.T) {
	operations, err := loadOperations()
	result := onGPU(t, "tensorflow").judgeNumerics(outcomeOf(`{"event":"device","device":"GPU"}`, `{"event":"done"}`), operations)
	if err != nil || len(result.Findings) != 9 || !result.Check.Failed() {
		t.Errorf("got %+v, %v", result, err)
	}
}
