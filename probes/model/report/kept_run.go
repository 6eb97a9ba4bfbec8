package report

import (
	"path"
	"slices"
	"strings"
	"time"
)

// RunState says whether a run goes on, or how it came to its end.
type RunState string

// States of a run.
const (
	Running RunState = "running"
	Ended   RunState = "ended"
	Stopped RunState = "stopped"
	Lost    RunState = "lost" // its runner was killed, or the machine went down
)

// KeptRun is what a list says of one run of the user's.
type KeptRun struct {
	ID      string   `json:"id"`
	Program string   `json:"program"`
	State   RunState `json:"state"`
	// Command is the program with its arguments, as one would type it. It may hold secrets.
	Command string    `json:"command"`
	Env     string    `json:"env"`     // the environment's path
	Folder  string    `json:"folder"`  // that it ran in
	Project string    `json:"project"` // the folder of the project that it belongs to
	Started time.Time `json:"started"`
	// The rest is absent while it runs.
	Finished   time.Time `json:"finished,omitzero"`
	ExitStatus *int      `json:"exit_status,omitempty"`
	Verdict    Verdict   `json:"verdict,omitempty"`
	Summary    string    `json:"summary,omitempty"`
}

// Name is what to call a run in few words: its script, which says more than the python or bash before it.
func (r KeptRun) Name() string {
	for word := range strings.FieldsSeq(r.Command) {
		if slices.Contains([]string{".py", ".ipynb", ".sh"}, path.Ext(word)) && !strings.Contains(word, "=") {
			return path.Base(word)
		}
	}
	return path.Base(r.Program)
}
