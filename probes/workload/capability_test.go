package workload

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"metalready/assets"
	"metalready/probes/base/child"
	"metalready/probes/model/report"
	"metalready/probes/pyenv"
)

func TestEveryFrameworkIsWhole(t *testing.T) {
	frameworks, err := Frameworks()
	if err != nil || frameworks[0].ID != "tensorflow" {
		t.Fatal(frameworks, err)
	}
	for _, framework := range frameworks {
		read := func(script string) string {
			source, err := assets.Files.ReadFile("frameworks/" + framework.ID + "/" + script + ".py")
			if err != nil {
				t.Error(err)
			}
			return string(source)
		}
		for _, script := range []string{"backend", "check_resnet50", "check_numerics", "check_speed"} {
			read(script)
		}
		if framework.OnCPU == "" && (framework.Backends == nil || slices.ContainsFunc(framework.Backends, func(b Backend) bool { return b.OnCPU == "" })) {
			t.Errorf("%s has no way to the CPU", framework.ID)
		}
		operations, _ := loadOperations()
		for _, op := range operations {
			if op.Severity != report.Fail && (op.Severity != report.Warn || framework.WayRound[op.ID] == "" || !strings.Contains(op.Effect, "affects")) {
				t.Errorf("%s: %s needs a severity, and as a warning whom it affects and a way round", framework.ID, op.ID)
			}
		}
		if framework.Guard != nil {
			read("guard")
		}
		for _, row := range framework.Capabilities {
			if row.Severity != report.Fail && row.Severity != report.Warn {
				t.Errorf("%s: the row %s has no severity", framework.ID, row.ID)
			}
			if _, err := regexp.Compile(row.Limit); err != nil || row.Limit != "" && row.Finding == "" || !strings.Contains(read("check_capability"), `"`+row.ID+`":`) {
				t.Errorf("%s: the row %s is incomplete", framework.ID, row.ID)
			}
			for _, id := range row.Workarounds {
				workaround := framework.Workarounds[id]
				if workaround.Code == "" || workaround.Env == "" && !strings.Contains(read("check_capability")+read("backend"), `"`+id+`"`) {
					t.Errorf("%s: the workaround %s is not described, or never tried", framework.ID, id)
				}
			}
		}
	}
}

func TestTheLegacyOptimizerIsOnlyForKeras2(t *testing.T) {
	framework, _ := LoadFramework("tensorflow")
	for version, want := range map[string]bool{"2.10.0": false, "2.11.0": true, "2.15.0": true, "3.0.0": false, "": false} {
		env := &pyenv.Env{Packages: []pyenv.Package{{Manager: pyenv.Pip, Name: "keras", Version: version}}}
		if framework.Workarounds["legacy"].fits(env) != want {
			t.Errorf("Keras %q: want %v", version, want)
		}
	}
}

func TestRowStatuses(t *testing.T) {
	const imported, done, onCPU = `{"event":"imported"}`, `{"event":"done"}`, `{"event":"device","device":"CPU"}`
	limited, plain := Capability{Limit: "no such kernel", Finding: "x", Severity: report.Fail}, Capability{Severity: report.Fail}
	minor, crashed := Capability{Severity: report.Warn}, outcomeOf(imported)
	crashed.failure = &child.Error{Signal: syscall.SIGSEGV}
	for _, c := range []struct {
		row  Capability
		o    *outcome
		want report.Status
	}{
		{plain, outcomeOf(imported, `{"event":"device","device":"GPU"}`, done), report.Passed},
		{plain, outcomeOf(imported, onCPU, done), report.Failed},
		{limited, outcomeOf(imported, onCPU, done), report.Limited},
		{limited, outcomeOf(imported, `{"event":"error","text":"KeyError: No such kernel"}`), report.Limited},
		{limited, outcomeOf(imported, `{"event":"error","text":"KeyError: other"}`), report.Failed},
		{limited, outcomeOf(imported, onCPU, `{"event":"measure","error":0.5,"tolerance":0.001}`, done), report.Failed},
		{limited, outcomeOf(`{"event":"error","text":"ImportError: x"}`), report.Errored},
		{minor, outcomeOf(imported, onCPU, `{"event":"measure","error":0.5,"tolerance":0.01}`, done), report.Warned},
		{minor, outcomeOf(imported, `{"event":"error","text":"KeyError: other"}`), report.Warned},
		{minor, crashed, report.Failed},
	} {
		result := onGPU(t, "tensorflow").judgeCapability(c.o, c.row)
		verdict := map[report.Status]report.Verdict{report.Passed: report.Pass, report.Limited: report.Pass, report.Warned: report.Warn}[c.want]
		if result.Check.Status != c.want || report.Judge([]report.Check{result.Check}, result.Findings) != cmp.Or(verdict, report.Fail) {
			t.Errorf("got %+v, want %s", result, c.want)
		}
	}
}

func TestAWorkaroundCountsOnlyWhereItClaimsToRun(t *testing.T) {
	const imported, done = `{"event":"imported"}`, `{"event":"done"}`
	const cpu, wrong = `{"event":"device","device":"CPU"}`, `{"event":"measure","error":0.5,"tolerance":0.001}`
	outcomes := map[string]*outcome{
		"error":        outcomeOf(imported, `{"event":"error","text":"KeyError: no such kernel"}`),
		"GPU":          outcomeOf(imported, `{"event":"device","device":"GPU"}`, done),
		"CPU":          outcomeOf(imported, cpu, done),
		"wrong on CPU": outcomeOf(imported, cpu, wrong, done),
	}
	for _, row := range []Capability{{Severity: report.Fail}, {Severity: report.Warn, Limit: "no such kernel", Finding: "x"}} {
		for _, c := range []struct {
			plain, workaround, retried string
			want                       bool
		}{
			{"error", "float32", "GPU", true},
			{"error", "float32", "CPU", false},
			{"error", "cpu", "CPU", true},
			{"error", "fallback", "CPU", true},
			{"error", "cpu", "wrong on CPU", false},
			{"CPU", "jit-off", "GPU", true},
			{"CPU", "jit-off", "CPU", false},
			{"CPU", "cpu", "CPU", false},
			{"wrong on CPU", "legacy", "CPU", false},
		} {
			if onGPU(t, "tensorflow").helped(row, c.workaround, outcomes[c.plain], outcomes[c.retried]) != c.want {
				t.Errorf("%+v, with the limit %q", c, row.Limit)
			}
		}
	}
}

func TestEveryWorkaroundOnTheCPUSaysSo(t *testing.T) {
	frameworks, _ := Frameworks()
	for _, framework := range frameworks {
		for id, workaround := range framework.Workarounds {
			if slices.Contains(cpuWorkarounds, id) != strings.Contains(workaround.Title, "CPU") {
				t.Errorf("%s: %s is called %q", framework.ID, id, workaround.Title)
			}
		}
	}
}

func TestAQuickerCPUIsSaidPlainly(t *testing.T) {
	got := compareSpeeds([]report.Timing{
		{Model: "Small", Device: "CPU", SecondsPerStep: 1}, {Model: "Large", Device: "CPU", SecondsPerStep: 60},
		{Model: "Small", Device: "GPU", SecondsPerStep: 4}, {Model: "Large", Device: "GPU", SecondsPerStep: 10},
	})
	if got != "Small is quicker on the CPU, by 4.0 times. Large is quicker on the GPU, by 6.0 times." {
		t.Error(got)
	}
}
