//go:build long

package e2e

import (
	"flag"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"metalready/probes/model/report"
)

var rounds = flag.Int("rounds", 10, "check a healthy environment this many times")

func TestAHealthyEnvironmentAlwaysPassesSlowly(t *testing.T) {
	skipUnlessSlow(t)
	for range *rounds {
		sharedSetup(t).run(t, 0, "check")
	}
}

func TestWrongNumbersAreCaughtAndNamed(t *testing.T) {
	i := sharedSetup(t)
	i.inject(t, "small_model, relu_skipped_in_graphs, wrong_matmul_gradient, nan_in_sort, repeating_random_numbers")
	result := i.run(t, 1, "check")
	if got, want := findingIDs(result.Findings), []string{"silent-relu", "silent-matmul", "silent-sort", "silent-random-repeats"}; !slices.Equal(got, want) {
		t.Errorf("found %q", got)
	}
	for i, want := range []report.Verdict{report.Fail, report.Fail, report.Warn, report.Warn} {
		if finding := result.Findings[i]; finding.Severity != want {
			t.Errorf("%s is a %s", finding.ID, finding.Severity)
		}
	}
	for _, m := range checkNamed(t, result, "numerics").Measurements {
		if m.Operation == "dense-relu" && m.OK() != (m.Mode == "eager") || m.Operation == "matmul" && m.OK() != (m.Quantity == "output") {
			t.Errorf("misjudged: %s", m)
		}
	}
}

func statuses(result *report.Report) string {
	var all []string
	for _, check := range result.Checks {
		all = append(all, check.ID+"="+string(check.Status))
	}
	return strings.Join(all, " ")
}

func TestOneRowsCrashOrHangSparesTheOthers(t *testing.T) {
	i := sharedSetup(t)
	i.inject(t, "small_model, rows_crash_hang_and_meet_a_limit")
	result := i.with("METALREADY_HANG_SECONDS=25").run(t, 1, "check", "--all")
	const want = "resnet50=pass numerics=pass adam=pass rmsprop=fail bilstm=pass xla=limited float64=pass random-crop=fail mixed-precision=pass speed=pass"
	if got := statuses(result); got != want {
		t.Fatalf("got %s", got)
	}
	crashed, hung, limited := checkNamed(t, result, "rmsprop"), checkNamed(t, result, "random-crop"), checkNamed(t, result, "xla")
	if !strings.Contains(crashed.Detail, "SIGSEGV") || crashed.Workaround != nil {
		t.Errorf("no workaround cures that crash, yet: %+v", crashed)
	}
	if !strings.Contains(hung.Detail, "hung") || !strings.Contains(hung.Workaround.Code, "CPU") || !strings.Contains(limited.Workaround.Code, "jit_compile=False") {
		t.Errorf("got %+v and %+v", hung, limited)
	}
}

func TestKeras2AndSomeoneElsesEnvironmentSlowly(t *testing.T) {
	skipUnlessSlow(t)
	i := sharedSetup(t)
	theirs := i.installed(i.run(t, 0, "setup", "--yes", "--no-check", "--stack", "tensorflow-keras2"), "3.11")
	defer i.run(t, 0, "remove", "--yes", "tensorflow-keras2")
	theirs.inject(t, "small_model")
	i.exec(t, theirs.python, "-c", "import tensorflow") // bytecode, which the check may not write
	stranger := newUser(t)
	stranger.write(t, ".local/lib/python3.11/site-packages/termcolor.py", "def colored(text, *args, **kwargs): return text")
	before := snapshot(t, theirs.prefix)
	result := stranger.run(t, 0, "check", "--all", "--env", theirs.prefix)
	if strings.Count(statuses(result), "=pass") != 10 || result.Env.Managed || !slices.Equal(findingIDs(result.Findings), []string{"user-site-shadows"}) {
		t.Errorf("got %s, %+v", statuses(result), result.Findings)
	}
	if !maps.Equal(before, snapshot(t, theirs.prefix)) {
		t.Error("the check changed the environment")
	}
}

func TestAskingForAGPUThatIsNotThereFails(t *testing.T) {
	i := sharedSetup(t)
	i.inject(t, "small_model")
	before := i.run(t, 0, "doctor").Env.LastCheck
	result := i.run(t, 1, "check", "--device", "gpu")
	if result.Findings[0].ID != "gpu-not-used" || !cmp.Equal(before, result.Env.LastCheck) {
		t.Errorf("got %+v, and the environment now stands at %+v", result.Findings, result.Env.LastCheck)
	}
}
