package watch

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"metalready/probes/model/report"
)

const (
	fewestStepsForGrowth = 16
	// Growth counts from this much in half a run, if its cause is seen too.
	notableGrowth = 32 << 20
	// Without one it takes more, since allocators and caches settle slowly.
	notableUnexplainedGrowth = 256 << 20
	fewestNewShapes          = 6
	// A step's own tensors take at most about this much for each number that it computes.
	bytesPerNumber = 8
)

// course is a run's second, third and last quarter. In the first, memory fills as it should.
type course [3][]event

func courseOf(events []event) (c course, known bool) {
	measured := slices.DeleteFunc(slices.Clone(events), func(e event) bool { return e.OtherBytes == 0 })
	if len(measured) == 0 {
		return c, false
	}
	steps := measured[len(measured)-1].Steps
	for _, e := range measured {
		if quarter := (e.Steps - 1) * 4 / steps; quarter > 0 && quarter < 4 {
			c[quarter-1] = append(c[quarter-1], e)
		}
	}
	return c, steps >= fewestStepsForGrowth && c[0] != nil && c[1] != nil && c[2] != nil
}

// floors gives a figure's least value in each quarter.
func (c course) floors(figure func(event) int64) (floors [3]int64) {
	for i, quarter := range c {
		floors[i] = figure(quarter[0])
		for _, e := range quarter {
			floors[i] = min(floors[i], figure(e))
		}
	}
	return floors
}

// rise is by how much a figure's floor rose in half the run. It is 0 for a single jump, and for a
// rise that is levelling off.
func (c course) rise(figure func(event) int64) int64 {
	floors := c.floors(figure)
	earlier, later := floors[1]-floors[0], floors[2]-floors[1]
	if min(earlier, later) <= 0 || 5*min(earlier, later) < max(earlier, later) {
		return 0
	}
	return earlier + later
}

// judgeGrowth tells memory that grows, and why, from memory that is simply large.
func (a *Account) judgeGrowth(events []event) *report.Advice {
	c, known := courseOf(events)
	if !known {
		return nil
	}
	tensors := c.rise(func(e event) int64 { return e.TensorBytes })
	other := c.rise(func(e event) int64 { return e.OtherBytes })
	// Shapes are looked at less often as a run goes on, so their count need not rise evenly.
	counts := c.floors(func(e event) int64 { return int64(e.Shapes) })
	shapes, stillNew := counts[2]-counts[0], counts[2] > counts[1]
	// Steps that get larger need more for their own tensors, which is no leak.
	numbers := c.floors(func(e event) int64 { return e.Numbers })
	if tensors <= bytesPerNumber*(numbers[2]-numbers[0]) {
		tensors = 0
	}
	onMPS, steps := c[2][0].GPU == "mps", int64(c[2][0].Steps-c[0][0].Steps)
	grew := func(trend report.Trend, bytes int64) string {
		a.Run.Growth = &report.Growth{Trend: trend, BytesPerStep: bytes / steps}
		return fmt.Sprintf("grew by %s in %d steps", humanize.Bytes(uint64(bytes)), steps)
	}
	switch {
	case tensors >= notableGrowth && tensors >= other:
		return a.blameMemory(report.TensorsPileUp, "Tensors pile up on the GPU", "they "+grew(report.KeptTensors, tensors),
			"Keep numbers, not tensors, from one step to the next", "Use loss.item() in sums and lists, and .detach().cpu() for outputs that you need later.")
	case other >= notableGrowth && shapes >= fewestNewShapes && stillNew && onMPS:
		evidence := fmt.Sprintf("memory outside tensors %s, and at least %d of those had new shapes", grew(report.NewShapes, other), shapes)
		return a.blameMemory(report.ShapesFillMemory, "Memory grows with ever-new shapes", evidence, "Pad or crop the batches to a few fixed shapes",
			"MPS keeps a compiled graph for each shape that it has seen. From PyTorch 2.13, calling torch.mps.empty_cache() every few steps also frees them.")
	case other >= notableUnexplainedGrowth:
		return a.blameMemory(report.MemoryGrows, "Memory keeps growing", "it "+grew(report.Growing, other),
			"Find what each step keeps", "Look for a list or cache that only grows, or a loss that is summed without .item().")
	}
	a.Run.Growth = &report.Growth{Trend: report.Steady}
	swapping := a.finding(report.Swapping)
	if swapping == nil {
		return nil
	}
	swapping.Cause = "The program's memory was not growing: it is simply more than was free."
	return &report.Advice{Finding: report.Swapping, Change: "Use a smaller batch or model"}
}

func (a *Account) blameMemory(id, title, evidence, change, how string) *report.Advice {
	if swapping := a.finding(report.Swapping); swapping != nil {
		swapping.Fix = change + ": a smaller batch would only put it off."
	}
	a.warn(id, report.Code, title, evidence, change+". "+how)
	return &report.Advice{Finding: id, Change: change}
}
