package kept

import (
	"bytes"
	"strings"
	"testing"

	"metalready/probes/model/report"
)

func create(t *testing.T, store Store) (Run, func() error) {
	run, lock, err := store.Create(Entry{})
	if err != nil {
		t.Fatal(err)
	}
	return run, lock.Close
}

func TestOutputKeepsItsStartAndItsEnd(t *testing.T) {
	run, end := create(t, Store(t.TempDir()))
	output := run.NewOutput()
	_, _ = output.Write([]byte("first"))
	for range 45 {
		_, _ = output.Write(bytes.Repeat([]byte("x"), 1<<20))
	}
	_, _ = output.Write([]byte("last"))
	output.Close()
	_ = end()
	var kept strings.Builder
	if err := run.FollowOutput(t.Context(), &kept); err != nil {
		t.Fatal(err)
	}
	text := kept.String()
	if len(text) > (1+latestSegments)*segmentSize || !strings.HasPrefix(text, "first") || !strings.HasSuffix(text, "last") ||
		!strings.Contains(text, "17 MB of output were not kept") {
		t.Errorf("%d bytes: %s", len(text), strings.ReplaceAll(text, "x", ""))
	}
}

func TestOldRunsMakeRoomButNeverOneThatGoesOn(t *testing.T) {
	store := Store(t.TempDir())
	oldest, end := create(t, store)
	for range mostEnded + 3 {
		_, end := create(t, store)
		_ = end()
	}
	if entry, err := oldest.Read(); err != nil || entry.State != report.Running || len(store.All()) != mostEnded+2 {
		t.Errorf("%+v %v, among %d", entry, err, len(store.All()))
	}
	_ = end()
	if entry, _ := oldest.Read(); entry.State != report.Lost {
		t.Errorf("%+v", entry)
	}
}
