package gui

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"fyne.io/fyne/v2/test"
	"fyne.io/fyne/v2/widget"

	"metalready/app/runs"
	"metalready/probes/base/child"
	"metalready/probes/base/progress"
	"metalready/probes/base/system"
	"metalready/probes/model/report"
)

func TestAGaugeAppearsWithItsFirstReading(t *testing.T) {
	d := newDriver(t, nil)
	p := newRunPage(d.ui, &runs.Kept{KeptRun: report.KeptRun{Program: "train.py"}})
	d.show(p.whileRunning())
	loads := []progress.Load{{CPUPercent: new(40.0), Bytes: new(2e9)}}
	p.showLive(runs.Live{Loads: loads})
	g := p.gauges
	if g.gpu.Visible() || !g.cpu.Visible() {
		t.Fatal("a gauge shows with no reading, or hides with one")
	}
	loads = append(loads, progress.Load{CPUPercent: new(41.0), Bytes: new(2e9), GPUPercent: new(87.0), GPUBytes: new(3e9)})
	p.showLive(runs.Live{Loads: loads, Alerts: []string{"addcdiv_ is wrong on this GPU.", "So is clamp."}})
	d.see("87%")
	d.see("3.0 GB")
	d.see("addcdiv_ is wrong on this GPU. (1 other will be in the report.)")
	if g.gpu.Size().Width == 0 || g.cpu.Position().X <= g.gpuMemory.Position().X {
		t.Errorf("the GPU's gauges got no room: %v beside %v", g.gpu.Size(), g.cpu.Position())
	}
}

func TestARunsReportCanBeSaved(t *testing.T) {
	d, path := newDriver(t, nil), filepath.Join(t.TempDir(), "run.json")
	d.engine.Inspect.System = system.Mac
	d.output = func(context.Context, child.Command) ([]byte, error) { return []byte(path + "\n"), nil }
	result := report.New(report.Fail, "It ended with status 7.")
	result.Run = &report.Run{ExitStatus: 7}
	d.showResult(result, flow{})
	d.tap("Save Report…")
	d.until("the saved report", func() bool {
		saved, _ := os.ReadFile(path)
		return strings.Contains(string(saved), `"exit_status": 7`)
	})
}

func TestABundleQuotesAProgramOnlyWhileThatIsTicked(t *testing.T) {
	ran := report.New(report.Fail, "It failed with ValueError: wombat")
	ran.Run = &report.Run{ExitStatus: 1}
	explained := report.New(report.Fail, "wombat is not installed")
	explained.Findings = []report.Finding{{Evidence: "wombat", Certainty: report.Sure}}
	for _, shown := range []*report.Report{ran, explained} {
		d := newDriver(t, nil)
		tick := func() {
			for _, object := range d.objects() {
				if check, ok := object.(*widget.Check); ok && strings.Contains(check.Text, "my programs printed") {
					test.Tap(check)
				}
			}
		}
		d.showBundle("", shown, d.showHome)
		for range 2 {
			d.see("is left out")
			if strings.Contains(d.text(), "wombat") {
				t.Fatalf("it is quoted unasked:\n%s", d.text())
			}
			tick()
			d.see("wombat")
			tick()
		}
	}
}
