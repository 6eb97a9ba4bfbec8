package cli

import (
	"fmt"
	"io"
	"time"

	"metalready/probes/progress"
)

// meter shows progress: on one changing line in a terminal, else now and then.
type meter struct {
	out      io.Writer
	terminal bool
	shown    time.Time
}

func newMeter(out io.Writer, terminal bool) *meter { return &meter{out: out, terminal: terminal} }

func (m *meter) show(event progress.Event) {
	switch event := event.(type) {
	case progress.Stage:
		m.clear()
		fmt.Fprintln(m.out, "→", event.Title)
	case progress.Transfer:
		m.status(event, event.Done == event.Total)
	case progress.Training:
		m.status(event, event.Step == event.Steps)
	}
}

func (m *meter) status(state fmt.Stringer, final bool) {
	pause, ending := 5*time.Second, "\n"
	if m.terminal {
		pause, ending = 100*time.Millisecond, ""
	}
	if final || time.Since(m.shown) >= pause {
		m.shown = time.Now()
		m.clear()
		fmt.Fprint(m.out, "  ", state, ending)
	}
}

func (m *meter) clear() {
	if m.terminal {
		fmt.Fprint(m.out, "\r\x1b[K")
	}
}
