package watch

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/charmbracelet/x/ansi"

	"metalready/probes/model/report"
)

// PythonEnd is how one of the Pythons that the command itself started came to its end.
type PythonEnd struct {
	Program   string            // its script, or -c
	Exception *report.Exception // that nothing caught; nil if it returned, or chose to exit
}

// PythonEnds gives them in order. One that a signal or native code ended is not among them.
func (o *Observed) PythonEnds() (ends []PythonEnd) {
	for _, e := range o.all("end") {
		end := PythonEnd{Program: e.Name}
		if e.Type != "" {
			end.Exception = &report.Exception{Type: e.Type, Message: strings.Join(strings.Fields(e.Reason), " "), File: e.File, Line: e.Line}
		}
		ends = append(ends, end)
	}
	return ends
}

// LastEnd is nil where no Python is known to have come to an end.
func (o *Observed) LastEnd() *PythonEnd {
	ends := o.PythonEnds()
	if len(ends) == 0 {
		return nil
	}
	return &ends[len(ends)-1]
}

// FatalSignal gives the signal that ended the program, or the last command of a shell script, or 0.
func (o *Observed) FatalSignal() syscall.Signal {
	const shellsOffset, mostSignals = 128, 32
	if o.Signal == 0 && !o.isPython && o.Status > shellsOffset && o.Status < shellsOffset+mostSignals {
		return syscall.Signal(o.Status - shellsOffset)
	}
	return o.Signal
}

const keyboardInterrupt = "KeyboardInterrupt"

// Interruption gives the signal that asked the program to stop, if that is why it ended, or else 0.
// Many programs catch such a signal, save their work and exit with a status of their own.
func (o *Observed) Interruption() syscall.Signal {
	signal, last := o.FatalSignal(), o.LastEnd()
	switch {
	case slices.Contains([]syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE}, signal):
		return signal
	case signal != 0 || o.Status == 0:
		return 0
	case last == nil || last.Exception == nil:
		return o.AskedToEnd
	case last.Exception.Type == keyboardInterrupt:
		return syscall.SIGINT
	case last.Exception.Type == "BrokenPipeError" && o.wasUnread:
		return syscall.SIGPIPE
	}
	return 0
}

// WasInterrupted reports whether a signal that asks a program to stop ended it.
func (o *Observed) WasInterrupted() bool { return o.Interruption() != 0 }

var (
	dumpedFrame = regexp.MustCompile(`(?m)^  File "(.+)", line (\d+) in `)
	notUsers    = regexp.MustCompile(`^<|-packages/|/lib/python\d|/metalready_watch/`)
)

// StoppedAt gives the user's innermost line that was running when it was stopped, as far as that is known.
func (o *Observed) StoppedAt() report.Place {
	if last := o.LastEnd(); last != nil && last.Exception != nil && last.Exception.Type == keyboardInterrupt {
		return report.Place{File: last.Exception.File, Line: last.Exception.Line}
	}
	lastStack := o.stacksAtSignals[max(0, strings.LastIndex(o.stacksAtSignals, "(most recent call first)")):]
	for _, frame := range dumpedFrame.FindAllStringSubmatch(lastStack, -1) {
		if !notUsers.MatchString(frame[1]) {
			line, _ := strconv.Atoi(frame[2])
			return report.Place{File: unescapeDumped(frame[1]), Line: line}
		}
	}
	return report.Place{}
}

// unescapeDumped undoes faulthandler's \xe9 and \u4e2d, in which \x too stands for a whole character.
func unescapeDumped(name string) string {
	plain, err := strconv.Unquote(`"` + strings.ReplaceAll(name, `\x`, `\u00`) + `"`)
	if err != nil {
		return name
	}
	return plain
}

// LastLines gives the end of what it printed, as a terminal would show it.
func (o *Observed) LastLines() (lines []string) {
	const mostLines, widest = 12, 300
	for _, line := range slices.Backward(strings.Split(o.lastPrinted, "\n")) {
		line = strings.TrimRight(ansi.Strip(strings.ToValidUTF8(line, "")), "\r \t")
		line = line[strings.LastIndexByte(line, '\r')+1:] // a progress bar's last state
		if line != "" {
			lines = append(lines, ansi.Truncate(line, widest, "…"))
		}
		if len(lines) == mostLines {
			break
		}
	}
	slices.Reverse(lines)
	return lines
}
