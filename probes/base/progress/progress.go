// Package progress carries what a running job tells whoever is watching.
package progress

import (
	"context"
	"fmt"
	"time"

	"github.com/dustin/go-humanize"
)

// Event is one of Stage, Activity, Transfer, Training, Load or Line.
type Event interface{ isEvent() }

// Stage says that a part of the job has begun.
type Stage struct {
	ID    string
	Title string
}

// The stages.
const (
	StageMiniforge = "miniforge"
	StageResolve   = "resolve"
	StageBuild     = "build"
	StageDownload  = "download"
	StageInstall   = "install"
	StageVerify    = "verify"
	StageCheck     = "check"
	StageRestore   = "restore"
	StageDelete    = "delete"
	StagePack      = "pack"
	StageUnpack    = "unpack"
)

// Activity says what the current stage is busy with, or with "" that it no longer is.
type Activity string

// Transfer counts the bytes of the current stage's downloads.
type Transfer struct{ Done, Total int64 }

// Training is one finished training step.
type Training struct {
	Step, Steps     int
	Loss            float64 // may be NaN
	ImagesPerSecond float64 // 0 until a step after the first, which also compiles
	Left            time.Duration
	Device          string
}

// Load is how busy the machine is with the user's program. What cannot be read is nil.
type Load struct {
	CPUPercent, Bytes    *float64 // of the program and its children; one busy core is 100
	GPUPercent, GPUBytes *float64 // the load is the program's own where that can be read; the memory is the whole machine's
}

// Line is a line of the log.
type Line string

func (Stage) isEvent()    {}
func (Activity) isEvent() {}
func (Transfer) isEvent() {}
func (Training) isEvent() {}
func (Load) isEvent()     {}
func (Line) isEvent()     {}

// Sink receives events, possibly from several goroutines.
type Sink func(Event)

// Discard is the sink of a job that nobody watches.
func Discard(Event) {}

// Logf sends a line.
func (s Sink) Logf(format string, args ...any) { s(Line(fmt.Sprintf(format, args...))) }

func (t Transfer) String() string {
	return humanize.Bytes(uint64(t.Done)) + " of " + humanize.Bytes(uint64(t.Total))
}

func (t Training) String() string {
	text := fmt.Sprintf("step %d of %d, loss %.3f", t.Step, t.Steps, t.Loss)
	if t.ImagesPerSecond > 0 {
		text += fmt.Sprintf(", %.0f images a second, %s left", t.ImagesPerSecond, t.Left.Round(time.Second))
	}
	return text
}

// Clock words the time that has gone, such as 1:05.
func Clock(gone time.Duration) string {
	seconds := int(gone.Seconds())
	if seconds >= 3600 {
		return fmt.Sprintf("%d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
	}
	return fmt.Sprintf("%d:%02d", seconds/60, seconds%60)
}

type sinkKey struct{}

// With gives a context whose work tells sink what it is busy with.
func With(ctx context.Context, sink Sink) context.Context {
	return context.WithValue(ctx, sinkKey{}, sink)
}

// From gives the sink of a context, or Discard.
func From(ctx context.Context) Sink {
	if sink, ok := ctx.Value(sinkKey{}).(Sink); ok {
		return sink
	}
	return Discard
}
