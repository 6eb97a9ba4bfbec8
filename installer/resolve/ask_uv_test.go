package resolve

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"metalready/installer/memo"
	"metalready/installer/sources"
	"metalready/installer/wheels"
	"metalready/probes/base/progress"
	"metalready/probes/model/spec"
	"metalready/probes/pyenv"
	"metalready/probes/sharedtest/nettest"
)

// hashedIndex lists its wheels with their hashes, and counts the requests for each address.
type hashedIndex struct {
	dir, cacheControl string

	mu    sync.Mutex
	asked map[string]int
}

func (x *hashedIndex) publish(t *testing.T, name, version string, requires ...string) {
	if _, err := wheels.Stub(filepath.Join(x.dir, name), pyenv.Package{Name: name, Version: version, Requires: requires}); err != nil {
		t.Fatal(err)
	}
}

func (x *hashedIndex) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.asked[r.URL.Path]++
	entries, err := os.ReadDir(x.dir + r.URL.Path)
	if err != nil {
		http.ServeFile(w, r, x.dir+r.URL.Path)
		return
	}
	w.Header().Set("Cache-Control", x.cacheControl)
	for _, entry := range entries {
		data, _ := os.ReadFile(x.dir + r.URL.Path + entry.Name())
		fmt.Fprintf(w, `<a href="%s#sha256=%x">`, entry.Name(), sha256.Sum256(data))
	}
}

func TestUVsAnswerStandsWhileItsPagesDo(t *testing.T) {
	resolver, lock := realResolver(t)
	index, kept := &hashedIndex{dir: t.TempDir(), asked: map[string]int{}}, t.TempDir()
	t.Setenv("PIP_INDEX_URL", nettest.Serve(t, index))
	index.publish(t, "top", "1", "lib")
	index.publish(t, "lib", "1")
	index.publish(t, "needy", "1", "absent")
	want := func(lines, answer string, isRecalled bool) {
		t.Helper()
		recalled := false
		resolver.Sink = func(event progress.Event) {
			line, _ := event.(progress.Line)
			recalled = recalled || strings.HasPrefix(string(line), asBefore)
		}
		resolver.Sources = sources.New(t.Context(), resolver.Run, resolver.Base.Tool, resolver.Base.Python())
		resolver.Sources.Memo = memo.Folder(kept)
		input := Input{Previous: lock, Spec: spec.Spec{Stack: []spec.Request{spec.Named(pyenv.Conda, "python")}}}
		input.ask(lines)
		if got := describe(resolver.Resolve(t.Context(), input)); !strings.HasPrefix(got, answer) || recalled != isRecalled {
			t.Errorf("%s: got %s, recalled: %t", lines, got, recalled)
		}
		index.mu.Lock()
		defer index.mu.Unlock()
		for path, times := range index.asked {
			if strings.HasSuffix(path, "/") && times > 1 {
				t.Errorf("%s was fetched %d times", path, times)
			}
		}
		clear(index.asked)
	}
	want("top", "lib 1, top 1", false)
	want("top", "lib 1, top 1", true)
	want("top lib==1", "lib 1, top 1", false)
	index.publish(t, "lib", "2")
	want("top", "lib 2, top 1", false)
	index.publish(t, "top", "1", "lib<2") // the same file name with other bytes
	want("top", "lib 1, top 1", false)

	want("needy", "packages-conflict needy", true) // it asks one thing twice
	index.publish(t, "absent", "1")
	want("needy", "absent 1, needy 1", false)

	index.cacheControl = "max-age=600"
	want("lib", "lib 2", false)
	index.publish(t, "lib", "3")
	want("lib", "lib 2", true)
	want("lib ^lib", "lib 3", false)
}
