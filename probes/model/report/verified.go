package report

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"metalready/probes/base/lists"
)

// NoSuchOperation is the id of the finding for a name that --on-cpu was given in vain.
const NoSuchOperation = "no-such-operation"

// Verification is what came of repeating a run's work on the CPU.
type Verification struct {
	// Verified counts the different calls, by operation, types, layouts and shapes.
	Verified    int          `json:"verified,omitempty"`
	Operations  []string     `json:"verified_operations,omitempty"`
	NotVerified []Unverified `json:"not_verified,omitempty"`
	Wrong       []Wrong      `json:"wrong,omitempty"`
	NaN         *NaN         `json:"nan,omitempty"`
	MovedToCPU  []string     `json:"moved_to_cpu,omitempty"` // by --on-cpu, now or earlier
}

// Unverified is an operation, or a whole framework, that was not compared.
type Unverified struct {
	Name   string `json:"name"`
	Reason string `json:"reason"`
}

// Place is where in the user's code something happened.
type Place struct {
	Layer string `json:"layer,omitempty"`
	File  string `json:"file,omitempty"`
	Line  int    `json:"line,omitempty"`
}

// After puts the place after a name, as far as it is known.
func (p Place) After(name string) string {
	var parts []string
	if p.Layer != "" {
		parts = append(parts, "layer "+p.Layer)
	}
	if p.File != "" {
		parts = append(parts, filepath.Base(p.File)+", line "+strconv.Itoa(p.Line))
	}
	if parts == nil {
		return name
	}
	return name + " (" + strings.Join(parts, "; ") + ")"
}

// Wrong is an operation on which the GPU and the CPU disagree.
type Wrong struct {
	Name string `json:"name"` // as --on-cpu takes it
	Place
	// Error is the largest difference as a share of the largest right value, where there is one.
	Error       float64  `json:"error,omitempty"`
	How         string   `json:"how"`
	GradientOf  string   `json:"gradient_of,omitempty"` // in the backward pass, the operation at Line
	KnownFaults []string `json:"known_faults,omitempty"`
	Script      string   `json:"script,omitempty"`
}

// NaN is where a loss stopped being a finite number.
type NaN struct {
	Step         int    `json:"step"` // at which it was seen
	EarliestStep int    `json:"earliest_step"`
	Name         string `json:"name,omitempty"`
	Place
	CPUAgrees *bool `json:"cpu_agrees,omitempty"`
}

func (v Verification) facts() [][2]string {
	var verified string
	if v.Verified > 0 {
		outcome := "the CPU agrees with all"
		if len(v.Wrong) > 0 {
			outcome = "the CPU disagrees with some"
		}
		verified = fmt.Sprintf("%s of %s; %s", Count(v.Verified, "different call"), Count(len(v.Operations), "operation"), outcome)
	}
	var moved string
	if v.MovedToCPU != nil {
		moved = strings.Join(v.MovedToCPU, ", ") + ": on the CPU, as chosen for this project"
	}
	return [][2]string{{"Verified", verified}, {"Unverified", v.listUnverified()}, {"Moved", moved}}
}

func (v Verification) listUnverified() string {
	var reasons []string
	names := map[string][]string{}
	for _, one := range v.NotVerified {
		reasons = lists.AppendNew(reasons, one.Reason)
		names[one.Reason] = append(names[one.Reason], one.Name)
	}
	return strings.Join(lists.Map(reasons, func(reason string) string { return Few(names[reason]) + ": " + reason }), "\n")
}
