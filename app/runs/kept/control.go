package kept

import (
	"context"
	"encoding/json"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"metalready/probes/base/plainfile"
	"metalready/probes/base/progress"
	"metalready/probes/model/report"
)

// Others reach a run through files in its folder. A process's number may be another's by then.

const inputName = "input"

// AskToStop has whoever attends the run stop it.
func (r Run) AskToStop() error { return os.WriteFile(r.file("stop"), nil, 0o600) }

// AwaitStop returns true when the run is asked to stop, and false when ctx ends.
func (r Run) AwaitStop(ctx context.Context) bool {
	for !plainfile.Present(r.file("stop")) {
		select {
		case <-ctx.Done():
			return false
		case <-time.After(100 * time.Millisecond):
		}
	}
	return true
}

// OpenInput gives what others type to the run. It is a pipe, so that a password is never on disk.
func (r Run) OpenInput() (input *os.File, done func(), err error) {
	path := r.file(inputName)
	if err := unix.Mkfifo(path, 0o600); err != nil {
		return nil, nil, err
	}
	input, err = os.OpenFile(path, os.O_RDWR, 0) // as a writer too, it outlasts each typist
	return input, func() {
		input.Close()
		_ = os.Remove(path)
	}, err
}

// Type fails if no one is reading.
func (r Run) Type(text string) error {
	input, err := os.OpenFile(r.file(inputName), os.O_WRONLY|unix.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer input.Close()
	_ = input.SetWriteDeadline(time.Now().Add(5 * time.Second)) // a Mac has none for such a pipe, and fails at once
	_, err = input.WriteString(text)
	return err
}

// Live is how a run is faring.
type Live struct {
	Loads    []progress.Load  `json:"loads"` // one a second, the oldest first
	Alerts   []string         `json:"alerts"`
	Ahead    []report.Finding `json:"ahead"` // the lines that will not work here
	LastLine string           `json:"-"`
}

// SaveLive is called each second, so it does not wait for the disk.
func (r Run) SaveLive(live Live) {
	data, _ := json.Marshal(live)
	if draft := r.file("live.new"); os.WriteFile(draft, data, 0o600) == nil {
		_ = os.Rename(draft, r.file("live.json"))
	}
}

// Live gives what was last saved, or nothing.
func (r Run) Live() (live Live) {
	if data, err := plainfile.Read(r.file("live.json"), 1<<24); err == nil {
		_ = json.Unmarshal(data, &live)
	}
	return live
}
