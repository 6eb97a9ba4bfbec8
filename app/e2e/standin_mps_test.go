//go:build long

package e2e

import (
	"strings"
	"testing"

	"metalready/app/e2e/rehearsal"
	"metalready/installer/tree"
	"metalready/probes/model/report"
)

// switchFaults installs the stand-in for PyTorch's mps device, with those faults.
func (i installed) switchFaults(t testing.TB, faults ...string) {
	t.Helper()
	i.exec(t, i.python, append([]string{rehearsal.StandIn("mps/install.py"), i.prefix, "--faults"}, faults...)...)
}

func (i installed) checkOnMPS(t *testing.T, flags ...string) *report.Report {
	t.Helper()
	return i.run(t, 0, append([]string{"check", "--device", "gpu", "--env", i.prefix}, flags...)...)
}

// onStandInMPS makes an environment with that release of PyTorch, and a sound stand-in.
func onStandInMPS(t testing.TB, release string, packages ...string) installed {
	u := newUser(t)
	t.Cleanup(func() { _ = tree.Remove(u.home) })
	i := u.installed(&report.Report{Env: &report.Env{Path: u.home + "/torch"}}, "3.12")
	// The stand-in needs a CPU build of PyTorch, which the Linux stack's is not.
	create := []string{
		"create", "--yes", "--quiet", "--prefix", i.prefix, "--channel", "conda-forge",
		"python=3.12", "pytorch-cpu=" + release, "libblas=*=*openblas", "numpy", "safetensors",
	}
	u.exec(t, u.home+"/bin/micromamba", append(create, packages...)...)
	i.switchFaults(t)
	return i
}

func TestPyTorchOnTheStandInMPS(t *testing.T) {
	i := onStandInMPS(t, "2.13.0")

	t.Run("the stand-in passes its own tests", func(t *testing.T) {
		i.exec(t, i.python, rehearsal.StandIn("mps/selftest.py"))
	})

	t.Run("code for CUDA", i.requireCUDACodeRunsOnMPS)
	t.Run("known faults", i.testKnownFaults)
	t.Run("verifying a run", i.testVerifying)
	t.Run("why a run is slow", i.testPace)

	t.Run("a sound device passes", func(t *testing.T) {
		result := i.checkOnMPS(t, "--all")
		requireFindings(t, result, report.Pass, "mps-float64", "mps-op-not-implemented")
		for _, check := range result.Checks {
			limit := check.ID == "float64" || check.ID == "cpu-fallback"
			workedRound := check.Status == report.Limited && check.Workaround != nil
			passed := check.Status == report.Passed && check.Device == report.GPU
			if limit && !workedRound || !limit && !passed {
				t.Errorf("got %+v", check)
			}
		}
	})

	t.Run("repeated-draws is caught by the quick check", func(t *testing.T) {
		i.inject(t, "torch_small_model")
		i.switchFaults(t, "repeated-draws")
		requireFindings(t, i.checkOnMPS(t), report.Warn, "silent-random-repeats")
	})

	for _, fault := range []string{"strided-addc", "strided-draws"} {
		t.Run(fault+" is caught by the matrix", func(t *testing.T) {
			i.inject(t, "torch_small_model")
			i.switchFaults(t, fault)
			result := i.checkOnMPS(t, "--all")
			requireFindings(t, result, report.Warn, "mps-silent-noncontiguous", "mps-silent-noncontiguous", "mps-float64", "mps-op-not-implemented")
			if cure := checkNamed(t, result, "non-contiguous").Workaround; cure == nil || !strings.Contains(cure.Code, "contiguous()") {
				t.Errorf("the workaround is %+v", cure)
			}
		})
	}
}
