package txn

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"

	"metalready/probes/model/report"
)

// Turn is held by the one instance that may change things. Its children's supervisors
// inherit File, so after a kill the turn is free only once the last child is gone.
type Turn struct{ File *os.File }

type holder struct {
	PID       int       `json:"pid"`
	Operation string    `json:"operation"`
	Since     time.Time `json:"since"`
}

// Acquire takes the turn, by locking a file. It waits for the children of a dead holder, but not for a living one.
func Acquire(ctx context.Context, path, operation string) (*Turn, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o644)
	if err != nil {
		return nil, err
	}
	if err := waitForLock(ctx, file); err != nil {
		file.Close()
		return nil, err
	}
	// On a full disk the turn still works, without its holder's name.
	_ = file.Truncate(0)
	_ = json.NewEncoder(file).Encode(holder{os.Getpid(), operation, time.Now()})
	return &Turn{File: file}, nil
}

func waitForLock(ctx context.Context, file *os.File) error {
	for started := time.Now(); ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
		if err := unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB); !errors.Is(err, unix.EWOULDBLOCK) {
			return err
		}
		var who holder
		data, _ := os.ReadFile(file.Name())
		named := json.Unmarshal(data, &who) == nil && who.PID > 0
		// A killed holder looks alive until its parent reaps it, hence the short grace.
		if waited := time.Since(started); waited > 30*time.Second || waited > time.Second && named && unix.Kill(who.PID, 0) == nil {
			evidence := "its lock is " + file.Name()
			if named {
				evidence = fmt.Sprintf("process %d has been running the %s since %s", who.PID, who.Operation, who.Since.Format(time.TimeOnly))
			}
			return report.NewProblem(report.Busy, "Another MetalReady is at work", evidence, "Wait for it to finish, or cancel it there.")
		}
	}
	return context.Cause(ctx)
}

// Release frees the turn.
func (t *Turn) Release() {
	_ = unix.Flock(int(t.File.Fd()), unix.LOCK_UN)
	t.File.Close()
}
