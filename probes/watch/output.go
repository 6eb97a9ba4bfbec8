package watch

import (
	"errors"
	"io"
	"os"
	"os/signal"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/creack/pty"
	"golang.org/x/term"
)

// tailSize is how much of the end of a program's errors is kept for Explain.
const tailSize = 128 << 10

// The size of a detached run's terminal.
const ownColumns, ownRows = 100, 30

// tail passes output on, and remembers its end.
type tail struct {
	to   io.Writer
	mu   sync.Mutex
	kept []byte
	// isUnread says that the reader has gone, as head does.
	isUnread atomic.Bool
}

func (t *tail) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.kept = append(t.kept, data...); len(t.kept) > 2*tailSize {
		t.kept = t.kept[:copy(t.kept, t.kept[len(t.kept)-tailSize:])]
	}
	n, err := t.to.Write(data)
	if errors.Is(err, syscall.EPIPE) {
		t.isUnread.Store(true)
	}
	return n, err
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

// streams are what the program reads and writes. All that it prints passes through the app, to be
// kept, and since Apple's libraries print their last words there.
type streams struct {
	in       io.Reader
	out, err io.Writer
	tail     *tail
	outTail  tail // empty unless the output goes elsewhere than the errors
	closers  []func()
}

// close returns once all has been passed on.
func (s *streams) close() {
	for _, close := range s.closers {
		close()
	}
}

// tap keeps a terminal a terminal. Where both streams lead to one place they go through one
// pipe, which keeps their order.
func tap(in io.Reader, out, errorsOut, copy io.Writer) *streams {
	s := &streams{in: in, tail: &tail{to: io.MultiWriter(copy, errorsOut)}}
	s.err = s.like(errorsOut, s.tail)
	if s.out = s.err; !samePlace(out, errorsOut) {
		s.outTail.to = io.MultiWriter(copy, out)
		s.out = s.like(out, &s.outTail)
	}
	return s
}

// like gives a way to a writer, which is a terminal of the same size if real is one.
func (s *streams) like(real, to io.Writer) io.Writer {
	terminal, isFile := real.(*os.File)
	if !isFile || !term.IsTerminal(int(terminal.Fd())) {
		return to
	}
	ours, theirs, err := pty.Open()
	if err != nil {
		return to
	}
	_, _ = term.MakeRaw(int(theirs.Fd())) // the real one does the translating
	_ = pty.InheritSize(terminal, theirs)
	resized := make(chan os.Signal, 1)
	signal.Notify(resized, syscall.SIGWINCH)
	go func() {
		for range resized {
			_ = pty.InheritSize(terminal, ours)
		}
	}()
	s.closers = append(s.closers, func() {
		signal.Stop(resized)
		close(resized)
	})
	s.passOn(ours, theirs, to)
	return theirs
}

// ownTerminal gives a program that has none a terminal, so that it draws its bars and asks its
// questions as usual. typed may be nil.
func ownTerminal(typed io.Reader, copy io.Writer) (*streams, error) {
	ours, theirs, err := pty.Open()
	if err != nil {
		return nil, err
	}
	_ = pty.Setsize(ours, &pty.Winsize{Cols: ownColumns, Rows: ownRows})
	s := &streams{in: theirs, out: theirs, err: theirs, tail: &tail{to: copy}}
	s.passOn(ours, theirs, s.tail)
	if typed != nil {
		go func() { _, _ = io.Copy(ours, typed) }()
	}
	return s, nil
}

func (s *streams) passOn(ours, theirs *os.File, to io.Writer) {
	copied := make(chan struct{})
	go func() {
		defer close(copied)
		_, _ = io.Copy(to, ours)
		_, _ = io.Copy(io.Discard, ours) // a program must not hang on a terminal that has gone
	}()
	s.closers = append(s.closers, func() {
		theirs.Close()
		select {
		case <-copied:
		case <-time.After(time.Second): // a child of the program still has it open
		}
		ours.Close()
	})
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
