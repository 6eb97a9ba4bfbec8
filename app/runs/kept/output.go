package kept

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"metalready/probes/base/plainfile"
)

// Output is kept in numbered segments: the first, and the latest few.
const (
	segmentSize    = 4 << 20
	latestSegments = 7
	segmentPrefix  = "output-"
	lookEvery      = 40 * time.Millisecond
)

func (r Run) segment(n int) string { return r.file(fmt.Sprintf("%s%08d", segmentPrefix, n)) }

func segmentNumber(path string) (int, bool) {
	digits, isOne := strings.CutPrefix(filepath.Base(path), segmentPrefix)
	n, err := strconv.Atoi(digits)
	return n, isOne && err == nil
}

func (r Run) segments() []string {
	return plainfile.List(string(r), func(entry fs.DirEntry) bool {
		_, isOne := segmentNumber(entry.Name())
		return isOne
	})
}

// Output takes what a program prints. It never fails, since a full disk must not stop the program.
type Output struct {
	run          Run
	mu           sync.Mutex
	file         *os.File
	number, size int
}

// NewOutput starts a run's output.
func (r Run) NewOutput() *Output { return &Output{run: r, number: -1, size: segmentSize} }

func (o *Output) Write(data []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for rest := data; len(rest) > 0; {
		if o.size == segmentSize {
			o.turn()
		}
		part := rest[:min(len(rest), segmentSize-o.size)]
		_, _ = o.file.Write(part) // a nil file refuses it
		o.size, rest = o.size+len(part), rest[len(part):]
	}
	return len(data), nil
}

func (o *Output) turn() {
	o.file.Close()
	o.number, o.size = o.number+1, 0
	if o.number > latestSegments {
		_ = os.Remove(o.run.segment(o.number - latestSegments))
	}
	o.file, _ = os.OpenFile(o.run.segment(o.number), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
}

// Close ends the output.
func (o *Output) Close() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.file.Close()
}

// CopyOutput gives what is kept so far.
func (r Run) CopyOutput(to io.Writer) error {
	reader := outputReader{run: r, number: -1}
	defer reader.close()
	return reader.catchUp(context.Background(), to)
}

// FollowOutput gives what is kept, and then what comes, until the run has ended.
func (r Run) FollowOutput(ctx context.Context, to io.Writer) error {
	reader := outputReader{run: r, number: -1}
	defer reader.close()
	for {
		goesOn := r.IsAttended()
		if err := reader.catchUp(ctx, to); err != nil || !goesOn {
			return err
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(lookEvery):
		}
	}
}

type outputReader struct {
	run    Run
	file   *os.File
	number int
}

func (o *outputReader) close() { o.file.Close() }

func (o *outputReader) catchUp(ctx context.Context, to io.Writer) error {
	for ctx.Err() == nil {
		next, hasNext := o.next() // asked first: a segment is whole once there is a later one
		if o.file != nil {
			if _, err := io.Copy(to, o.file); err != nil {
				return err
			}
		}
		if !hasNext {
			return nil
		}
		file, err := os.Open(o.run.segment(next))
		if os.IsNotExist(err) { // it has just made room
			continue
		} else if err != nil {
			return err
		}
		if skipped := next - o.number - 1; skipped > 0 {
			fmt.Fprintf(to, "\r\n[MetalReady: %s of output were not kept]\r\n", humanize.Bytes(uint64(skipped)*segmentSize))
		}
		o.close()
		o.file, o.number = file, next
	}
	return context.Cause(ctx)
}

func (o *outputReader) next() (int, bool) {
	for _, path := range o.run.segments() {
		if n, _ := segmentNumber(path); n > o.number {
			return n, true
		}
	}
	return 0, false
}

// OutputEnd gives up to so many of the output's last bytes.
func (r Run) OutputEnd(size int64) string {
	segments := r.segments()
	if len(segments) == 0 {
		return ""
	}
	file, err := os.Open(segments[len(segments)-1])
	if err != nil {
		return ""
	}
	defer file.Close()
	_, _ = file.Seek(-size, io.SeekEnd) // a shorter one is read from its start
	end, _ := io.ReadAll(io.LimitReader(file, size))
	return string(end)
}

func (r Run) lastWritten(otherwise time.Time) time.Time {
	if segments := r.segments(); len(segments) > 0 {
		if info, err := os.Stat(segments[len(segments)-1]); err == nil {
			return info.ModTime()
		}
	}
	return otherwise
}
