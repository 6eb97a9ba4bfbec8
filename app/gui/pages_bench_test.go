package gui

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"

	"metalready/app/runs"
	"metalready/app/scrollback"
	"metalready/app/state"
	"metalready/probes/base/stored"
	"metalready/probes/model/report"
)

// newSizedWindow has a project with size times 30 scripts, packages and changes, and a run of size megabytes.
func newSizedWindow(b *testing.B, size int) (*driver, paper, report.KeptRun) {
	d := newDriver(b, nil)
	files := map[string]string{"loud.py": fmt.Sprintf("print('step 1 loss 0.5\\n' * %d, 'the end')", 60_000*size)}
	for n := range 30 * size {
		files[fmt.Sprintf("train%d.py", n)] = strings.Repeat("import torch\nprint(torch.ones(3).cuda())\n", 100)
		files[fmt.Sprintf("../envs/paper/lib/python3.12/site-packages/p%d-1.dist-info/METADATA", n)] = fmt.Sprintf("Name: p%d\nVersion: 1\n", n)
	}
	p := d.newPaper(files)
	record, err := d.engine.State.Record("paper")
	if err != nil {
		b.Fatal(err)
	}
	for n := range 30 * size {
		record.Note(state.Addition, fmt.Sprintf("Added p%d", n), nil)
	}
	if err := stored.Write(d.engine.State.RecordPath("paper"), record); err != nil {
		b.Fatal(err)
	}
	run, err := d.engine.Runs.Start(b.Context(), runs.Options{Env: p.env, Program: filepath.Join(p.folder, "loud.py"), Dir: p.folder})
	if err != nil {
		b.Fatal(err)
	}
	d.start()
	d.until("the run's end", func() bool { return len(d.runs) == 1 && d.runs[0].State == report.Ended })
	return d, p, run
}

// showsTheEnd looks only at the rows in sight. Joining all of the output would be most of the time.
func (d *driver) showsTheEnd() bool {
	return slices.ContainsFunc(d.objects(), func(object fyne.CanvasObject) bool {
		view, isOne := object.(*consoleView)
		return isOne && slices.ContainsFunc(view.rows, func(row scrollback.Row) bool { return strings.Contains(row.Text, "the end") })
	})
}

// From the click until the page is laid out, with one size and with ten times that. A ratio up to 10 is linear.
func BenchmarkPages(b *testing.B) {
	const rounds = 5
	seconds := map[string][]float64{}
	pages := []string{"project", "history", "run"}
	for _, size := range []int{1, 10} {
		d, p, run := newSizedWindow(b, size)
		open := map[string]func(){
			"project": func() { d.showProject(p.env); d.see("Arguments…") },
			"history": func() { d.showTab(3); d.see("Added p") },
			"run":     func() { d.showRun(run.ID); d.until("the end", d.showsTheEnd) },
		}
		for range rounds {
			for _, name := range pages {
				began, key := time.Now(), fmt.Sprint(name, size)
				open[name]()
				seconds[key] = append(seconds[key], time.Since(began).Seconds())
			}
		}
	}
	b.ReportMetric(0, "ns/op")
	for _, name := range pages {
		small, large := slices.Sorted(slices.Values(seconds[name+"1"]))[rounds/2], slices.Sorted(slices.Values(seconds[name+"10"]))[rounds/2]
		b.ReportMetric(large/small, name+"-large/small")
		b.Logf("%s: %.3f s, %.3f s", name, small, large)
	}
}
