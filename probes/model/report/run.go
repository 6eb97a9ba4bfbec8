package report

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"metalready/probes/base/lists"
)

// Run is what the user's own program did.
type Run struct {
	ID         string  `json:"id,omitempty"` // absent if it could not be kept
	Program    string  `json:"program"`
	ExitStatus int     `json:"exit_status"`
	Signal     string  `json:"signal,omitempty"`
	Stop       *Stop   `json:"stopped,omitempty"`
	Seconds    float64 `json:"seconds"`
	// Device did the work: GPU if it did any, else CPU. It is absent where no framework computed.
	Device     string    `json:"device,omitempty"`
	Trained    bool      `json:"trained,omitempty"`
	Frameworks []Package `json:"frameworks,omitempty"`
	OnCPU      []Detour  `json:"on_cpu"`               // operations that fell back
	Redirected []Detour  `json:"redirected,omitempty"` // what asked for CUDA
	Guarded    bool      `json:"guarded,omitempty"`    // for this run only
	PeakBytes  int64     `json:"peak_memory_bytes,omitempty"`
	GPUBytes   int64     `json:"peak_gpu_memory_bytes,omitempty"`
	SwapBytes  int64     `json:"swapped_bytes,omitempty"`
	GPUSeconds float64   `json:"gpu_seconds,omitempty"` // that Apple's GPU spent on this program
	Steps      *Steps    `json:"steps,omitempty"`
	Growth     *Growth   `json:"memory_growth,omitempty"`
	Advice     *Advice   `json:"advice,omitempty"`
	Verification
	Wrote []string `json:"wrote,omitempty"` // the project's files that changed meanwhile
	// IsUnderWay marks a run that has only been started, of which nothing else is known yet.
	IsUnderWay bool `json:"-"`
}

// MarshalJSON gives a run that is under way no exit status.
func (r Run) MarshalJSON() ([]byte, error) {
	type ended Run
	if r.IsUnderWay {
		return json.Marshal(map[string]string{"id": r.ID, "program": r.Program})
	}
	return json.Marshal(ended(r))
}

// Detour is something that ran elsewhere than it was meant to.
type Detour struct {
	Name   string `json:"name"`
	Reason string `json:"reason"`
	Place
}

func (d Detour) String() string { return d.After(d.Name) + ": " + d.Reason }

// Facts words a run as labels and values. A value that is not known is "".
func (r Run) Facts() [][2]string {
	size := func(before string, bytes int64, after string) string {
		if bytes == 0 {
			return ""
		}
		return before + humanize.Bytes(uint64(bytes)) + after
	}
	var onGPU string
	if r.GPUSeconds > 0 {
		onGPU = ", of which the GPU worked for it at least " + Lasting(r.GPUSeconds)
	}
	return slices.Concat([][2]string{{"Device", r.Device}, {"With", List(r.Frameworks)}}, r.facts(), [][2]string{
		{"On the CPU", listDetours(r.OnCPU)},
		{"Redirected", listDetours(r.Redirected)},
		{"Memory", size("", r.PeakBytes, " at its most") + size(", and ", r.GPUBytes, " on the GPU")},
		{"Growth", r.Growth.String()},
		{"Swapping", size("the swap grew by ", r.SwapBytes, "")},
		{"Time", time.Duration(r.Seconds*float64(time.Second)).Round(100*time.Millisecond).String() + onGPU},
		{"Steps", r.Steps.String()},
		{"Try first", r.Advice.String()},
		{"Changed", Few(lists.Map(r.Wrote, filepath.Base))},
	})
}

func listDetours(detours []Detour) string {
	const shown = 30
	lines := lists.Map(detours[:min(len(detours), shown)], Detour.String)
	if len(detours) > shown {
		lines = append(lines, "and "+strconv.Itoa(len(detours)-shown)+" more, which the report in JSON lists")
	}
	return strings.Join(lines, "\n")
}

// PastRun is what is remembered of a run. Its arguments are not, since they may hold secrets.
type PastRun struct {
	Time    time.Time `json:"time"`
	Program string    `json:"program"`
	Module  bool      `json:"module,omitempty"`
	Verdict Verdict   `json:"verdict"`
	Summary string    `json:"summary"`
}
