package e2e

import (
	"context"
	"flag"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"metalready/app/engine"
	"metalready/probes/progress"
	"metalready/probes/report"
)

var rounds = flag.Int("rounds", 0, "check a healthy environment this many times")

func TestAHealthyEnvironmentAlwaysPasses(t *testing.T) {
	if *rounds == 0 {
		t.Skip("run `make stress`")
	}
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

const guardState = `
import importlib.util, sys
assert "tensorflow" not in sys.modules and importlib.util.find_spec("tensorflow")
import tensorflow as tf
print(tf.config.optimizer.get_experimental_options()["disable_meta_optimizer"])
`

// Linux has no affected plug-in, so this test gives its stack the Macs' guard.
func TestTheGuard(t *testing.T) {
	u := sharedSetup(t).user
	e := u.engine(t)
	for _, choice := range e.Stacks.Choices() {
		choice.Guard = true
	}
	change, err := e.PlanSetup(t.Context(), engine.SetupOptions{Name: "guarded", NoCheck: true})
	must(t, err)
	setup, err := e.Apply(t.Context(), change, progress.Discard)
	must(t, err)
	defer u.run(t, 0, "remove", "--yes", "guarded")
	i := u.installed(setup, "3.12")
	if !strings.Contains(strings.Join(setup.Plan.Steps, " "), "guard") {
		t.Error("the plan does not disclose the guard")
	}
	must(t, os.Remove(i.site+"/metalready-guard.pth"))
	u.run(t, 0, "repair", "--yes", "--no-check")
	if on, off := u.exec(t, i.python, "-c", guardState), u.with("METALREADY_GUARD=0").exec(t, i.python, "-c", guardState); on != "True" || off != "False" {
		t.Errorf("in a fresh Python the option is %s, and with the variable %s", on, off)
	}

	i.inject(t, "small_model, relu_skipped_in_graphs")
	ctx, cancel := context.WithCancel(t.Context())
	var log string
	_, _ = e.Check(ctx, engine.CheckOptions{All: true}, func(event progress.Event) {
		if line, ok := event.(progress.Line); ok {
			if log += string(line) + "\n"; strings.Contains(log, "== Train with Adam") {
				cancel() // other tests run the rows
			}
		}
	})
	cancel()
	if !strings.Contains(log, "Right numbers (CPU): pass") || !strings.Contains(log, "This machine needs the guard") {
		t.Errorf("got %s", log)
	}
	i.inject(t, "small_model, relu_always_skipped")
	if fix := u.run(t, 1, "check").Findings[0].Fix; !strings.Contains(fix, "even with the guard") {
		t.Errorf("got %q", fix)
	}
	if last := u.run(t, 0, "guard", "off", "--yes").Env.LastCheck; last.OutOfDate == "" || u.exec(t, i.python, "-c", guardState) != "False" {
		t.Errorf("the switch had no effect: %+v", last)
	}
}
