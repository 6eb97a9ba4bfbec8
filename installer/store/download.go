package store

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"metalready/probes/pyenv"

	"golang.org/x/sys/unix"
)

// download is one file from one address. Its part file survives, so a later try resumes.
type download struct {
	item    Item
	client  *http.Client
	address string
	path    string
	stall   time.Duration
	onSize  func(int64)

	part *os.File
	hash hash.Hash
	size int64
}

func (d *download) run(ctx context.Context) (err error) {
	if d.part, err = os.OpenFile(d.path+".part", os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o644); err != nil {
		return err
	}
	defer d.part.Close()
	if fetched, err := d.waitForOthers(ctx); fetched || err != nil {
		return err
	}
	d.hash = sha256.New()
	if d.size, err = io.Copy(d.hash, d.part); err != nil {
		return err
	}
	resumed := d.size > 0
	err = d.complete(ctx)
	if _, wrong := errors.AsType[*hashError](err); wrong && resumed {
		err = d.complete(ctx) // the old part may have been the wrong one
	}
	if err != nil {
		return err
	}
	// Not synced: a file that a power cut tears fails its hash, and is fetched again.
	return os.Rename(d.part.Name(), d.path)
}

// waitForOthers takes the part for itself, and reports whether another instance has finished it meanwhile.
func (d *download) waitForOthers(ctx context.Context) (fetched bool, err error) {
	for errors.Is(unix.Flock(int(d.part.Fd()), unix.LOCK_EX|unix.LOCK_NB), unix.EWOULDBLOCK) {
		select {
		case <-ctx.Done():
			return false, context.Cause(ctx)
		case <-time.After(50 * time.Millisecond):
		}
	}
	if sum, _ := pyenv.HashFile(d.path); sum != d.item.SHA256 {
		return false, nil
	}
	_ = os.Remove(d.part.Name()) // ours, if it was opened after the other's had been renamed
	return true, nil
}

func (d *download) sum() string { return hex.EncodeToString(d.hash.Sum(nil)) }

// complete fetches what is missing. It gives up only after several tries that got no further.
func (d *download) complete(ctx context.Context) error {
	for furthest := d.size; d.sum() != d.item.SHA256; furthest = d.size {
		var cut error
		err := Retry(ctx, func() error {
			if cut = d.fetchRest(ctx); d.size > furthest && transient(cut) {
				return nil
			}
			return cut
		})
		if err != nil {
			return err
		}
		if actual := d.sum(); cut == nil && actual != d.item.SHA256 {
			return cmp.Or(d.restart(), error(&hashError{d.item.SHA256, actual}))
		}
	}
	return nil
}

func (d *download) restart() error {
	d.size = 0
	d.hash.Reset()
	return d.part.Truncate(0)
}

func (d *download) fetchRest(parent context.Context) error {
	ctx, cancel := context.WithCancelCause(parent)
	defer cancel(nil)
	watchdog := time.AfterFunc(d.stall, func() { cancel(errStalled) })
	defer watchdog.Stop()

	body, err := d.open(ctx)
	if err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	defer body.Close()
	buffer := make([]byte, 256<<10)
	for {
		n, readErr := body.Read(buffer)
		watchdog.Reset(d.stall)
		if _, err := d.part.Write(buffer[:n]); err != nil {
			return err
		}
		d.hash.Write(buffer[:n])
		d.size += int64(n)
		d.onSize(d.size)
		switch {
		case d.item.Size > 0 && d.size > d.item.Size:
			return nil // too long to be the file: its hash will say so
		case readErr == io.EOF:
			return nil
		case readErr != nil || ctx.Err() != nil:
			return cmp.Or(context.Cause(ctx), readErr)
		}
	}
}

// open gives the bytes after the part, emptying the part if the server cannot resume.
func (d *download) open(ctx context.Context) (io.ReadCloser, error) {
	if local, err := url.Parse(d.address); err == nil && local.Scheme == "file" {
		if err := d.restart(); err != nil {
			return nil, err
		}
		return os.Open(local.Path)
	}
	header := http.Header{"Accept-Encoding": {"identity"}}
	if d.size > 0 {
		header.Set("Range", fmt.Sprintf("bytes=%d-", d.size))
	}
	response, err := Get(ctx, d.client, d.address, header)
	if Status(err) == http.StatusRequestedRangeNotSatisfiable && d.size > 0 {
		if err := d.restart(); err != nil {
			return nil, err
		}
		return d.open(ctx)
	}
	if err != nil {
		return nil, err
	}
	if !strings.HasPrefix(response.Header.Get("Content-Range"), fmt.Sprintf("bytes %d-", d.size)) {
		if err := d.restart(); err != nil {
			response.Body.Close()
			return nil, err
		}
	}
	return response.Body, nil
}
