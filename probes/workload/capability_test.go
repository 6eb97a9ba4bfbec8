package workload

import (
	"regexp"
	"strings"
	"testing"

	"metalready/assets"
	"metalready/probes/pyenv"
	"metalready/probes/report"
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
		for _, row := range framework.Capabilities {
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
	limited, plain := Capability{Limit: "no such kernel", Finding: "x"}, Capability{}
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
	} {
		result := judgeCapability(c.o, c.row, report.GPU)
		green := report.Judge([]report.Check{result.Check}, result.Findings) == report.Pass
		if result.Check.Status != c.want || green != (c.want == report.Passed || c.want == report.Limited) {
			t.Errorf("got %+v, want %s", result, c.want)
		}
	}
}

func TestNumericsCannotPassUnmeasured(t *testing.T) {
	operations, err := loadOperations()
	result := judgeNumerics(outcomeOf(`{"event":"device","device":"GPU"}`, `{"event":"done"}`), report.GPU, operations, "")
	if err != nil || len(result.Findings) != 9 {
		t.Errorf("got %+v, %v", result, err)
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
