package e2e

import (
	"flag"
	"slices"
	"strings"
	"testing"

	"metalready/probes/model/report"
)

var slow = flag.Bool("slow", false, "also run the tests that do not fit in CI's time")

func skipUnlessSlow(t *testing.T) {
	if !*slow {
		t.Skip("run `make test-slow`")
	}
}

func TestPyTorch(t *testing.T) { testFramework(t, "pytorch", "torch_matmul_is_off") }

func TestMLXSlowly(t *testing.T) {
	skipUnlessSlow(t)
	testFramework(t, "mlx", "mlx_matmul_is_off")
}

// framework sets a stack up beside the shared one, for the length of a test.
func framework(t *testing.T, name string) installed {
	u := sharedSetup(t).user
	i := u.installed(u.run(t, 0, "setup", "--yes", "--no-check", "--stack", name), "3.12")
	t.Cleanup(func() { u.run(t, 0, "remove", "--yes", name) })
	return i
}

func testFramework(t *testing.T, name, fault string) {
	i := framework(t, name)
	if got := statuses(i.run(t, 0, "check", "--all")); strings.Count(got, "=pass") != 11 {
		t.Errorf("got %s", got)
	}
	flipAByte(t, i.site+"/numpy/version.py")
	i.run(t, 1, "doctor", "--deep")
	i.offline().run(t, 0, "repair", "--yes", "--no-check")
	i.inject(t, fault+", one_step")
	if ids := findingIDs(i.run(t, 1, "check").Findings); !slices.Contains(ids, "silent-matmul") {
		t.Errorf("found %q", ids)
	}
	// There is no GPU here, so this fails as a broken one would.
	if result := i.run(t, 1, "check", "--device", "gpu"); !slices.Equal(nextIDs(result), []string{report.ActionCheckCPU, report.ActionBundle}) {
		t.Errorf("%s leads to %+v", result.Summary, result.Next)
	}
}

func TestMLXPassesWithTF32(t *testing.T) {
	i := framework(t, "mlx")
	i.inject(t, "mlx_small_model, mlx_uses_tf32")
	result := i.run(t, 0, "check", "--all")
	var worst float64
	for _, m := range checkNamed(t, result, "numerics").Measurements {
		worst = max(worst, *m.Error)
	}
	if detail := checkNamed(t, result, "numerics").Detail; result.Verdict != report.Pass || worst < 1e-3 ||
		!strings.Contains(detail, "TF32") || !strings.Contains(result.Summary, "reduced precision") {
		t.Errorf("%s: %s %s The largest error is %g", result.Verdict, result.Summary, detail, worst)
	}
}
