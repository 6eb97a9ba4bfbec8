package watch

import (
	"math/rand/v2"
	"strings"
	"testing"

	"metalready/probes/base/child"
	"metalready/probes/model/report"
	"metalready/probes/procs"
)

const second, megabyte = 1_000_000, 1 << 20

func judgePaces(swapped int64, events ...event) Account {
	trained := event{Event: "work", Framework: "pytorch", Device: report.GPU, Trained: true}
	return (&Observed{events: append([]event{trained}, events...), Usage: procs.Usage{Swapped: swapped}}).Judge(Setting{})
}

func advised(a Account) string {
	if a.Run.Advice == nil {
		return ""
	}
	return a.Run.Advice.Finding
}

// Each case is 100 steps in 10 seconds, unless it says otherwise.
func TestOnlyANotableLossOfTimeIsBlamed(t *testing.T) {
	for name, c := range map[string]struct {
		pace      pace
		want, fix string
	}{
		"a sound run":          {pace: pace{Batches: 100, DataMicros: second / 10}},
		"a slow loader":        {pace{Batches: 100, LongWaits: 100, DataMicros: 6 * second}, report.SlowData, "num_workers="},
		"a small share":        {pace: pace{Batches: 100, LongWaits: 100, DataMicros: 2 * second}},
		"one stall":            {pace: pace{Batches: 100, LongWaits: 1, DataMicros: 6 * second}},
		"many quick batches":   {pace: pace{Batches: 20_000, LongWaits: 40, DataMicros: 6 * second}},
		"a moment's run":       {pace: pace{Micros: second, Batches: 100, LongWaits: 100, DataMicros: second * 9 / 10}},
		"no cores left":        {pace{Batches: 100, LongWaits: 100, DataMicros: 6 * second, Workers: 999}, report.SlowData, "no cores left"},
		"a stream":             {pace{Batches: 100, LongWaits: 100, DataMicros: 6 * second, Obstacle: "iterable"}, report.SlowData, "get_worker_info"},
		"data on the GPU":      {pace{Batches: 100, LongWaits: 100, DataMicros: 6 * second, Obstacle: "on-gpu"}, report.SlowData, "on the CPU"},
		"Keras's loader":       {pace{Batches: 100, LongWaits: 100, DataMicros: 6 * second, Obstacle: "keras"}, report.SlowData, "PyDataset"},
		"workers started once": {pace: pace{Batches: 100, WorkerMicros: 6 * second}},
		"respawned workers":    {pace{Batches: 100, WorkerMicros: 6 * second, RestartMicros: 5 * second}, report.WorkersRestarted, "persistent_workers=True"},
		"a loader made anew":   {pace{Batches: 100, WorkerMicros: 6 * second, RestartMicros: 5 * second, Persistent: true}, report.WorkersRestarted, "Make the DataLoader once"},
		"the larger of two":    {pace{Batches: 100, LongWaits: 100, DataMicros: 4 * second, WorkerMicros: 5 * second, RestartMicros: 5 * second}, report.WorkersRestarted, ""},
	} {
		c.pace.Steps = 100
		if c.pace.Micros == 0 {
			c.pace.Micros = 10 * second
		}
		a := judgePaces(0, event{Event: "pace", pace: c.pace})
		if advised(a) != c.want || len(a.Findings) != min(1, len(c.want)) || c.want != "" && !strings.Contains(a.Findings[0].Fix, c.fix) {
			t.Errorf("%s: got %q with %+v", name, advised(a), a.Findings)
		}
	}
}

func TestTheStepsOfTheProcessThatTrainedAreWorded(t *testing.T) {
	a := judgePaces(0, event{Event: "fallback", Framework: "pytorch", Name: "mode"},
		event{Event: "pace", Trained: true, Name: "mode", pace: pace{Process: 1, Steps: 80, Micros: 10 * second, Batches: 80, DataMicros: second, FallbackMicros: 5 * second}},
		event{Event: "pace", pace: pace{Process: 2, Steps: 9, Micros: 99 * second}})
	if got := a.Run.Steps.String(); got != "80 of 130ms each: 10% waiting for data, 50% falling back, 40% computing" {
		t.Error(got)
	}
	if advised(a) != report.RanOnCPU || a.Findings[0].Evidence != "mode; that took 5s, or 50% of the steps' time" {
		t.Errorf("%+v", a.Findings)
	}
}

func TestMemoryThatGrowsIsToldFromMemoryThatIsLarge(t *testing.T) {
	noise := rand.New(rand.NewPCG(1, 2))
	for name, c := range map[string]struct {
		at   func(step int64) pace
		want string
	}{
		"large":             {func(int64) pace { return pace{TensorBytes: 20_000 * megabyte} }, report.Swapping},
		"noisy":             {func(int64) pace { return pace{OtherBytes: noise.Int64N(300 * megabyte)} }, report.Swapping},
		"one jump":          {func(s int64) pace { return pace{OtherBytes: s / 120 * 900 * megabyte} }, report.Swapping},
		"harmless shapes":   {func(s int64) pace { return pace{Shapes: int(s)} }, report.Swapping},
		"shapes that end":   {func(s int64) pace { return pace{Shapes: int(min(s, 90)), OtherBytes: min(s, 90) * 9 * megabyte} }, report.Swapping},
		"a cache emptied":   {func(s int64) pace { return pace{Shapes: int(s), OtherBytes: s % 20 * 9 * megabyte} }, report.Swapping},
		"ever larger steps": {func(s int64) pace { return pace{TensorBytes: s * 4 * megabyte, Numbers: s * megabyte} }, report.Swapping},
		"ever-new shapes":   {func(s int64) pace { return pace{Shapes: int(s), OtherBytes: s * megabyte} }, report.ShapesFillMemory},
		"kept tensors":      {func(s int64) pace { return pace{Shapes: int(s), TensorBytes: s * megabyte} }, report.TensorsPileUp},
		"a leak elsewhere":  {func(s int64) pace { return pace{Shapes: 2, OtherBytes: s * 4 * megabyte} }, report.MemoryGrows},
	} {
		var events []event
		for step := range int64(200) {
			p := c.at(step)
			p.Steps, p.Micros, p.OtherBytes = int(step+1), (step+1)*second, p.OtherBytes+300*megabyte
			events = append(events, event{Event: "pace", GPU: "mps", pace: p})
		}
		a := judgePaces(1<<30, events...)
		steady := c.want == report.Swapping
		if advised(a) != c.want || (a.Run.Growth.Trend == report.Steady) != steady || strings.HasPrefix(a.Findings[0].Fix, "Use a smaller") != steady {
			t.Errorf("%s: got %q with %+v", name, advised(a), a.Findings)
		}
		if calm := judgePaces(0, events...); steady && len(calm.Findings) > 0 {
			t.Errorf("%s, without swapping: %+v", name, calm.Findings)
		}
	}
}

func TestARunThatDiedEarlyIsNotBlamedForAnUnusedGPU(t *testing.T) {
	for _, trained := range []bool{false, true} {
		events := []event{{Event: "framework", Framework: "pytorch", GPU: "mps"}, {Event: "work", Framework: "pytorch", Device: report.CPU, Trained: trained}}
		a := (&Observed{Ending: child.Ending{Status: 1}, events: events}).Judge(Setting{Device: report.GPU})
		if blamed := a.finding(report.GPUNotUsed) != nil; blamed != trained {
			t.Errorf("trained %v: %+v", trained, a.Findings)
		}
	}
}

func TestTheFootprintCountsWhereItIsLarger(t *testing.T) {
	seen := &Observed{Ending: child.Ending{PeakBytes: 1 << 30}, Usage: procs.Usage{Footprint: 18 << 30}}
	if got := seen.Judge(Setting{}).Run.PeakBytes; got != 18<<30 {
		t.Error(got)
	}
}
