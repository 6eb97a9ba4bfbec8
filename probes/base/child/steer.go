package child

import (
	"context"
	"os"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// A cancelled program has this long to save its work, and then this long to heed SIGTERM.
const patienceAfterInterrupt, patienceAfterTerminate = 10 * time.Second, 3 * time.Second

// helm signals a Program.
type helm struct {
	// target is the program, or with a negative number its group.
	target int
	// offspring lists the processes that it has started, and may be nil.
	offspring  func() []int
	strays     []int // those outside the target, as torchrun's workers are
	askedToEnd syscall.Signal
}

// steer passes signals on until the program has ended. After a cancellation it returns only when
// all that the program started has ended too.
func (h *helm) steer(ctx context.Context, signals <-chan os.Signal, ended <-chan struct{}) {
	for ctx.Err() == nil {
		select {
		case got := <-signals:
			if got == syscall.SIGINT || got == syscall.SIGTERM || got == syscall.SIGHUP {
				h.askedToEnd = got.(syscall.Signal)
			}
			if isTyped := (got == syscall.SIGINT || got == syscall.SIGQUIT) && h.target > 0 && InForeground(); !isTyped {
				_ = syscall.Kill(h.target, got.(syscall.Signal))
			}
		case <-ctx.Done():
		case <-ended:
			return
		}
	}
	h.findStrays()
	if h.target > 0 { // as Ctrl-C does, reach the children that share the app's group
		h.signalAll(syscall.SIGINT)
	} else {
		_ = syscall.Kill(h.target, syscall.SIGINT)
	}
	_ = syscall.Kill(h.target, syscall.SIGCONT)
	select {
	case <-ended:
	case <-time.After(patienceAfterInterrupt):
	}
	for _, next := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		h.findStrays()
		h.signalAll(next)
		for deadline := time.Now().Add(patienceAfterTerminate); h.signalAll(0) && time.Now().Before(deadline); {
			time.Sleep(10 * time.Millisecond)
		}
	}
}

func (h *helm) findStrays() {
	if h.offspring == nil {
		return
	}
	for _, pid := range h.offspring() {
		group, err := unix.Getpgid(pid)
		if err == nil && group != -h.target && pid != h.target && !slices.Contains(h.strays, pid) {
			h.strays = append(h.strays, pid)
		}
	}
}

// signalAll reports whether any was there to be signalled.
func (h *helm) signalAll(signal syscall.Signal) bool {
	h.strays = slices.DeleteFunc(h.strays, func(pid int) bool { return syscall.Kill(pid, signal) != nil })
	return syscall.Kill(h.target, signal) == nil || len(h.strays) > 0
}
