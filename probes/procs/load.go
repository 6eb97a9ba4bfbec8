package procs

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/shirou/gopsutil/v3/mem"
	"github.com/shirou/gopsutil/v3/process"
	"golang.org/x/sys/unix"

	"metalready/probes/base/child"
	"metalready/probes/base/progress"
	"metalready/probes/base/system"
)

// Usage is what a process and its children took of the machine.
type Usage struct {
	Swapped   int64         // by how much the machine's swap grew, at its most
	Footprint int64         // on a Mac, the largest physical footprint that one of them had
	GPUTime   time.Duration // on Apple's GPU, up to the last look
}

// footprint is the memory that a process is charged with. On a Mac that includes what it holds on
// the GPU, and what was compressed or swapped out, none of which is in its resident size.
type footprint struct{ now, peak int64 }

// Follow watches the machine while a process runs. A sink that is not nil gets the load each second.
func Follow(ctx context.Context, on system.System, pid int, sink progress.Sink) (usage Usage) {
	const unwatchedEvery = 3 // seconds between looks at the processes, where no one sees the load
	atFirst, known := swapUsed()
	family := &family{root: int32(pid), seconds: map[int32]float64{}, at: time.Now()}
	ticks := time.NewTicker(time.Second)
	defer ticks.Stop()
	for tick := 0; ; tick++ {
		select {
		case <-ctx.Done():
			usage.Footprint, usage.GPUTime = family.peak, family.gpu.total
			return usage
		case <-ticks.C:
		}
		if used, ok := swapUsed(); ok && known {
			usage.Swapped = max(usage.Swapped, used-atFirst)
		}
		switch {
		case sink != nil:
			sink(family.load(ctx, on))
		case on == system.Mac && tick%unwatchedEvery == 0:
			members := family.members(ctx)
			family.held(members)
			family.gpu.read(ioreg(ctx, gpuClients), members)
		}
	}
}

// Classes in the I/O Registry.
const (
	gpus       = "IOAccelerator"
	gpuClients = "AGXDeviceUserClient"
)

func ioreg(ctx context.Context, class string) string {
	args := []string{"-r", "-d", "1", "-w", "0", "-c", class}
	output, _ := child.Runner{}.Output(ctx, child.Command{Path: "/usr/sbin/ioreg", Args: args, Dir: "/", Timeout: 5 * time.Second})
	return string(output)
}

func swapUsed() (int64, bool) {
	swap, err := mem.SwapMemory()
	if err != nil {
		return 0, false
	}
	return int64(swap.Used), true
}

// family is a process with all that it started.
type family struct {
	root    int32
	seconds map[int32]float64 // of processor time, at the last look
	at      time.Time
	peak    int64
	gpu     gpuClock
}

func (f *family) members(ctx context.Context) []int32 {
	children := map[int32][]int32{}
	pids, _ := process.PidsWithContext(ctx)
	for _, pid := range pids {
		if parent, err := (&process.Process{Pid: pid}).PpidWithContext(ctx); err == nil && parent != pid {
			children[parent] = append(children[parent], pid)
		}
	}
	members := []int32{f.root}
	for i := 0; i < len(members) && i < len(pids); i++ {
		members = append(members, children[members[i]]...)
	}
	return members
}

// Offspring lists what a process has started: its descendants, and the orphans that are in its session.
func Offspring(root int) (pids []int) {
	for _, pid := range (&family{root: int32(root)}).members(context.Background())[1:] {
		pids = append(pids, int(pid))
	}
	all, _ := process.Pids()
	for _, pid := range all {
		if session, err := unix.Getsid(int(pid)); err == nil && session == root {
			pids = append(pids, int(pid))
		}
	}
	return pids
}

func (f *family) held(members []int32) (bytes int64) {
	for _, pid := range members {
		if memory, ok := footprintOf(pid); ok {
			bytes, f.peak = bytes+memory.now, max(f.peak, memory.peak)
		}
	}
	return bytes
}

func (f *family) load(ctx context.Context, on system.System) (load progress.Load) {
	members, seconds := f.members(ctx), map[int32]float64{}
	var busy float64
	for _, pid := range members {
		if times, err := (&process.Process{Pid: pid}).TimesWithContext(ctx); err == nil {
			seconds[pid] = times.User + times.System
			busy += max(0, seconds[pid]-f.seconds[pid])
		}
	}
	passed := time.Since(f.at).Seconds()
	f.seconds, f.at = seconds, time.Now()
	if len(seconds) > 0 {
		load.CPUPercent = new(100 * busy / passed)
	}
	if held := f.held(members); held > 0 {
		load.Bytes = new(float64(held))
	}
	if on == system.Mac {
		load.GPUPercent, load.GPUBytes = GPULoad(ioreg(ctx, gpus))
		if own, known := f.gpu.read(ioreg(ctx, gpuClients), members); known {
			load.GPUPercent = new(min(100, 100*own.Seconds()/passed))
		}
	}
	return load
}

var (
	statistics = regexp.MustCompile(`"PerformanceStatistics" = \{(.*)\}`)
	// Apple's GPUs, and then AMD's, name these differently.
	busyShare = regexp.MustCompile(`"(?:Device Utilization %|GPU Activity\(%\))"=(\d+)`)
	inUse     = regexp.MustCompile(`"(?:In use system memory|inUseVidMemoryBytes)"=(\d+)`)
)

// GPULoad reads from ioreg's output how busy the busiest GPU is, and how much memory it uses.
// That is for the whole machine. What the output lacks is nil.
func GPULoad(ioreg string) (percent, bytes *float64) {
	highest := func(pattern *regexp.Regexp, text string) *float64 {
		var values []float64
		for _, match := range pattern.FindAllStringSubmatch(text, -1) {
			value, _ := strconv.ParseFloat(match[1], 64)
			values = append(values, value)
		}
		if values == nil {
			return nil
		}
		return new(slices.Max(values))
	}
	for _, gpu := range statistics.FindAllStringSubmatch(ioreg, -1) {
		if share := highest(busyShare, gpu[1]); percent == nil || share != nil && *share > *percent {
			percent, bytes = share, highest(inUse, gpu[1])
		}
	}
	return percent, bytes
}
