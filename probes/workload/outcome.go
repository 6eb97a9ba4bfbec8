package workload

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"metalready/probes/base/child"
	"metalready/probes/base/progress"
	"metalready/probes/model/report"
)

// event is a line that harness.py wrote.
type event struct {
	report.Measurement
	Event, Text, Device string
	Steps, Images       int
	Loss                *float64
	Seconds             float64
	Float32             *float64 // the largest error that full precision explains
	Changed             bool
}

// outcome is everything that one Python process reported, and how it ended.
type outcome struct {
	sink progress.Sink

	doing          string
	device         string
	deviceEvidence string
	losses         []float64
	steps          int       // how many were promised
	secondsAnImage []float64 // of each step but the first, which also compiles
	weightsChanged bool
	measurements   []report.Measurement
	timings        []report.Timing
	traceback      string
	raised         map[string]string // the traceback of each operation that could not be measured
	imported, done bool
	faults         []faultTrial // in the order in which they were begun, after the workload was done
	failure        error
	seconds        float64

	mu      sync.Mutex
	printed []string // the end of its output
	aborted string   // a line that says that the GPU dropped work
}

func newOutcome(sink progress.Sink) *outcome {
	return &outcome{doing: "starting", sink: sink, raised: map[string]string{}}
}

func (o *outcome) record(line []byte) {
	var e event
	if json.Unmarshal(line, &e) != nil {
		return // without its events the workload cannot pass
	}
	switch e.Event {
	case "doing":
		if o.doing = e.Text; len(o.losses) == 0 { // then the steps speak for themselves
			o.sink(progress.Activity(e.Text))
		}
	case "device":
		o.device, o.deviceEvidence = e.Device, e.Text
	case "imported":
		o.imported, o.doing = true, "preparing the check"
	case "step":
		o.recordStep(e)
	case "weights":
		o.weightsChanged = e.Changed
	case "raised":
		o.raised[e.Operation] = e.Text
	case "measure":
		e.Reduced = e.OK() && e.Float32 != nil && *e.Error > *e.Float32
		o.measurements = append(o.measurements, e.Measurement)
	case "fault":
		o.recordFault(e)
	case "timing":
		o.timings = append(o.timings, report.Timing{Model: e.Text, SecondsPerStep: e.Seconds})
	case "error":
		o.traceback = e.Text
	case "done":
		o.done, o.doing = true, "exiting"
	}
}

func (o *outcome) recordStep(e event) {
	loss := math.NaN()
	if e.Loss != nil {
		loss = *e.Loss
	}
	o.losses, o.steps = append(o.losses, loss), e.Steps
	if len(o.losses) > 1 && e.Images > 0 {
		o.secondsAnImage = append(o.secondsAnImage, e.Seconds/float64(e.Images))
	}
	step := progress.Training{Step: len(o.losses), Steps: e.Steps, Loss: loss, Device: o.device, ImagesPerSecond: o.imagesPerSecond()}
	if step.ImagesPerSecond > 0 {
		step.Left = time.Duration(float64((e.Steps-step.Step)*batchSize) / step.ImagesPerSecond * float64(time.Second))
	}
	o.sink(progress.Activity(""))
	o.sink(step)
}

// imagesPerSecond is the median over recent steps, or 0 if there is none to go by.
func (o *outcome) imagesPerSecond() float64 {
	if seconds := median(last(o.secondsAnImage, 100)); seconds > 0 {
		return 1 / seconds
	}
	return 0
}

func (o *outcome) notePrinted(line string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.printed = last(append(o.printed, line), 200)
	// The frameworks carry on after this, with wrong numbers.
	if strings.Contains(line, "command buffer exited with error status") {
		o.aborted = line
	}
}

func last[T any](values []T, n int) []T { return values[max(0, len(values)-n):] }

func median(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

// output is the text in which the cause of a failure is to be found.
func (o *outcome) output() string {
	return strings.Join(o.printed, "\n") + "\n" + o.traceback
}

// onlyRaised reports whether an exception is all that went wrong.
func (o *outcome) onlyRaised() bool {
	finding := o.breakdown()
	return finding != nil && finding.ID == report.PythonError && o.traceback != "" && o.aborted == ""
}

// breakdown describes a process that did not finish its work, or gives nil.
func (o *outcome) breakdown() *report.Finding {
	const again = "Check again. If it repeats, take the next step that is offered."
	failure, failed := errors.AsType[*child.Error](o.failure)
	var finding report.Finding
	switch {
	case errors.Is(o.failure, errHung) || failed && failure.TimedOut > 0:
		finding = report.Broken(report.PythonHung, "Python hung while "+o.doing,
			fmt.Sprintf("It made no progress for %s, and was stopped.", patience()),
			"Close programs that use much memory and check again. If it repeats, try another framework, or another version of it.")
	case failed && failure.StartError != "":
		finding = report.Broken(report.PythonMissing, "Python could not start", failure.StartError, again)
	case failed && failure.Signal != 0:
		finding = report.Broken(report.PythonCrashed, fmt.Sprintf("Python %s while %s", failure.Ending(), o.doing), lastLine(o.output()), again)
	case o.traceback != "":
		finding = report.Broken(report.PythonError, "Python raised an error while "+o.doing, LastError(o.traceback), again)
	case o.aborted != "":
		finding = report.Broken(report.CommandBufferError, "The GPU dropped some of its work", o.aborted,
			"Close other programs that use the GPU and check again. If it repeats, use the CPU.")
	case o.failure != nil || !o.done:
		finding = report.Broken(report.PythonError, "Python stopped early while "+o.doing, cmp.Or(lastLine(o.output()), fmt.Sprint(o.failure)), again)
	default:
		return nil
	}
	return &finding
}

func lastLine(text string) string {
	text = strings.TrimSpace(text)
	if _, fatal, ok := strings.Cut(text, "Fatal Python error: "); ok { // its last line only lists modules
		first, _, _ := strings.Cut(fatal, "\n")
		return "Fatal Python error: " + first
	}
	return shorten(text[strings.LastIndex(text, "\n")+1:])
}

// LastError gives a traceback's final exception, which may span lines.
func LastError(traceback string) string {
	lines := strings.Split(strings.TrimSpace(traceback), "\n")
	for i, line := range slices.Backward(lines) {
		if name, _, _ := strings.Cut(line, ":"); !strings.Contains(name, " ") && (strings.HasSuffix(name, "Error") || strings.HasSuffix(name, "Exception")) {
			return shorten(strings.Join(strings.Fields(strings.Join(lines[i:], " ")), " "))
		}
	}
	return lastLine(traceback)
}

func shorten(text string) string {
	const most = 400
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + "…"
}
