package workload

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"metalready/probes/model/report"
)

// Speed times training steps on the subject's device, and on the CPU beside a GPU.
func (s Subject) Speed(ctx context.Context) (Result, error) {
	var result Result
	var timings []report.Timing
	for _, device := range slices.Compact([]string{report.CPU, s.Device}) {
		on := s
		on.Device = device
		o, err := on.run(ctx, job{workload: "speed"})
		if err != nil {
			return Result{}, err
		}
		var finished bool
		if result, finished = begin("speed", "Speed of the GPU against the CPU", o); finished {
			on.requireDevice(&result, o)
		}
		if result.Check.Failed() {
			return result, nil
		}
		for _, timing := range o.timings {
			timing.Device = device
			timings = append(timings, timing)
		}
	}
	result.Check.Timings, result.Check.Detail = timings, compareSpeeds(timings)
	return result, nil
}

func compareSpeeds(timings []report.Timing) string {
	var sentences []string
	for _, cpu := range timings {
		at := slices.IndexFunc(timings, func(t report.Timing) bool { return t.Model == cpu.Model && t.Device == report.GPU })
		switch {
		case cpu.Device != report.CPU:
		case at < 0:
			sentences = append(sentences, fmt.Sprintf("%s takes %.0f ms a step, with no GPU to compare.", cpu.Model, cpu.SecondsPerStep*1000))
		case cpu.SecondsPerStep < timings[at].SecondsPerStep:
			sentences = append(sentences, fmt.Sprintf("%s is quicker on the CPU, by %.1f times.", cpu.Model, timings[at].SecondsPerStep/cpu.SecondsPerStep))
		default:
			sentences = append(sentences, fmt.Sprintf("%s is quicker on the GPU, by %.1f times.", cpu.Model, cpu.SecondsPerStep/timings[at].SecondsPerStep))
		}
	}
	return strings.Join(sentences, " ")
}
