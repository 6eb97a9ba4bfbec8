package sources

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"slices"

	"metalready/installer/store"
	"metalready/probes/base/plainfile"
	"metalready/probes/model/lockfile"
)

// maxLookBytes is the size of the largest wheel that is worth fetching only to read it.
const maxLookBytes = 64 << 20

// LookInto opens a release's wheel for a target. Each part is fetched as it is read, which may
// fail. Nothing of it is stored or run.
func (s *Sources) LookInto(ctx context.Context, name, version string, target Target) (*zip.Reader, error) {
	links, err := s.linksOfRelease(ctx, lockfile.File{Name: name, Version: version})
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(links, func(l link) bool { return l.isWheel() && target.Runs(l.file) })
	if at < 0 {
		return nil, errors.New(name + " " + version + " has no wheel for this machine")
	}
	wheel := links[at]
	if address := wheel.address(); address.Scheme == "file" {
		data, err := plainfile.Read(address.Path, maxLookBytes)
		if err != nil {
			return nil, err
		}
		return zip.NewReader(bytes.NewReader(data), int64(len(data)))
	}
	if wheel.size > maxLookBytes {
		return nil, errTooLarge
	}
	var file *remoteFile
	err = store.Retry(ctx, func() (err error) {
		file, err = openRemote(ctx, s.indexClient(), wheel, maxLookBytes+1)
		return err
	})
	if err != nil {
		return nil, store.Describe(ctx, wheel.file, err)
	}
	if file.size > maxLookBytes {
		file.Close()
		return nil, errTooLarge
	}
	return zip.NewReader(file, file.size) // a temporary file has no name, and is closed when it is collected
}

var errTooLarge = errors.New("its wheel is too large")
