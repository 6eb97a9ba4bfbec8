//go:build long

package gui

import (
	"context"
	"regexp"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"testing"
	"time"

	"fyne.io/fyne/v2/test"

	"metalready/app/runs"
	"metalready/app/scrollback"
	"metalready/probes/model/report"
)

// floods prints so many megabytes of losses and bars, and last the peak memory of its runner.
const floods = `import os, sys
block = "".join(
    f"\r\x1b[32m{step // 100:3}%|█████     |\x1b[0m {step}/10000 [00:01<00:01, 9.50it/s]\r\x1b[K"
    f"iter {step}: loss {9 / (step + 1):.4f}, time 135.21ms, lr 0.000600\n"
    for step in range(10000)
).encode()
for _ in range(int(sys.argv[1]) * 10**6 // len(block)):
    sys.stdout.buffer.write(block)
pid = os.getpid()
while not open(f"/proc/{pid}/cmdline").read().startswith("mr-runner"):
    pid = open(f"/proc/{pid}/stat").read().rsplit(")")[-1].split()[1]
print("runner's peak:", open(f"/proc/{pid}/status").read().split("VmHWM:")[1].split()[0], "kB")
`

var runnersPeak = regexp.MustCompile(`runner's peak: (\d+) kB`)

// flood is what one run's output cost.
type flood struct {
	runnerMB, windowMB float64
	turns              []time.Duration // of the UI thread, the shortest first
	atRest             time.Duration   // a turn once the output has ended
	took               time.Duration
}

func (f flood) longestTurn() time.Duration { return slices.Max(f.turns) }

// BenchmarkConsole sends a detached run's output through its runner and its files to its page, where a search is open.
func BenchmarkConsole(b *testing.B) {
	if runtime.GOOS != "linux" {
		b.Skip("it reads the runner's memory from /proc")
	}
	d := newDriver(b, nil)
	p := d.newPaper(map[string]string{"floods.py": floods})
	d.start()
	small, large := d.flood(p, 100), d.flood(p, 1000)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(large.runnerMB/small.runnerMB, "runner-memory-1GB/100MB")
	b.ReportMetric(large.windowMB/small.windowMB, "window-memory-1GB/100MB")
	b.ReportMetric(large.longestTurn().Seconds()/small.longestTurn().Seconds(), "longest-wait-1GB/100MB")
	b.ReportMetric(large.longestTurn().Seconds()/large.atRest.Seconds(), "longest-wait-1GB/at-rest")
}

func (d *driver) flood(p paper, megabytes int) flood {
	d.t.Helper()
	debug.FreeOSMemory()

	options := runs.Options{Env: p.env, Dir: p.folder, Program: "floods.py", Args: []string{strconv.Itoa(megabytes)}}
	started, err := d.engine.Runs.Start(context.Background(), options)
	if err != nil {
		d.t.Fatal(err)
	}
	run, err := d.engine.Runs.Open(started.ID)
	if err != nil {
		d.t.Fatal(err)
	}
	page, began := newRunPage(d.ui, run), time.Now()
	// Fyne's cache holds a widget until its loop has not drawn it for a minute, and here there is no loop.
	defer func() { *page.console.screen = *scrollback.New() }()
	page.show()
	page.console.search.field.SetText("loss 0.001")

	var cost flood
	for page.run.State == report.Running {
		cost.turns = append(cost.turns, turn(page.console, <-d.queue))
		cost.windowMB = max(cost.windowMB, heldMB())
	}
	cost.took = time.Since(began)
	slices.Sort(cost.turns)
	cost.atRest = turnAtRest(page.console)

	printed := runnersPeak.FindStringSubmatch(page.console.text())
	if printed == nil {
		d.t.Fatalf("the console lacks the output's end: %s", page.run.Summary)
	}
	kilobytes, _ := strconv.ParseFloat(printed[1], 64)
	cost.runnerMB = kilobytes * 1024 / 1e6
	d.t.Logf("%d MB in %.1f s: runner %.0f MB, window %.0f MB; %d turns, median %v, longest %v, at rest %v", megabytes, cost.took.Seconds(),
		cost.runnerMB, cost.windowMB, len(cost.turns), cost.turns[len(cost.turns)/2], cost.longestTurn(), cost.atRest)
	return cost
}

// turn is how long a key would wait: the UI thread's work, and painting the console for a Retina display.
func turn(c *console, work func()) time.Duration {
	began := time.Now()
	work()
	size := c.view.Size()
	test.WidgetRenderer(c.view).(*consoleDrawing).paint(2*int(size.Width), 2*int(size.Height))
	return time.Since(began)
}

func turnAtRest(c *console) time.Duration {
	turns := make([]time.Duration, 51)
	for i := range turns {
		turns[i] = turn(c, c.redraw)
	}
	slices.Sort(turns)
	return turns[len(turns)/2]
}

// heldMB is what this process has from the system, and has not given back.
func heldMB() float64 {
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	return float64(memory.Sys-memory.HeapReleased) / 1e6
}
