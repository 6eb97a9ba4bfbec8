package sources

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"io"
	"slices"

	"metalready/probes/model/lockfile"
)

// maxLookBytes is the size of the largest wheel that is worth fetching only to read it.
const maxLookBytes = 64 << 20

// LookInto fetches a release's wheel for a target. Nothing of it is stored or run.
func (s *Sources) LookInto(ctx context.Context, name, version string, target Target) (*zip.Reader, error) {
	links, err := s.linksOfRelease(ctx, lockfile.File{Name: name, Version: version})
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(links, func(l link) bool { return l.isWheel() && target.Runs(l.file) })
	if at < 0 {
		return nil, errors.New(name + " " + version + " has no wheel for this machine")
	}
	var data []byte
	err = s.read(ctx, links[at], func(body io.Reader) (err error) {
		data, err = io.ReadAll(io.LimitReader(body, maxLookBytes))
		return err
	})
	if err != nil {
		return nil, err
	}
	return zip.NewReader(bytes.NewReader(data), int64(len(data)))
}
