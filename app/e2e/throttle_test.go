//go:build long

package e2e

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"
)

// slowLink is a proxy on loopback through which all downloads share one rate.
type slowLink struct {
	bytesPerSecond float64

	mu          sync.Mutex
	first, free time.Time // when it began to carry, and when it will have carried all that it was given
	busy        time.Duration
}

func (u user) behind(t testing.TB, link *slowLink) user {
	server := httptest.NewServer(link)
	t.Cleanup(server.Close)
	return u.with("HTTPS_PROXY="+server.URL, "https_proxy="+server.URL)
}

func (l *slowLink) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	far, err := net.Dial("tcp", request.Host)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	defer far.Close()
	w.WriteHeader(http.StatusOK)
	near, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer near.Close()
	go func() {
		_, _ = io.Copy(far, near)
		far.Close()
	}()
	for buffer := make([]byte, 64<<10); err == nil; {
		var n int
		if n, err = far.Read(buffer); n > 0 {
			time.Sleep(time.Until(l.carry(n)))
			_, err = near.Write(buffer[:n])
		}
	}
}

// carry gives the time at which more bytes may be passed on. The link has a small buffer, as a router does.
func (l *slowLink) carry(bytes int) time.Time {
	const buffer = 50 * time.Millisecond
	l.mu.Lock()
	defer l.mu.Unlock()
	now := time.Now()
	if l.first.IsZero() {
		l.first = now
	}
	if l.free.Before(now) {
		l.free = now
	}
	takes := time.Duration(float64(bytes) / l.bytesPerSecond * float64(time.Second))
	l.free, l.busy = l.free.Add(takes), l.busy+takes
	return l.free.Add(-buffer)
}

// idle is how long it carried nothing between its first byte and its last.
func (l *slowLink) idle() time.Duration { return l.free.Sub(l.first) - l.busy }
