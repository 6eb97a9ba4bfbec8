package watch

import (
	"cmp"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"

	"metalready/probes/model/report"
)

// A cause is named only if it took this much of the steps' time, and this long in all.
const (
	notableShare   = 0.3
	notableSeconds = 1.0
	// A shorter wait for a batch would not repay workers, and a few long ones are a busy machine's.
	notableWait     = 0.005
	fewestLongWaits = 5
	fewestSteps     = 3
)

// pace is what a pace event adds: one process's totals since its first step.
type pace struct {
	Process int   `json:"process"`
	Steps   int   `json:"steps"`
	Micros  int64 `json:"micros"`

	Batches    int   `json:"batches"`
	LongWaits  int   `json:"long_waits"`
	DataMicros int64 `json:"data_micros"` // less the time for which the GPU still had work
	// WorkerMicros went on starting and stopping workers, RestartMicros of it for data that had some before.
	WorkerMicros  int64 `json:"worker_micros"`
	Restarts      int   `json:"restarts"`
	RestartMicros int64 `json:"restart_micros"`
	// These three, like the event's File and Line, are of the loader that cost most.
	Workers    int    `json:"workers"`
	Persistent bool   `json:"persistent"`
	Obstacle   string `json:"obstacle"` // to giving it workers: keras, on-gpu, iterable or notebook

	Trainer bool `json:"trainer"` // Transformers' was imported

	FallbackMicros int64 `json:"fallback_micros"` // the event's Name took most of it

	// The least memory since the last event: in tensors on MPS, and in all else.
	TensorBytes int64 `json:"tensor_bytes"`
	OtherBytes  int64 `json:"other_bytes"`
	Shapes      int   `json:"shapes"`  // how many different sets of them the steps looked at had
	Numbers     int64 `json:"numbers"` // how many the latest such step computed
}

func seconds(micros int64) float64 { return float64(micros) / 1e6 }

// mainPace gives the pace events of the process that trained longest, or else stepped longest.
func (o *Observed) mainPace() []event {
	events := o.all("pace")
	if slices.ContainsFunc(events, func(e event) bool { return e.Trained }) {
		events = slices.DeleteFunc(events, func(e event) bool { return !e.Trained })
	}
	if len(events) == 0 {
		return nil
	}
	longest := slices.MaxFunc(events, func(a, b event) int { return cmp.Compare(a.Micros, b.Micros) })
	return slices.DeleteFunc(events, func(e event) bool { return e.Process != longest.Process })
}

// judgePace says where the steps' time went and how memory fared, and picks the one change to make.
func (a *Account) judgePace(events []event) {
	if len(events) == 0 || a.Run.Device == "" {
		return
	}
	last := events[len(events)-1]
	if last.Steps < fewestSteps || last.Micros == 0 {
		return
	}
	a.Run.Steps = stepsOf(last)
	forTime, forMemory := a.judgeTime(last), a.judgeGrowth(events)
	a.Run.Advice = cmp.Or(forTime, forMemory)
	if a.Run.SwapBytes > 0 && forMemory != nil { // swapping slows every part of a step
		a.Run.Advice = forMemory
	}
}

func stepsOf(e event) *report.Steps {
	steps := &report.Steps{Count: e.Steps, Seconds: seconds(e.Micros), Workers: seconds(e.WorkerMicros), Fallbacks: seconds(e.FallbackMicros)}
	if e.Batches > 0 {
		steps.Data = new(seconds(e.DataMicros))
	}
	steps.Computing = seconds(max(0, e.Micros-e.DataMicros-e.WorkerMicros-e.FallbackMicros))
	return steps
}

// judgeTime names the largest loss of time, if there is a notable one.
func (a *Account) judgeTime(e event) *report.Advice {
	steps := a.Run.Steps
	data, restarts := seconds(e.DataMicros), seconds(e.RestartMicros)
	if e.LongWaits < fewestLongWaits || data < notableWait*float64(e.Batches) {
		data = 0
	}
	lost := max(data, restarts, steps.Fallbacks)
	if lost < notableSeconds || lost < notableShare*steps.Seconds {
		return nil
	}
	cost := fmt.Sprintf("%s, or %s of the steps' time", report.Lasting(lost), steps.Share(lost))
	switch lost {
	case restarts:
		return a.blameRestarts(e, cost)
	case data:
		return a.blameData(e, cost)
	}
	return a.blameFallbacks(e, cost)
}

func (a *Account) blameRestarts(e event, cost string) *report.Advice {
	change := "Give the DataLoader persistent_workers=True"
	fix := change + ", and make it once, outside the loop over epochs. Data that is already in memory is quicker with num_workers=0."
	if e.Persistent {
		change = "Make the DataLoader once, outside the loop over epochs"
		fix = change + ". Its persistent workers end with it."
	}
	evidence := "starting them " + report.Count(e.Restarts, "more time") + " took " + cost + loaderPlace(e)
	a.warn(report.WorkersRestarted, report.Code, "The DataLoader's workers are started anew for each epoch", evidence, fix+optionNames(e))
	return &report.Advice{Finding: report.WorkersRestarted, Change: change}
}

func (a *Account) blameData(e event, cost string) *report.Advice {
	const cheaper = "decode, resize or tokenize the data once, and save the result"
	change := "Load the data in workers"
	fix := fmt.Sprintf("Give the DataLoader num_workers=%d and persistent_workers=True, with the program under `if __name__ == \"__main__\":`. Or %s.",
		min(4, runtime.NumCPU()), cheaper)
	switch {
	case e.Obstacle == "keras": // it makes the DataLoader itself
		change = "Load the data ahead of the steps"
		fix = "Give fit a keras.utils.PyDataset that has workers=4, or more than it has now. Or " + cheaper + "."
	case e.Obstacle == "on-gpu":
		change = "Keep the data set on the CPU, and move whole batches to the GPU"
		fix = change + ". Workers cannot use the GPU, so add them only after that."
	case e.Obstacle == "iterable" && e.Workers == 0:
		fix += " Each worker repeats all of an IterableDataset, unless that takes its own part by get_worker_info()."
	case e.Obstacle == "notebook" && e.Workers == 0:
		fix = "Move the data set's class to a .py file, since workers cannot import it from a notebook. Then give the DataLoader num_workers and persistent_workers=True."
	case e.Workers >= runtime.NumCPU()-1 && e.Workers > 0:
		change = "Make each item cheaper to load"
		fix = "There are no cores left for more workers, so " + cheaper + "."
	case e.Workers > 0:
		change = "Give the DataLoader more workers"
		fix = fmt.Sprintf("Raise num_workers from %d to %d. Or %s.", e.Workers, min(2*e.Workers, runtime.NumCPU()-1), cheaper)
	}
	a.warn(report.SlowData, report.Code, "The steps wait for their data", "waiting took "+cost+loaderPlace(e), fix+optionNames(e))
	return &report.Advice{Finding: report.SlowData, Change: change}
}

// blameFallbacks adds the cost to the finding that names them.
func (a *Account) blameFallbacks(e event, cost string) *report.Advice {
	finding := a.finding(report.RanOnCPU)
	if finding == nil {
		return nil
	}
	finding.Evidence += "; that took " + cost
	return &report.Advice{Finding: report.RanOnCPU, Change: "Replace " + e.Name + " with an operation that the GPU has"}
}

func (a *Account) finding(id string) *report.Finding {
	at := slices.IndexFunc(a.Findings, func(f report.Finding) bool { return f.ID == id })
	if at < 0 {
		return nil
	}
	return &a.Findings[at]
}

// optionNames serves those who never make the DataLoader themselves.
func optionNames(e event) string {
	if !e.Trainer {
		return ""
	}
	return " For Transformers' Trainer, the arguments are dataloader_num_workers and dataloader_persistent_workers."
}

func loaderPlace(e event) string {
	if e.File == "" {
		return ""
	}
	return fmt.Sprintf(" (%s, line %d)", filepath.Base(e.File), e.Line)
}
