package sources

import (
	"context"
	"crypto/rand"
	"net/http"
	"net/url"
	"path"
	"strconv"
	"strings"
	"sync"

	"github.com/goccy/go-json"

	"metalready/installer/relay"
	"metalready/installer/store"
	"metalready/probes/network"
)

// relayServer is one index on loopback that stands for all sources.
type relayServer struct {
	mu      sync.Mutex
	serving context.Context // nil before the first use
	address string
	fail    func(error)
	listed  sync.Map // each listing, by the package's name
}

// relayFreshness spares uv from asking again. Its cache lasts for one resolution or build.
const relayFreshness = "max-age=3600"

// Relayed gives pip's settings with one index on loopback in place of all sources. It serves
// until ctx ends, and calls the latest fail if a package cannot be had. It keeps each name to the
// project's source that has it. It is also for the networks that pip can use and uv cannot: a
// self-signed certificate, a source that is down, a server that asks to wait.
func (s *Sources) Relayed(ctx context.Context, fail func(error)) (network.PipSettings, error) {
	return s.relayed(ctx, "simple", fail)
}

// RelayedFor is Relayed for a solver. Its pages leave out the wheels that the target has no use
// for, and offer each other one's metadata.
func (s *Sources) RelayedFor(ctx context.Context, target Target, fail func(error)) (network.PipSettings, error) {
	return s.relayed(ctx, path.Join("for", target.Platform, target.System, target.Python, "simple"), fail)
}

func (s *Sources) relayed(ctx context.Context, index string, fail func(error)) (network.PipSettings, error) {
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
		page := func(w http.ResponseWriter, request *http.Request) { s.relayPage(ctx, w, request, root) }
		mux.HandleFunc(root+"/simple/{name}/", page)
		mux.HandleFunc(root+"/for/{platform}/{system}/{python}/simple/{name}/", page)
		mux.HandleFunc(root+"/files/{name}/{number}/{file}", s.relayFile)
		host, err := relay.Serve(ctx, mux)
		if err != nil {
			return settings, err
		}
		r.serving, r.address = ctx, "http://"+host+root
	}
	return network.PipSettings{Route: settings.Except("127.0.0.1"), Indexes: []string{r.address + "/" + index}}, nil
}

func (r *relayServer) failed(err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.fail(err)
}

// listedFile is a file on a page, as in PEP 691.
type listedFile struct {
	Name           string `json:"filename"`
	URL            string `json:"url"`
	Hashes         hashes `json:"hashes"`
	RequiresPython string `json:"requires-python,omitempty"`
	Size           int64  `json:"size,omitempty"`
	Yanked         bool   `json:"yanked,omitempty"`
	Metadata       bool   `json:"core-metadata,omitempty"`
}

type hashes map[string]string

func (s *Sources) relayPage(ctx context.Context, w http.ResponseWriter, request *http.Request, root string) {
	name := request.PathValue("name")
	listed, err := s.listing(ctx, name)
	if err != nil {
		s.relay.failed(store.Describe(ctx, name, err))
	}
	links := listed.links
	if len(links) == 0 {
		http.NotFound(w, request)
		return
	}
	target := Target{request.PathValue("platform"), request.PathValue("system"), request.PathValue("python")}
	forSolver := target != Target{}
	var spare []bool
	if forSolver {
		spare = target.spareAmong(links)
	}
	files := []listedFile{}
	for number, link := range links {
		if forSolver && spare[number] {
			continue
		}
		file := listedFile{
			Name: link.file, URL: root + "/files/" + url.PathEscape(name) + "/" + strconv.Itoa(number) + "/" + url.PathEscape(link.file), Hashes: hashes{},
			RequiresPython: link.requiresPython, Size: link.size, Yanked: link.yanked, Metadata: link.isWheel() && (forSolver || link.hasMetadata),
		}
		if algorithm, sum, has := strings.Cut(link.hash, "="); has {
			file.Hashes[algorithm] = sum
		}
		files = append(files, file)
	}
	w.Header().Set("Content-Type", "application/vnd.pypi.simple.v1+json")
	w.Header().Set("Cache-Control", relayFreshness)
	_ = json.NewEncoder(w).Encode(map[string]any{"meta": map[string]string{"api-version": "1.0"}, "name": name, "files": files})
}

// spareAmong marks the wheels for other machines, where their release has one for the target too.
// The others stay, since a solver says from them why a release cannot be had.
func (t Target) spareAmong(links []link) []bool {
	runs, served := make([]bool, len(links)), map[string]bool{}
	stemOf := func(l link) string { return strings.Join(strings.SplitN(l.file+"--", "-", 3)[:2], "-") }
	for i, l := range links {
		runs[i] = l.isWheel() && t.Runs(l.file)
		if runs[i] && !l.yanked {
			served[stemOf(l)] = true
		}
	}
	spare := make([]bool, len(links))
	for i, l := range links {
		spare[i] = l.isWheel() && !runs[i] && served[stemOf(l)]
	}
	return spare
}

func (s *Sources) relayFile(w http.ResponseWriter, request *http.Request) {
	stored, _ := s.relay.listed.Load(request.PathValue("name"))
	listed, _ := stored.(listing)
	links := listed.links
	number, err := strconv.Atoi(request.PathValue("number"))
	if err != nil || number < 0 || number >= len(links) {
		http.NotFound(w, request)
		return
	}
	w.Header().Set("Cache-Control", relayFreshness)
	if strings.HasSuffix(request.PathValue("file"), ".metadata") {
		var data []byte
		data, err = s.metadata(request.Context(), links[number])
		if err == nil {
			_, _ = w.Write(data)
		}
	} else {
		err = relay.Pass(w, request, s.pipClient(), links[number].address().String())
	}
	if err != nil && request.Context().Err() == nil {
		s.relay.failed(store.Describe(request.Context(), links[number].file, err))
		w.WriteHeader(http.StatusBadGateway)
	}
}
