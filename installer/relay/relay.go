// Package relay lets a solver fetch through the app's own client, by a server on loopback.
// The solver then needs none of the user's logins, proxies and certificates.
package relay

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"time"

	"metalready/installer/store"
)

// Serve serves until ctx ends, and gives the host and port. The handler must demand a secret,
// or this machine's other users could borrow the user's logins.
func Serve(ctx context.Context, handler http.Handler) (string, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	server := &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute}
	go func() { _ = server.Serve(listener) }()
	context.AfterFunc(ctx, func() { server.Close() })
	return listener.Addr().String(), nil
}

// Pass answers a request from an http, https or file address. If it fails, it has sent nothing.
func Pass(w http.ResponseWriter, request *http.Request, client *http.Client, address string) error {
	if local, err := url.Parse(address); err == nil && local.Scheme == "file" {
		if _, err := os.Stat(local.Path); err != nil {
			return fmt.Errorf("%w: %w", store.ErrNotOffered, err)
		}
		http.ServeFile(w, request, local.Path)
		return nil
	}
	header := http.Header{"Accept-Encoding": {"identity"}}
	copyHeaders(header, request.Header, "Accept-Encoding", "If-Modified-Since", "If-None-Match", "Range")
	err := store.Retry(request.Context(), func() error {
		response, err := store.Get(request.Context(), client, address, header)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		copyHeaders(w.Header(), response.Header,
			"Accept-Ranges", "Cache-Control", "Content-Encoding", "Content-Length", "Content-Range", "ETag", "Last-Modified")
		if w.WriteHeader(response.StatusCode); request.Method == http.MethodHead {
			return nil
		}
		if _, err := io.Copy(w, response.Body); err != nil {
			panic(http.ErrAbortHandler) // so that the solver sees the cut, and tries again
		}
		return nil
	})
	if store.Status(err) == http.StatusNotModified {
		w.WriteHeader(http.StatusNotModified)
		return nil
	}
	return err
}

func copyHeaders(to, from http.Header, names ...string) {
	for _, name := range names {
		if value := from.Get(name); value != "" {
			to.Set(name, value)
		}
	}
}
