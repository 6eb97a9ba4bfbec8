package sources

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"time"

	"metalready/installer/store"
)

const (
	// partBytes is the least that is fetched. Most wheels have their list of files and their metadata within so much of their end.
	partBytes = 96 << 10
	// gapBytes is the most that is fetched to reach a part that is there, as the rest of a long list of files does.
	gapBytes = 2 << 20
	// remoteDeadline allows for a server that sends the whole of a large wheel.
	remoteDeadline = 10 * time.Minute
)

// remoteFile reads a file on a server by ranges. If the server sends it whole, that is kept in a temporary file.
type remoteFile struct {
	get         func(header http.Header) (*http.Response, error)
	cancel      func()
	size, limit int64
	parts       []part
	whole       *os.File
	failure     error // of the network, which a reader of the file may take for a fault in it
}

type part struct {
	from int64
	data []byte
}

var errWrongPart = errors.New("the server sent another part of the file than was asked for")

// openRemote fetches the file's end, or its start if the page does not give the size. Not every
// server takes a range that is counted from the end. Of a file that comes whole, at most limit bytes are taken.
func openRemote(ctx context.Context, client *http.Client, l link, limit int64) (*remoteFile, error) {
	ctx, cancel := context.WithTimeout(ctx, remoteDeadline)
	file := &remoteFile{cancel: cancel, limit: limit}
	file.get = func(header http.Header) (*http.Response, error) {
		return store.Get(ctx, client, l.address().String(), header)
	}
	length := min(max(l.size/24, partBytes), gapBytes) // a larger wheel has a longer list of files
	from := max(l.size-length, 0)
	if err := file.fetch(from, from+length); err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}

func (f *remoteFile) Close() {
	f.cancel()
	if f.whole != nil {
		f.whole.Close()
	}
}

func (f *remoteFile) ReadAt(into []byte, offset int64) (read int, err error) {
	for read < len(into) {
		next := offset + int64(read)
		at := slices.IndexFunc(f.parts, func(p part) bool { return p.from <= next && next < p.from+int64(len(p.data)) })
		switch {
		case f.failure != nil:
			return read, f.failure
		case f.whole != nil:
			return f.whole.ReadAt(into, offset)
		case next < 0 || next >= f.size:
			return read, io.EOF
		case at >= 0:
			read += copy(into[read:], f.parts[at].data[next-f.parts[at].from:])
		default:
			f.failure = f.fetch(f.around(next))
		}
	}
	return read, nil
}

// around gives the range to fetch for an offset that is not there.
func (f *remoteFile) around(offset int64) (from, to int64) {
	to = f.size
	for _, p := range f.parts {
		if p.from > offset {
			to = min(to, p.from)
		}
	}
	if to-offset > gapBytes {
		return offset, min(offset+partBytes<<min(len(f.parts)-1, 8), to) // one who keeps reading will want much
	}
	return max(min(offset, to-partBytes), 0), to
}

func (f *remoteFile) fetch(from, to int64) error {
	response, err := f.get(http.Header{"Range": {fmt.Sprintf("bytes=%d-%d", from, to-1)}, "Accept-Encoding": {"identity"}})
	if code := store.Status(err); code == http.StatusRequestedRangeNotSatisfiable || code == http.StatusNotImplemented {
		response, err = f.get(http.Header{"Accept-Encoding": {"identity"}})
	}
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusPartialContent {
		return f.spool(response.Body)
	}
	var first, last int64
	_, err = fmt.Sscanf(response.Header.Get("Content-Range"), "bytes %d-%d/%d", &first, &last, &f.size)
	if err != nil || first != from || last != min(to, f.size)-1 || last < first {
		return errWrongPart
	}
	data := make([]byte, last-first+1)
	if _, err := io.ReadFull(response.Body, data); err != nil {
		return err
	}
	f.parts = append(f.parts, part{from, data})
	return nil
}

func (f *remoteFile) spool(body io.Reader) (err error) {
	if f.whole, err = os.CreateTemp("", "metalready-wheel"); err != nil {
		return err
	}
	if err := os.Remove(f.whole.Name()); err != nil { // so that a kill leaves nothing
		return err
	}
	f.size, err = io.Copy(f.whole, io.LimitReader(body, f.limit))
	return err
}
