package resolve

import (
	"cmp"
	"context"
	"errors"

	"metalready/installer/wheels"
	"metalready/probes/base/child"
	"metalready/probes/model/lockfile"
)

// askUV lets uv use the network by itself, which is quickest. Once that has failed, uv goes
// through the relay, which either gets further or can say why not.
func (s *solver) askUV(ctx context.Context, request wheels.Request) (files []lockfile.File, err error) {
	if !s.relayed && !s.Sources.NeedsRelay() {
		if request.Settings, err = s.Sources.Pip(); err != nil {
			return nil, err
		}
		files, err = s.uv.Resolve(ctx, request)
		if _, failed := errors.AsType[*child.Error](err); !failed {
			return files, err
		}
		s.Sink.Logf("Asking again, with MetalReady fetching for uv")
	}
	asking, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	if request.Settings, err = s.Sources.Relayed(ctx, stop); err != nil {
		return nil, err
	}
	s.relayed, request.Relayed = true, true
	files, err = s.uv.Resolve(asking, request)
	return files, cmp.Or(context.Cause(asking), err)
}
