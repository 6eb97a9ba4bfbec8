package report

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

// The ids of what makes a run slow, or fills its memory.
const (
	SlowData         = "slow-data"
	WorkersRestarted = "workers-restarted"
	ShapesFillMemory = "shapes-fill-memory"
	TensorsPileUp    = "tensors-pile-up"
	MemoryGrows      = "memory-grows"
)

// Steps is where the time went from a run's first step to its last. The parts add up to Seconds.
type Steps struct {
	Count   int     `json:"count"`
	Seconds float64 `json:"seconds"`
	// Data is absent where no DataLoader was used, and loading then counts as computing.
	Data      *float64 `json:"waiting_for_data_seconds,omitempty"`
	Workers   float64  `json:"starting_workers_seconds,omitempty"`
	Fallbacks float64  `json:"falling_back_seconds,omitempty"`
	Computing float64  `json:"computing_seconds"` // and all else that the program does between steps
}

// Share words a part of the time as a percentage.
func (s *Steps) Share(seconds float64) string { return fmt.Sprintf("%.0f%%", 100*seconds/s.Seconds) }

func (s *Steps) String() string {
	if s == nil {
		return ""
	}
	var parts []string
	add := func(seconds float64, what string) {
		if share := s.Share(seconds); share != "0%" {
			parts = append(parts, share+" "+what)
		}
	}
	if s.Data != nil {
		add(*s.Data, "waiting for data")
	}
	add(s.Workers, "starting workers")
	add(s.Fallbacks, "falling back")
	if s.Data != nil {
		add(s.Computing, "computing")
	} else {
		add(s.Computing, "computing or loading (it has no DataLoader to time)")
	}
	return fmt.Sprintf("%d of %s each: %s", s.Count, Lasting(s.Seconds/float64(s.Count)), strings.Join(parts, ", "))
}

// Lasting words a time to two or three digits.
func Lasting(seconds float64) string {
	lasted := time.Duration(seconds * float64(time.Second))
	return lasted.Round(time.Duration(math.Pow10(int(math.Log10(float64(max(lasted, 100)))) - 1))).String()
}

// Trend is how a run's memory fared once it was under way.
type Trend string

// Trends.
const (
	Steady      Trend = "steady"
	NewShapes   Trend = "new-shapes"
	KeptTensors Trend = "kept-tensors"
	Growing     Trend = "growing"
)

// Growth is the course of a run's memory over the last three quarters of its steps.
type Growth struct {
	Trend        Trend `json:"trend"`
	BytesPerStep int64 `json:"bytes_per_step,omitempty"`
}

func (g *Growth) String() string {
	if g == nil {
		return ""
	}
	if g.Trend == Steady {
		return "none to speak of, once under way"
	}
	where := map[Trend]string{NewShapes: ", with ever-new shapes", KeptTensors: ", in tensors that are kept"}
	return humanize.Bytes(uint64(g.BytesPerStep)) + " a step" + where[g.Trend]
}

// Advice is the one change that would help a run most.
type Advice struct {
	Finding string `json:"finding"` // the id of the one that has the evidence
	Change  string `json:"change"`
}

func (a *Advice) String() string {
	if a == nil {
		return ""
	}
	return a.Change
}
