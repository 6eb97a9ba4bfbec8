package sources

import (
	"archive/zip"
	"bytes"
	"crypto/rand"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"metalready/installer/memo"
	"metalready/probes/machine"
	"metalready/probes/network"
	"metalready/probes/sharedtest/nettest"
)

// growing is an index whose one package has only its latest version.
type growing struct {
	header           http.Header
	version          atomic.Int32
	whole, unchanged atomic.Int32
}

func (g *growing) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	tag := fmt.Sprintf(`"%d"`, g.version.Load())
	for name, values := range g.header {
		w.Header().Set(name, strings.Replace(values[0], "TAG", tag, 1))
	}
	if r.Header.Get("If-None-Match") == tag {
		g.unchanged.Add(1)
		w.WriteHeader(http.StatusNotModified)
		return
	}
	g.whole.Add(1)
	fmt.Fprintf(w, `<a href="a-%d-py3-none-any.whl">`, g.version.Load())
}

func remembering(t *testing.T, folder, index string) *Sources {
	s := withPip(t, network.PipSettings{Indexes: []string{index}})
	s.Memo = memo.Folder(folder)
	return s
}

func newestOf(t *testing.T, s *Sources) string {
	releases, err := s.Releases(t.Context(), "a")
	if err != nil || len(releases) != 1 {
		t.Fatalf("got %v, %v", releases, err)
	}
	return releases[0].Version
}

func TestPagesAreKeptByHTTPsRules(t *testing.T) {
	for name, c := range map[string]struct {
		header      http.Header
		revalidates bool
		want        string // for three readings, the last after a new release
	}{
		"no word":        {nil, false, "0 0 1, 3 whole, 0 unchanged"},
		"fresh":          {http.Header{"Cache-Control": {"public, Max-Age=600"}}, false, "0 0 0, 1 whole, 0 unchanged"},
		"an upgrade":     {http.Header{"Cache-Control": {"max-age=600"}, "Etag": {"TAG"}}, true, "0 0 1, 2 whole, 1 unchanged"},
		"aged elsewhere": {http.Header{"Cache-Control": {"max-age=600"}, "Age": {"600"}}, false, "0 0 1, 3 whole, 0 unchanged"},
		"a validator":    {http.Header{"Etag": {"TAG"}}, false, "0 0 1, 2 whole, 1 unchanged"},
		"no-cache":       {http.Header{"Cache-Control": {"max-age=600, no-cache"}, "Etag": {"TAG"}}, false, "0 0 1, 2 whole, 1 unchanged"},
		"no-store":       {http.Header{"Cache-Control": {"max-age=600, no-store"}, "Etag": {"TAG"}}, false, "0 0 1, 3 whole, 0 unchanged"},
		"varying":        {http.Header{"Cache-Control": {"max-age=600"}, "Vary": {"*"}}, false, "0 0 1, 3 whole, 0 unchanged"},
	} {
		server := &growing{header: c.header}
		folder, index := t.TempDir(), nettest.Serve(t, server)
		read := func() string {
			s := remembering(t, folder, index)
			if c.revalidates {
				s.Revalidate()
			}
			return newestOf(t, s)
		}
		first, second := read(), read()
		server.version.Store(1)
		third := read()
		if got := fmt.Sprintf("%s %s %s, %d whole, %d unchanged", first, second, third, server.whole.Load(), server.unchanged.Load()); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
	if got := freshness("max-age=99999999999", nil); got != longestFreshness {
		t.Errorf("a page is fresh for %s", got)
	}
}

func TestAKeptPageIsOnlyForItsIndexAndItsLogin(t *testing.T) {
	server := &growing{header: http.Header{"Cache-Control": {"max-age=600"}}}
	home, folder, index := nettest.NewHome(t, nil), t.TempDir(), nettest.Serve(t, server)
	newestOf(t, remembering(t, folder, index))
	wantsAnother := func(address string) {
		want := fmt.Sprint(server.version.Add(1))
		if got := newestOf(t, remembering(t, folder, address)); got != want {
			t.Errorf("%s got version %s, want %s", address, got, want)
		}
	}
	wantsAnother(index + "/other")
	wantsAnother(nettest.WithLogin(index))
	nettest.WriteFiles(t, home, map[string]string{".netrc": "default login you password other"})
	wantsAnother(index)
}

// largeWheel has its metadata far from its end, and a list of files that is longer than one part.
func largeWheel(t *testing.T) []byte {
	var wheel bytes.Buffer
	archive := zip.NewWriter(&wheel)
	add := func(name string, content io.Reader) {
		file, err := archive.CreateHeader(&zip.FileHeader{Name: name})
		if err == nil {
			_, err = io.Copy(file, content)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	add("vendored-2.dist-info/METADATA", strings.NewReader("Name: vendored"))
	add("A-1.dist-info/METADATA", strings.NewReader("Name: a"))
	add("a/large.so", io.LimitReader(rand.Reader, 8<<20))
	for i := range 9000 {
		add(fmt.Sprintf("a/module%d.py", i), strings.NewReader(""))
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return wheel.Bytes()
}

// counting adds up what is sent.
type counting struct {
	http.ResponseWriter
	sent *atomic.Int64
}

func (c counting) Write(data []byte) (int, error) {
	c.sent.Add(int64(len(data)))
	return c.ResponseWriter.Write(data)
}

func TestAWheelIsReadInPartsAndItsMetadataOnce(t *testing.T) {
	wheel := largeWheel(t)
	for name, c := range map[string]struct {
		listed  string
		isWhole bool
	}{
		"a size":                   {listed: fmt.Sprintf(`"size": %d`, len(wheel))},
		"no size":                  {listed: `"size": 0`},
		"too small a size":         {listed: `"size": 500000`},
		"metadata that is missing": {listed: `"core-metadata": true`},
		"too large a size":         {listed: `"size": 50000000`, isWhole: true},
		"no ranges":                {listed: `"size": 0`, isWhole: true},
	} {
		t.Run(name, func(t *testing.T) {
			var sent atomic.Int64
			folder, index := t.TempDir(), nettest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				switch r.URL.Path {
				case "/a/":
					w.Header().Set("Content-Type", "application/json")
					fmt.Fprintf(w, `{"files": [{"url": "a-1-py3-none-any.whl", "hashes": {"sha256": "00"}, %s}]}`, c.listed)
				case "/a/a-1-py3-none-any.whl":
					if name == "no ranges" {
						r.Header.Del("Range")
					}
					http.ServeContent(counting{w, &sent}, r, "", time.Time{}, bytes.NewReader(wheel))
				default:
					http.NotFound(w, r)
				}
			}))
			for _, mayFetch := range []bool{true, false} {
				s := remembering(t, folder, index)
				links, _ := s.links(t.Context(), "a")
				data, err := s.metadata(t.Context(), links[0])
				fetched := sent.Swap(0)
				if string(data) != "Name: a" || err != nil || (fetched > 0) != mayFetch || !c.isWhole && fetched > int64(len(wheel)/4) {
					t.Errorf("got %q, %v, for %d bytes", data, err, fetched)
				}
			}
			archive, err := remembering(t, folder, index).LookInto(t.Context(), "a", "1", Target{machine.AppleSiliconMac, "14.0", "3.12"})
			if err != nil {
				t.Fatal(err)
			}
			if large, err := fs.ReadFile(archive, "a/large.so"); err != nil || len(large) != 8<<20 { // which checks its sum
				t.Errorf("got %d bytes, %v", len(large), err)
			}
		})
	}
}
