package sources

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"metalready/installer/relay"
	"metalready/installer/store"
	"metalready/probes/network"
)

// relayServer is one index on loopback that stands for all sources.
type relayServer struct {
	mu      sync.Mutex
	serving context.Context // nil before the first use
	index   string
	fail    func(error)
	files   sync.Map // addresses, by the key in their link
}

// Relayed gives pip's settings with one index on loopback in place of all sources. It serves
// until ctx ends, and calls the latest fail if a package cannot be had. It keeps each name to the
// project's source that has it. It is also for the networks that pip can use and uv cannot: a
// self-signed certificate, a source that is down, a server that asks to wait.
func (s *Sources) Relayed(ctx context.Context, fail func(error)) (network.PipSettings, error) {
	settings, err := s.Pip()
	if err != nil {
		return settings, err
	}
	r := &s.relay
	r.mu.Lock()
	defer r.mu.Unlock()
	r.fail = fail
	if r.serving == nil || r.serving.Err() != nil { // it keeps its address, so that uv's cache stays of use
		root, mux := "/"+rand.Text(), http.NewServeMux()
		mux.HandleFunc(root+"/simple/{name}/", func(w http.ResponseWriter, request *http.Request) { s.relayPage(ctx, w, request) })
		mux.HandleFunc(root+"/files/{key}/{file}", s.relayFile)
		host, err := relay.Serve(ctx, mux)
		if err != nil {
			return settings, err
		}
		r.serving, r.index = ctx, "http://"+host+root+"/simple"
	}
	return network.PipSettings{Route: settings.Except("127.0.0.1"), Indexes: []string{r.index}}, nil
}

func (r *relayServer) failed(err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.fail(err)
}

// listedFile is a file on a page, as in PEP 691.
type listedFile struct {
	Name           string            `json:"filename"`
	URL            string            `json:"url"`
	Hashes         map[string]string `json:"hashes"`
	RequiresPython string            `json:"requires-python,omitempty"`
	Size           int64             `json:"size,omitempty"`
	Yanked         bool              `json:"yanked,omitempty"`
	Metadata       bool              `json:"core-metadata,omitempty"`
}

func (s *Sources) relayPage(ctx context.Context, w http.ResponseWriter, request *http.Request) {
	name := request.PathValue("name")
	links, err := s.links(ctx, name)
	if len(links) == 0 {
		if err != nil {
			s.relay.failed(store.Describe(ctx, name, err))
		}
		http.NotFound(w, request)
		return
	}
	var files []listedFile
	for _, link := range links {
		key := fmt.Sprintf("%x", sha256.Sum256([]byte(link.address.String())))
		s.relay.files.Store(key, link.address)
		file := listedFile{
			Name: link.file(), URL: "../../files/" + key + "/" + url.PathEscape(link.file()), Hashes: map[string]string{},
			RequiresPython: link.requiresPython, Size: link.size, Yanked: link.yanked, Metadata: link.hasMetadata,
		}
		if algorithm, sum, has := strings.Cut(link.hash, "="); has {
			file.Hashes[algorithm] = sum
		}
		files = append(files, file)
	}
	w.Header().Set("Content-Type", "application/vnd.pypi.simple.v1+json")
	_ = json.NewEncoder(w).Encode(map[string]any{"meta": map[string]string{"api-version": "1.0"}, "name": name, "files": files})
}

func (s *Sources) relayFile(w http.ResponseWriter, request *http.Request) {
	stored, listed := s.relay.files.Load(request.PathValue("key"))
	if !listed {
		http.NotFound(w, request)
		return
	}
	address := *stored.(*url.URL)
	if strings.HasSuffix(request.PathValue("file"), ".metadata") {
		address.Path, address.RawPath = address.Path+".metadata", address.EscapedPath()+".metadata"
	}
	w.Header().Set("Cache-Control", "max-age=3600") // the cache lasts for one resolution
	err := relay.Pass(w, request, s.pipClient(), address.String())
	if err != nil && request.Context().Err() == nil {
		s.relay.failed(store.Describe(request.Context(), request.PathValue("file"), err))
		w.WriteHeader(http.StatusBadGateway)
	}
}
