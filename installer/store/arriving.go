package store

import (
	"context"
	"io"
	"os"
	"time"
)

// CopyArriving copies a file of that size while it is still being downloaded. Its bytes are not yet
// verified, so the reader must hash them itself.
func (s Store) CopyArriving(ctx context.Context, sha256 string, size int64, to io.Writer) error {
	var file *os.File
	defer func() { file.Close() }()
	for copied := int64(0); ; {
		if file == nil {
			file = s.openArriving(sha256, size)
		}
		if file != nil {
			more, err := io.Copy(to, io.LimitReader(file, size-copied))
			if copied += more; err != nil || copied == size {
				return err
			}
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(20 * time.Millisecond):
		}
	}
}

// openArriving gives nil until the download has begun. A part stays the same file when it gets its final name.
func (s Store) openArriving(sha256 string, size int64) *os.File {
	path := s.Path(sha256)
	if !s.Has(sha256, size) {
		path += ".part"
	}
	file, _ := os.Open(path)
	return file
}
