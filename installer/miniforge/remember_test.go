package miniforge

import (
	"os"
	"strings"
	"testing"

	"metalready/installer/memo"
	"metalready/probes/base/child"
	"metalready/probes/base/plainfile"
	"metalready/probes/sharedtest/nettest"
)

func TestABaseIsStartedAgainOnlyAfterAChange(t *testing.T) {
	prefix, kept := fakeBase(t, "osx-arm64", "conda-forge", "26.1.0", 0), memo.Folder(t.TempDir()+"/memo")
	nettest.WriteFiles(t, prefix, map[string]string{"bin/conda": "#!/bin/sh\necho >>" + prefix + "/starts\n"})
	for i, step := range []struct {
		file   string
		starts int
	}{{"", 1}, {"", 1}, {"envs/one/lib/a.py", 1}, {"lib/python3.13/ssl.py", 2}, {".condarc", 3}, {"conda-meta/history", 4}, {"", 4}} {
		if step.file != "" {
			nettest.WriteFiles(t, prefix, map[string]string{step.file: "# changed\n"})
		}
		base, err := InspectIfChanged(t.Context(), child.Runner{}, kept, prefix, "osx-arm64")
		if starts, _ := os.ReadFile(prefix + "/starts"); err != nil || base.Tool != prefix+"/bin/conda" || len(starts) != step.starts {
			t.Fatalf("step %d: got %+v, %v after %d starts, want %d", i, base, err, len(starts), step.starts)
		}
	}
	if _, err := InspectIfChanged(t.Context(), child.Runner{}, kept, prefix, "osx-64"); err == nil {
		t.Error("it passed for another platform")
	}
	nettest.WriteFiles(t, prefix, map[string]string{"bin/conda": "#!/bin/sh\nexit 1\n"})
	for range 2 {
		if _, err := InspectIfChanged(t.Context(), child.Runner{}, kept, prefix, "osx-arm64"); err == nil || !strings.Contains(err.Error(), "broken") {
			t.Errorf("a broken conda gave %v", err)
		}
	}
}

func TestInspectingMakesNoStore(t *testing.T) {
	prefix, store := fakeBase(t, "osx-arm64", "conda-forge", "26.1.0", 0), t.TempDir()+"/store"
	_, err := InspectIfChanged(t.Context(), child.Runner{}, memo.Folder(store+"/memo"), prefix, "osx-arm64")
	if err != nil || plainfile.Present(store) {
		t.Errorf("got %v, and a store: %v", err, plainfile.Present(store))
	}
}
