//go:build long

package gui

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"runtime/metrics"
	"slices"
	"strconv"
	"syscall"
	"testing"
	"time"

	"fyne.io/fyne/v2/test"

	"metalready/app/runs"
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

// floodSize makes the benchmark the window of one run, which prints that many megabytes.
const floodSize = "METALREADY_TEST_FLOOD"

// floodCost is what one run's output cost.
type floodCost struct {
	RunnerMB, WindowMB float64       // peak resident memory
	LiveMB             float64       // the most that the window's heap held after a collection
	Median, Longest    time.Duration // turns of the UI thread
	AtRest, Took       time.Duration
}

// BenchmarkConsole sends a detached run's output through its runner and its files to its page, where a search is open.
func BenchmarkConsole(b *testing.B) {
	if runtime.GOOS != "linux" {
		b.Skip("it reads the runner's memory from /proc")
	}
	if os.Getenv(floodSize) != "" {
		_ = json.NewEncoder(os.Stdout).Encode(flood(b, os.Getenv(floodSize)))
		return
	}
	small, large := floodAlone(b, "100"), floodAlone(b, "1000")
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(large.RunnerMB/small.RunnerMB, "runner-memory-1GB/100MB")
	b.ReportMetric(large.WindowMB/small.WindowMB, "window-memory-1GB/100MB")
	b.ReportMetric(large.LiveMB/small.LiveMB, "live-heap-1GB/100MB")
	b.ReportMetric(large.Longest.Seconds()/small.Longest.Seconds(), "longest-wait-1GB/100MB")
	b.ReportMetric(large.Longest.Seconds()/large.AtRest.Seconds(), "longest-wait-1GB/at-rest")
}

// floodAlone gives each size a process of its own, and so a peak of its own.
func floodAlone(b *testing.B, megabytes string) floodCost {
	self, _ := os.Executable()
	window := exec.Command(self, "-test.run=^$", "-test.bench=^BenchmarkConsole$", "-test.benchtime=1x")
	window.Env = append(os.Environ(), floodSize+"="+megabytes)
	printed, err := window.Output()
	if err != nil {
		b.Fatalf("%v: %s", err, printed)
	}
	var cost floodCost
	err = json.NewDecoder(bytes.NewReader(printed)).Decode(&cost)
	if err != nil {
		b.Fatalf("%v: %s", err, printed)
	}
	cost.WindowMB = megabytesOf(window.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
	b.Logf("%s MB: %+v", megabytes, cost)
	return cost
}

func megabytesOf(kibibytes int64) float64 { return float64(kibibytes * 1024 / 1e6) }

func flood(b *testing.B, megabytes string) floodCost {
	d := newDriver(b, nil)
	p := d.newPaper(map[string]string{"floods.py": floods})
	d.start()
	d.see("floods.py")
	started, err := d.engine.Runs.Start(context.Background(), runs.Options{Env: p.env, Dir: p.folder, Program: "floods.py", Args: []string{megabytes}})
	if err != nil {
		b.Fatal(err)
	}
	run, err := d.engine.Runs.Open(started.ID)
	if err != nil {
		b.Fatal(err)
	}
	page, began := newRunPage(d.ui, run), time.Now()
	page.show()
	page.console.search.field.SetText("loss 0.001")

	var cost floodCost
	var turns []time.Duration
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	for page.run.State == report.Running {
		turns = append(turns, turn(page.console, <-d.queue))
		metrics.Read(live)
		cost.LiveMB = max(cost.LiveMB, float64(live[0].Value.Uint64()/1e6))
	}
	cost.Took, cost.Median, cost.Longest, cost.AtRest = time.Since(began), median(turns), slices.Max(turns), turnAtRest(page.console)

	screen := page.console.screen
	printed := runnersPeak.FindStringSubmatch(screen.Row(screen.End() - 2).Text)
	if printed == nil {
		b.Fatalf("the console lacks the output's end: %s", page.run.Summary)
	}
	kibibytes, _ := strconv.ParseInt(printed[1], 10, 64)
	cost.RunnerMB = megabytesOf(kibibytes)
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
	return median(turns)
}

func median(turns []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(turns))[len(turns)/2]
}
