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

// Turn is a locked file. One of them is the right to change things, which one instance has at
// a time; others stand for the use of an environment. The supervisors of the holder's children
// inherit File, so after a kill the lock is free only once the last child is gone.
type Turn struct {
	File  *os.File
	named bool
}

type holder struct {
	PID       int       `json:"pid"`
	Operation string    `json:"operation"`
	Since     time.Time `json:"since"`
}

// Acquire takes a lock for one holder alone. It waits for the children of a dead holder, and
// for those who only look, but not for anyone at work.
func Acquire(ctx context.Context, path, operation string) (*Turn, error) {
	return lock(ctx, path, operation, unix.LOCK_EX)
}

// Share takes a lock beside other sharers. One who only looks names no operation.
func Share(ctx context.Context, path, operation string) (*Turn, error) {
	return lock(ctx, path, operation, unix.LOCK_SH)
}

func lock(ctx context.Context, path, operation string, how int) (*Turn, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o644)
	if err != nil {
		return nil, err
	}
	if err := waitForLock(ctx, file, how); err != nil {
		file.Close()
		return nil, err
	}
	turn := &Turn{File: file, named: operation != "" && holdsOnlyAName(file)}
	if turn.named { // on a full disk the lock still works, without its holder's name
		_ = file.Truncate(0)
		_ = json.NewEncoder(file).Encode(holder{os.Getpid(), operation, time.Now()})
	}
	return turn, nil
}

// holdsOnlyAName is false for a file of the user's that happens to have the lock's path.
func holdsOnlyAName(file *os.File) bool {
	const start = `{"pid":`
	head := make([]byte, len(start))
	n, _ := file.ReadAt(head, 0)
	return n == 0 || string(head) == start
}

func waitForLock(ctx context.Context, file *os.File, how int) error {
	for started := time.Now(); ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
		if err := unix.Flock(int(file.Fd()), how|unix.LOCK_NB); !errors.Is(err, unix.EWOULDBLOCK) {
			return err
		}
		var who holder
		data, _ := os.ReadFile(file.Name())
		named := json.Unmarshal(data, &who) == nil && who.PID > 0
		// A killed holder looks alive until its parent reaps it, hence the short grace.
		if waited := time.Since(started); waited > 30*time.Second || waited > time.Second && named && unix.Kill(who.PID, 0) == nil {
			evidence := "it holds the file " + file.Name()
			if named {
				evidence = fmt.Sprintf("process %d has been running the %s since %s", who.PID, who.Operation, who.Since.Format(time.TimeOnly))
			}
			return report.NewProblem(report.Busy, "Another MetalReady is at work", evidence, "Wait for it to finish, or cancel it there. If it is one of your runs, `metalready stop` ends it.")
		}
	}
	return context.Cause(ctx)
}

// Release frees the lock. A second call does nothing.
func (t *Turn) Release() {
	if t.named {
		_ = t.File.Truncate(0)
	}
	_ = unix.Flock(int(t.File.Fd()), unix.LOCK_UN) // a closed file has the descriptor -1
	t.File.Close()
}
