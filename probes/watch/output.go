package watch

import (
	"io"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"github.com/creack/pty"
	"golang.org/x/term"
)

// tailSize is how much of the end of a program's errors is kept for Explain.
const tailSize = 128 << 10

// tail passes output on, and remembers its end.
type tail struct {
	to   io.Writer
	mu   sync.Mutex
	kept []byte
}

func (t *tail) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.kept = append(t.kept, data...); len(t.kept) > 2*tailSize {
		t.kept = t.kept[:copy(t.kept, t.kept[len(t.kept)-tailSize:])]
	}
	return t.to.Write(data)
}

// between lets the app write to the same place.
func (t *tail) between(write func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	write()
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(t.kept)
}

// streams are what the program writes to. Its errors pass through the app, since Apple's
// libraries print their last words there.
type streams struct {
	out, err io.Writer
	tail     *tail
	close    func() // returns once all has been passed on
}

// tap keeps a terminal a terminal. Where both streams lead to one place they go through one
// pipe, which keeps their order.
func tap(out, errors io.Writer) streams {
	s := streams{out: out, tail: &tail{to: errors}, close: func() {}}
	s.err = s.tail
	if terminal, ok := errors.(*os.File); ok && term.IsTerminal(int(terminal.Fd())) {
		s.throughTerminal(terminal)
	}
	if samePlace(out, errors) {
		s.out = s.err
	}
	return s
}

func (s *streams) throughTerminal(real *os.File) {
	ours, theirs, err := pty.Open()
	if err != nil {
		return
	}
	_, _ = term.MakeRaw(int(theirs.Fd())) // the real one does the translating
	_ = pty.InheritSize(real, theirs)
	resized, copied := make(chan os.Signal, 1), make(chan struct{})
	signal.Notify(resized, syscall.SIGWINCH)
	go func() {
		for range resized {
			_ = pty.InheritSize(real, ours)
		}
	}()
	go func() {
		defer close(copied)
		_, _ = io.Copy(s.tail, ours)
	}()
	s.err, s.close = theirs, func() {
		signal.Stop(resized)
		close(resized)
		theirs.Close()
		select {
		case <-copied:
		case <-time.After(time.Second): // a child of the program still has it open
		}
		ours.Close()
	}
}

func samePlace(a, b io.Writer) bool {
	first, isFile := a.(*os.File)
	second, isFileToo := b.(*os.File)
	if !isFile || !isFileToo {
		return a == b
	}
	one, err := first.Stat()
	other, otherErr := second.Stat()
	return err == nil && otherErr == nil && os.SameFile(one, other)
}
