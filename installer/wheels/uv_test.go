package wheels

import (
	"testing"

	"metalready/probes/base/listing"
	"metalready/probes/sharedtest/nettest"
)

// A later uv may give that part of its cache another name.
func TestWhatUVLearnsOfAPythonOutlastsItsScratchFolder(t *testing.T) {
	uv := UV{Path: nettest.Tool(t, "python/bin/uv"), Scratch: t.TempDir(), pythons: t.TempDir()}
	err := uv.Run.Run(t.Context(), uv.command(nil, "pip", "list", "--python", nettest.Tool(t, "python/bin/python")))
	if err != nil || len(listing.Of(uv.pythons)) == 0 {
		t.Errorf("nothing was kept: %v", err)
	}
}
