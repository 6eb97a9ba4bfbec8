package report

import "slices"

// Status is the result of one check.
type Status string

// Statuses. Warned is a fault that spares ordinary training; Limited is a known limit of
// Metal; Errored means that the check could not run.
const (
	Passed  Status = "pass"
	Warned  Status = "warn"
	Limited Status = "limited"
	Failed  Status = "fail"
	Skipped Status = "skipped"
	Errored Status = "error"
)

// Devices.
const (
	GPU = "GPU"
	CPU = "CPU"
)

// ParallelID is the id of the check that runs the packages which use OpenMP in one process.
const ParallelID = "parallel"

// Check is one workload's result.
type Check struct {
	ID              string        `json:"id"`
	Framework       string        `json:"framework,omitempty"` // an id repeats for each one of an environment
	Title           string        `json:"title,omitempty"`
	Status          Status        `json:"status"`
	Device          string        `json:"device,omitempty"` // the one that really ran it
	Detail          string        `json:"detail,omitempty"`
	Seconds         float64       `json:"seconds,omitempty"`
	Losses          []float64     `json:"losses,omitempty"`
	ImagesPerSecond float64       `json:"images_per_second,omitempty"`
	Measurements    []Measurement `json:"measurements,omitempty"`
	Timings         []Timing      `json:"timings,omitempty"`
	Workaround      *Workaround   `json:"workaround,omitempty"` // only one that worked here
}

// Failed reports whether the check rules out a pass.
func (c Check) Failed() bool { return c.Status == Failed || c.Status == Errored }

// OnlyWrong keeps the measurements of the operations that got something wrong.
func (c Check) OnlyWrong() Check {
	wrong := map[string]bool{}
	for _, m := range c.Measurements {
		wrong[m.Operation] = wrong[m.Operation] || !m.OK()
	}
	c.Measurements = slices.DeleteFunc(slices.Clone(c.Measurements), func(m Measurement) bool { return !wrong[m.Operation] })
	return c
}

// Measurement is one comparison with a reference.
type Measurement struct {
	Operation string   `json:"operation"`
	Mode      string   `json:"mode"`            // eager or graph
	Quantity  string   `json:"quantity"`        // output or gradient
	Error     *float64 `json:"error,omitempty"` // absent if the result was not finite
	Tolerance float64  `json:"tolerance"`
	// Reduced marks an error that is within tolerance, and more than float32 explains.
	Reduced bool `json:"reduced_precision,omitempty"`
}

// OK reports whether the result is finite and within its tolerance.
func (m Measurement) OK() bool { return m.Error != nil && *m.Error <= m.Tolerance }

// Timing is one model's speed on one device.
type Timing struct {
	Model          string  `json:"model"`
	Device         string  `json:"device"`
	SecondsPerStep float64 `json:"seconds_per_step"`
}

// Workaround is code for the user to copy.
type Workaround struct {
	Title string `json:"title"`
	Code  string `json:"code"`
}
