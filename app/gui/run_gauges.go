package gui

import (
	"fmt"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"github.com/dustin/go-humanize"

	"metalready/probes/base/lists"
	"metalready/probes/base/progress"
)

// loadGauges is a row with a gauge for each figure of a run's load that is known.
type loadGauges struct {
	gpu, gpuMemory, cpu, memory *gauge
	content                     *fyne.Container
}

func newLoadGauges() *loadGauges {
	percent := func(value float64) string { return fmt.Sprintf("%.0f%%", value) }
	bytes := func(value float64) string { return humanize.Bytes(uint64(value)) }
	g := &loadGauges{
		gpu: newGauge("GPU", 100, percent), gpuMemory: newGauge("Mac's GPU memory", 1e9, bytes),
		cpu: newGauge("CPU", 100, percent), memory: newGauge("Memory", 1e9, bytes),
	}
	g.content = container.NewGridWithRows(1, g.gpu, g.gpuMemory, g.cpu, g.memory)
	return g
}

// set reports whether a gauge has appeared, for which the page must make room.
func (g *loadGauges) set(loads []progress.Load) (appeared bool) {
	show := func(in *gauge, figure func(progress.Load) *float64) {
		wasHidden := in.Hidden
		in.set(lists.Map(loads, figure))
		appeared = appeared || wasHidden && !in.Hidden
	}
	show(g.gpu, func(load progress.Load) *float64 { return load.GPUPercent })
	show(g.gpuMemory, func(load progress.Load) *float64 { return load.GPUBytes })
	show(g.cpu, func(load progress.Load) *float64 { return load.CPUPercent })
	show(g.memory, func(load progress.Load) *float64 { return load.Bytes })
	return appeared
}
