// Package watch runs the user's program with the Python in assets/watch, and judges what that noted.
package watch

import "metalready/probes/model/report"

// event is one line of events.jsonl. Any of the program's processes may write one.
type event struct {
	// Event is one of:
	//
	//	start      the watch was loaded
	//	end        a Process that no Python started has run Name; Type and Reason are of the exception that it died of
	//	framework  it was imported: Framework, Version, and GPU if one is there for it to use
	//	work       real computing ran on Device; Trained if that included gradients or an optimizer
	//	fallback   the operation Name ran on the CPU, among work on the GPU, for Reason
	//	redirect   Name, which asks for CUDA, was sent to Device
	//	refused    Name cannot work without CUDA
	//	memory     the framework has held Bytes on the GPU
	//	pace       the totals of a process's steps so far; Trained if those are backward passes
	//	verified   the operation Name was compared with the CPU
	//	unverified a call of Name was not, for Reason
	//	tally      a Process has had Count different calls verified; Reason is time if that ran out
	//	wrong      the CPU disagrees on Name, in the way of Reason, by Error
	//	nan        the loss was lost at Step, or in the Unread steps before; Reason says what is known of Name, where that began
	//	no-operator  Name cannot be moved to the CPU, since there is none such
	//	guard      the guard was put on for this run
	//	blind      Framework could not be watched, for Reason
	Event string `json:"event"`

	Framework string `json:"framework"` // its folder in assets/frameworks
	Version   string `json:"version"`
	GPU       string `json:"gpu"`    // the framework's name for it
	Device    string `json:"device"` // gpu or cpu; for a redirect, mps or cpu
	Trained   bool   `json:"trained"`
	Name      string `json:"name"`
	// Reason for a fallback is no-kernel, type (there is no kernel for Type) or asked (the code put it there).
	Reason string `json:"reason"`
	Type   string `json:"type"`
	Layer  string `json:"layer"`
	File   string `json:"file"` // with Line, the user's own code that led to it
	Line   int    `json:"line"`
	Bytes  int64  `json:"bytes"`

	Count  int     `json:"count"`
	Step   int     `json:"step"`
	Unread int     `json:"unread"`
	Error  float64 `json:"error"`
	Of     string  `json:"of"` // in a backward pass, the operation whose gradient Name serves

	pace
}

func (e event) place() report.Place { return report.Place{Layer: e.Layer, File: e.File, Line: e.Line} }
