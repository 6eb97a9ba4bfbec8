package child

import (
	"fmt"
	"path/filepath"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Error is a process that did not end with status 0. One of the four causes is set.
type Error struct {
	Program    string
	ExitStatus int
	Signal     syscall.Signal
	TimedOut   time.Duration
	StartError string
	Tail       string // the end of its output
}

// Ending says how the process ended, as a phrase that follows the program's name.
func (e *Error) Ending() string {
	switch {
	case e.StartError != "":
		return "could not start (" + e.StartError + ")"
	case e.TimedOut > 0:
		return fmt.Sprintf("did not finish within %s and was stopped", e.TimedOut)
	case e.Signal != 0:
		return fmt.Sprintf("was ended by signal %s (%s)", unix.SignalName(e.Signal), e.Signal)
	}
	return fmt.Sprintf("ended with status %d", e.ExitStatus)
}

func (e *Error) Error() string {
	message := filepath.Base(e.Program) + " " + e.Ending()
	if e.Tail != "" {
		message += ":\n" + e.Tail
	}
	return message
}
