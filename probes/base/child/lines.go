package child

import (
	"io"
	"strings"
	"sync"
)

const (
	tailLines = 60
	maxLine   = 16 << 10
)

// lineWriter splits output into lines and remembers the last of them.
type lineWriter struct {
	emit func(string)

	mu      sync.Mutex
	pending []byte
	last    []string
}

func (w *lineWriter) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, b := range p {
		if b == '\n' || b == '\r' {
			w.endLine()
		} else if w.pending = append(w.pending, b); len(w.pending) >= maxLine {
			w.endLine()
		}
	}
	return len(p), nil
}

func (w *lineWriter) endLine() {
	line := strings.ToValidUTF8(string(w.pending), "?")
	w.pending = w.pending[:0]
	if strings.TrimSpace(line) == "" {
		return
	}
	if w.last = append(w.last, line); len(w.last) > tailLines {
		w.last = w.last[1:]
	}
	if w.emit != nil {
		w.emit(line)
	}
}

func (w *lineWriter) Close() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.endLine()
	return nil
}

func (w *lineWriter) tail() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return strings.Join(w.last, "\n")
}

// Lines gives a writer that calls emit with each line. Closing it gives the last.
func Lines(emit func(line string)) io.WriteCloser { return &lineWriter{emit: emit} }
