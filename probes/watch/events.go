// Package watch runs the user's program with the Python in assets/watch, and judges what that noted.
package watch

// event is one line of events.jsonl. Any of the program's processes may write one.
type event struct {
	// Event is one of:
	//
	//	start      the watch was loaded
	//	framework  it was imported: Framework, Version, and GPU if one is there for it to use
	//	work       real computing ran on Device; Trained if that included gradients or an optimizer
	//	fallback   the operation Name ran on the CPU, among work on the GPU, for Reason
	//	redirect   Name, which asks for CUDA, was sent to Device
	//	refused    Name cannot work without CUDA
	//	memory     the framework has held Bytes on the GPU
	//	pace       the totals of a process's steps so far; Trained if those are backward passes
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

	pace
}
