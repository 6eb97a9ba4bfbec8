package sharedtest

import (
	"os"
	"os/signal"
	"syscall"
)

// ResetSignalsForChildren makes a test's programs start as from a terminal, even under nohup or &.
// A child inherits a signal that is ignored, but not one that is caught.
func ResetSignalsForChildren() {
	for _, ending := range []os.Signal{syscall.SIGHUP, syscall.SIGINT} {
		if signal.Ignored(ending) {
			signal.Notify(make(chan os.Signal, 1), ending)
		}
	}
}
