package store

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
)

// Planning takes no turn, so several instances may want one file at once.
func TestSeveralMayFetchOneFileAtOnce(t *testing.T) {
	content := bytes.Repeat([]byte("weights "), 1<<18)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(content))
	}))
	defer server.Close()
	s, item := Store{Dir: t.TempDir()}, Item{Name: "file", Size: int64(len(content)), SHA256: fmt.Sprintf("%x", sha256.Sum256(content))}
	item.Locate = func(context.Context) (Location, error) {
		return Location{Client: server.Client(), URLs: []string{server.URL}}, nil
	}
	var all errgroup.Group
	for range 8 {
		all.Go(func() error { return s.Ensure(t.Context(), item, func(int64) {}) })
	}
	err := all.Wait()
	if files, _ := os.ReadDir(s.Dir); err != nil || !s.Holds(item.SHA256) || len(files) != 1 {
		t.Errorf("got %v, and %v", err, files)
	}
}
