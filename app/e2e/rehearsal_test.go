//go:build long

package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"metalready/app/e2e/rehearsal"
	"metalready/installer/tree"
	"metalready/probes/base/progress"
	"metalready/probes/model/report"
	"metalready/probes/pyenv"
	"metalready/probes/workload"
)

// staged gives a user who finds a Mac stack rehearsed on the stand-in GPU.
func staged(t *testing.T, macStack string, plugins ...rehearsal.Plugin) user {
	t.Helper()
	u := newUser(t)
	t.Cleanup(func() { _ = tree.Remove(u.home) })
	stage := rehearsal.Stage{Dir: u.home + "/stage"}
	must(t, stage.Add(t.Context(), macStack, plugins...))
	return u.with(stage.Environ()...)
}

func nextIDs(result *report.Report) (ids []string) {
	for _, action := range result.Next {
		ids = append(ids, action.ID)
	}
	return ids
}

func requireFindings(t *testing.T, result *report.Report, verdict report.Verdict, ids ...string) {
	t.Helper()
	if result.Verdict != verdict || !slices.Equal(findingIDs(result.Findings), ids) {
		t.Fatalf("want %s with %q, got %s with %+v", verdict, ids, result.Verdict, result.Findings)
	}
}

// requireSeededRunsWork runs testdata/seeded.py twice. Its draws must differ within a run, and be the same in both.
func (i installed) requireSeededRunsWork(t *testing.T) {
	t.Helper()
	script, err := filepath.Abs("testdata/seeded.py")
	must(t, err)
	first, second := i.exec(t, i.python, script), i.exec(t, i.python, script)
	if first != second || strings.Contains(first, "REPEATS") || strings.Count(first, "differs") != 6 {
		t.Errorf("two seeded runs gave\n%s\nand\n%s", first, second)
	}
	if unguarded := i.with("METALREADY_GUARD=0").exec(t, i.python, script); !strings.Contains(unguarded, "REPEATS") {
		t.Errorf("the stand-in lacks the fault: %s", unguarded)
	}
}

const optimizerOptions = `
import importlib.util, sys
assert "tensorflow" not in sys.modules and importlib.util.find_spec("tensorflow")
import tensorflow as tf
options = tf.config.optimizer.get_experimental_options()
usual, own = (tf.compat.v1.Session(config=config)._config.graph_options.rewrite_options for config in (None, tf.compat.v1.ConfigProto()))
assert own == usual, "a session with a config of its own has lost the cure"
print("full" if options.get("disable_meta_optimizer") else "none" if options.get("use_plugin_optimizers", True) else "narrow")
`

func TestTheDefaultStackRehearsed(t *testing.T) {
	u := staged(t, "tensorflow-metal", rehearsal.Default, rehearsal.WithoutConvolution)
	i := u.installed(u.run(t, 0, "setup", "--yes"), "3.12")
	requireFindings(t, i.setup, report.Pass)
	for _, check := range i.setup.Checks {
		if check.Device != report.GPU || check.Status != report.Passed {
			t.Errorf("got %+v", check)
		}
	}
	if !strings.Contains(strings.Join(i.setup.Plan.Steps, " "), "guard") || i.setup.Env.GuardCure != "" {
		t.Errorf("the plan hides the guard, or the narrow cure did not do: %+v", i.setup.Env)
	}
	requireFindings(t, i.run(t, 0, "doctor", "--deep"), report.Pass)

	t.Run("the user's own programs are reported", i.requireRunsAreReported)

	t.Run("the guard holds in any Python, and is repaired", func(t *testing.T) {
		must(t, os.Remove(i.site+"/metalready-guard.pth"))
		i.inject(t, "small_model")
		requireFindings(t, i.offline().run(t, 0, "repair", "--yes"), report.Pass)
		if cure := i.exec(t, i.python, "-c", optimizerOptions); cure != "narrow" {
			t.Errorf("got %s", cure)
		}
		i.requireSeededRunsWork(t)
	})

	t.Run("float64 arithmetic that moves to the CPU is a limit", func(t *testing.T) {
		skipUnlessSlow(t)
		framework, err := workload.LoadFramework("tensorflow")
		must(t, err)
		row := framework.Capabilities[slices.IndexFunc(framework.Capabilities, func(c workload.Capability) bool { return c.ID == "float64" })]
		subject := workload.Subject{Prefix: i.prefix, Framework: framework, Device: report.GPU, Sink: progress.Discard}
		result, err := subject.Capability(t.Context(), row, pyenv.Read(i.prefix))
		if check := result.Check; err != nil || check.Status != report.Limited || check.Device != report.CPU || check.Workaround == nil || check.Workaround.Title != "Use float32" {
			t.Errorf("got %+v, %v", check, err)
		}
	})

	t.Run("without the guard it fails, and the CPU is a way out", func(t *testing.T) {
		i.inject(t, "small_model")
		if last := i.run(t, 0, "guard", "off", "--yes").Env.LastCheck; last.OutOfDate == "" {
			t.Errorf("the last result still stands: %+v", last)
		}
		defer i.run(t, 0, "guard", "on", "--yes")
		result := i.run(t, 1, "check")
		requireFindings(t, result, report.Fail, "silent-relu", "silent-random-repeats")
		if !strings.Contains(result.Findings[0].Fix, "guard on") || result.Findings[1].Severity != report.Warn ||
			!slices.Equal(nextIDs(result)[:2], []string{report.ActionGuardOn, report.ActionCheckCPU}) {
			t.Errorf("got %+v, then %+v", result.Findings, result.Next)
		}
		onCPU := i.run(t, 0, "check", "--device", "cpu")
		if checkNamed(t, onCPU, "resnet50").Device != report.CPU || onCPU.Env.LastCheck.Verdict != report.Fail {
			t.Errorf("got %s, and the environment stands at %+v", onCPU.Summary, onCPU.Env.LastCheck)
		}
	})

	t.Run("a quirk that spares ordinary training is a warning", func(t *testing.T) {
		skipUnlessSlow(t)
		i.inject(t, "small_model, nan_in_sort, lstm_raises")
		result := i.run(t, 0, "check")
		requireFindings(t, result, report.Warn, "python-error", "silent-sort")
		if sort := result.Findings[1]; !strings.Contains(sort.Cause, "affects") || !strings.Contains(sort.Fix, "CPU:0") || result.Env.GuardCure != "" {
			t.Errorf("got %+v with the cure %q", sort, result.Env.GuardCure)
		}
	})

	t.Run("Repair replaces the first guard with the present one", func(t *testing.T) {
		skipUnlessSlow(t)
		i.inject(t, "small_model")
		manifests, _ := filepath.Glob(i.home + "/.metalready/manifests/*.json")
		i.exec(t, "sed", append([]string{"-i", `s/"guard_edition":3,//`}, manifests...)...)
		if result := i.run(t, 0, "doctor"); !slices.Contains(nextIDs(result), report.ActionUpdateGuard) {
			t.Errorf("next is %+v", result.Next)
		}
		must(t, os.Remove(i.site+"/metalready-guard.pth"))
		requireFindings(t, i.offline().run(t, 0, "repair", "--yes"), report.Pass)
		if cure := i.exec(t, i.python, "-c", optimizerOptions); cure != "narrow" {
			t.Errorf("the cure is %s", cure)
		}
	})

	t.Run("the check moves to the full cure where it must, and remembers", func(t *testing.T) {
		skipUnlessSlow(t)
		i.inject(t, "small_model, relu_always_skipped")
		if result := i.run(t, 1, "check"); !strings.Contains(result.Findings[0].Fix, "even with the guard") || result.Env.GuardCure != "" {
			t.Errorf("got %+v with the cure %q", result.Findings[0], result.Env.GuardCure)
		}
		i.inject(t, "small_model, relu_skipped_in_graphs")
		result := i.run(t, 0, "check")
		requireFindings(t, result, report.Pass)
		if cure := i.exec(t, i.python, "-c", optimizerOptions); cure != "full" || result.Env.GuardCure != "full" || len(result.Notes) != 1 {
			t.Errorf("the cure is %s, with the notes %q", cure, result.Notes)
		}
	})

	t.Run("without convolution kernels it fails", func(t *testing.T) {
		other := u.installed(u.run(t, 0, "setup", "--yes", "--no-check", "--stack", rehearsal.WithoutConvolution.Stack), "3.12")
		other.inject(t, "small_model")
		result := other.run(t, 1, "check")
		if requireFindings(t, result, report.Fail, "gpu-not-used"); !strings.Contains(result.Findings[0].Evidence, "Conv2D") {
			t.Errorf("got %+v", result.Findings)
		}
	})
}

func TestEveryMatrixRehearsedSlowly(t *testing.T) {
	skipUnlessSlow(t)
	radeon := []string{"--plugin", "0.8.0", "--intel"}
	for _, c := range []struct {
		stack, python string
		args          []string
		limited       []string
	}{
		{"tensorflow-metal", "3.12", nil, []string{"xla", "float64"}},
		{"tensorflow-keras2", "3.11", nil, []string{"xla", "float64"}},
		{"tensorflow-radeon", "3.10", radeon, []string{"xla", "float64"}},
		{"tensorflow-radeon", "3.10", append(radeon, "--without", "RngReadAndSkip"), []string{"xla", "float64", "random-crop"}},
	} {
		t.Run(strings.Join(append([]string{c.stack}, c.args...), " "), func(t *testing.T) {
			u := staged(t, c.stack, rehearsal.Plugin{Stack: c.stack, Args: c.args})
			i := u.installed(u.run(t, 0, "setup", "--yes", "--no-check", "--stack", c.stack), c.python)
			result := i.run(t, 0, "check", "--all")
			if needed := checkNamed(t, result, "numerics-unguarded").Detail; result.Verdict != report.Pass ||
				!strings.Contains(needed, "needs the guard") || !strings.Contains(needed, "ReLU") || !strings.Contains(needed, "random") {
				t.Errorf("got %s, and: %s", result.Verdict, needed)
			}
			for _, check := range result.Checks {
				t.Logf("%s: %s. %s %+v", check.Heading(), check.Status, check.Detail, check.Workaround)
				limited := slices.Contains(c.limited, check.ID)
				if check.ID != "numerics-unguarded" && (limited != (check.Status == report.Limited) || limited != (check.Workaround != nil)) {
					t.Errorf("%s should be limited, with a workaround: %v", check.ID, limited)
				}
			}
			i.requireSeededRunsWork(t)
		})
	}
}
