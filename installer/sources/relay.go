package sources

import (
	"context"
	"crypto/rand"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"path"
	"sync"

	"metalready/installer/relay"
	"metalready/installer/store"
	"metalready/probes/network"
)

// Relayed gives pip's settings with one index on loopback in place of all its sources. It serves
// until ctx ends, and calls fail if a package cannot be had. It is for the networks that pip can use
// and uv cannot: a self-signed certificate, a source that is down, a server that asks to wait.
func (s *Sources) Relayed(ctx context.Context, fail func(error)) (network.PipSettings, error) {
	settings, err := s.Pip()
	if err != nil {
		return settings, err
	}
	root, mux := "/"+rand.Text(), http.NewServeMux()
	var files sync.Map // addresses, by the key in their link
	mux.HandleFunc(root+"/simple/{name}/", func(w http.ResponseWriter, request *http.Request) {
		links, err := s.links(ctx, request.PathValue("name"))
		if len(links) == 0 {
			if err != nil {
				fail(store.Describe(ctx, request.PathValue("name"), err))
			}
			http.NotFound(w, request)
			return
		}
		w.Header().Set("Content-Type", "text/html")
		for _, link := range links {
			key := rand.Text()
			files.Store(key, link.address.String())
			fmt.Fprintln(w, link.anchor(root+"/files/"+key+"/"))
		}
	})
	mux.HandleFunc(root+"/files/{key}/{file}", func(w http.ResponseWriter, request *http.Request) {
		address, listed := files.Load(request.PathValue("key"))
		if !listed {
			http.NotFound(w, request)
		} else if err := relay.Pass(w, request, s.pipClient(), address.(string)); err != nil && request.Context().Err() == nil {
			fail(store.Describe(ctx, request.PathValue("file"), err))
			w.WriteHeader(http.StatusBadGateway)
		}
	})
	host, err := relay.Serve(ctx, mux)
	return network.PipSettings{Route: settings.Except("127.0.0.1"), Indexes: []string{"http://" + host + root + "/simple"}}, err
}

// anchor words the link for a page, as a file in another folder.
func (l link) anchor(folder string) string {
	address := url.URL{Path: folder + path.Base(l.address.Path), Fragment: l.hash}
	text := `<a href="` + html.EscapeString(address.String()) + `"`
	if l.requiresPython != "" {
		text += ` data-requires-python="` + html.EscapeString(l.requiresPython) + `"`
	}
	if l.yanked {
		text += ` data-yanked=""`
	}
	return text + "></a>"
}
