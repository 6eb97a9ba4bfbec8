//go:build long

package e2e

import (
	"flag"
	"os"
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

func TestPyTorch(t *testing.T) {
	i := framework(t, "pytorch")
	t.Run("the user's own programs", i.requirePyTorchIsWatched)
	testFramework(t, i, "torch_matmul_is_off")
}

func TestMLXSlowly(t *testing.T) {
	skipUnlessSlow(t)
	testFramework(t, framework(t, "mlx"), "mlx_matmul_is_off")
}

// framework sets a stack up beside the shared one, for the length of a test.
func framework(t *testing.T, name string) installed {
	u := sharedSetup(t).user
	i := u.installed(u.run(t, 0, "setup", "--yes", "--no-check", "--stack", name), "3.12")
	t.Cleanup(func() { u.run(t, 0, "remove", "--yes", name) })
	return i
}

func testFramework(t *testing.T, i installed, fault string) {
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
	i.requireTheCPUIsOffered(t)
}

// There is no GPU here, so asking for one fails as a broken one would.
func (i installed) requireTheCPUIsOffered(t *testing.T) {
	if result := i.run(t, 1, "check", "--device", "gpu"); !slices.Equal(nextIDs(result), []string{report.ActionCheckCPU, report.ActionBundle}) {
		t.Errorf("%s leads to %+v", result.Summary, result.Next)
	}
}

func TestMLXPassesWithTF32(t *testing.T) {
	i := framework(t, "mlx")
	i.requireTheCPUIsOffered(t)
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

// A small model saves the minutes that ResNet50 takes on MLX's CPU.
const (
	kerasSmallModel = `lambda: setattr((k := sys.modules["keras"]).applications, "ResNet50", lambda input_shape, classes, **_: k.Sequential(
		[k.Input(input_shape), k.layers.Rescaling(1 / 128, -1), k.layers.Flatten(), k.layers.Dense(classes, "softmax")]))`
	kerasMatmulIsOff = `lambda: matmul_is_off(sys.modules["keras"].ops)`
)

func TestKerasSlowly(t *testing.T) {
	skipUnlessSlow(t)
	for name, backend := range map[string]string{"keras-pytorch": "torch", "keras-mlx": "mlx"} {
		t.Run(name, func(t *testing.T) {
			i := framework(t, name)
			i.user = i.with("KERAS_HOME=" + i.home + "/" + name)
			i.write(t, name+"/keras.json", `{"backend": "jax"}`)
			must(t, os.Remove(i.site+"/metalready-defaults.pth"))
			i.run(t, 1, "doctor")
			i.offline().run(t, 0, "repair", "--yes", "--no-check")
			const ask = "import os; early = 'KERAS_BACKEND' in os.environ; import keras; print(early, keras.backend.backend())"
			if got := i.exec(t, i.python, "-I", "-c", ask); got != "False "+backend {
				t.Errorf("got %q", got)
			}
			const explicit = "import importlib.util, os; importlib.util.find_spec('keras'); print(os.environ['KERAS_BACKEND'])"
			if got := i.with("KERAS_BACKEND=numpy").exec(t, i.python, "-c", explicit); got != "numpy" {
				t.Errorf("the user's own choice became %q", got)
			}
			i.inject(t, kerasSmallModel)
			if got := statuses(i.run(t, 0, "check", "--all")); strings.Count(got, "=pass") != 9 {
				t.Errorf("got %s", got)
			}
			i.inject(t, kerasSmallModel+", "+kerasMatmulIsOff)
			if ids := findingIDs(i.run(t, 1, "check").Findings); !slices.Equal(ids, []string{"silent-matmul"}) {
				t.Errorf("found %q", ids)
			}
			i.inject(t, kerasSmallModel)
			if ids := findingIDs(i.run(t, 1, "check", "--device", "gpu").Findings); !slices.Contains(ids, report.GPUNotUsed) {
				t.Errorf("with no GPU, found %q", ids)
			}
		})
	}
}
