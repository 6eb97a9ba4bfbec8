package store

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"metalready/probes/base/child"
	"metalready/probes/model/report"
	"metalready/probes/sharedtest/nettest"
)

var content = bytes.Repeat([]byte("0123456789"), 1000)

func serve(w http.ResponseWriter, r *http.Request) {
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(content))
}

func answering(code int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }
}

func itemAt(urls ...string) Item {
	return Item{
		Name: "x.whl", Size: int64(len(content)), SHA256: fmt.Sprintf("%x", sha256.Sum256(content)),
		Locate: func(context.Context) (Location, error) { return Location{http.DefaultClient, urls}, nil },
	}
}

func server(t *testing.T, handler http.HandlerFunc) string {
	s := httptest.NewServer(handler)
	t.Cleanup(s.Close)
	return s.URL
}

func mustHold(t *testing.T, s Store, item Item) {
	t.Helper()
	if err := s.Ensure(t.Context(), item, func(int64) {}); err != nil {
		t.Fatal(err)
	}
	if got, _ := os.ReadFile(s.Path(item.SHA256)); !bytes.Equal(got, content) {
		t.Fatalf("the store holds %d other bytes", len(got))
	}
}

func TestCutDownloadsResume(t *testing.T) {
	var requests atomic.Int32
	item := itemAt(server(t, func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		var from int
		_, _ = fmt.Sscanf(r.Header.Get("Range"), "bytes=%d-", &from)
		w.Header().Set("Content-Range", fmt.Sprintf("bytes %d-9999/10000", from))
		w.Header().Set("Content-Length", fmt.Sprint(len(content)-from))
		w.WriteHeader(http.StatusPartialContent)
		_, _ = w.Write(content[from : from+2000])
	}))
	s := Store{Dir: t.TempDir()}
	mustHold(t, s, item)
	mustHold(t, s, item)
	if requests.Load() != 5 {
		t.Errorf("five pieces took %d requests", requests.Load())
	}
}

func TestDamagedFilesAreFetchedAgain(t *testing.T) {
	noRanges := func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(content) }
	for _, handler := range []http.HandlerFunc{serve, noRanges} {
		for _, suffix := range []string{"", ".part"} {
			for _, size := range []int{10, len(content), len(content) + 1} {
				s, item := Store{Dir: t.TempDir()}, itemAt(server(t, handler))
				if err := os.WriteFile(s.Path(item.SHA256)+suffix, make([]byte, size), 0o644); err != nil {
					t.Fatal(err)
				}
				mustHold(t, s, item)
			}
		}
	}
}

func TestTheNextMirrorIsTried(t *testing.T) {
	mustHold(t, Store{Dir: t.TempDir()}, itemAt(server(t, http.NotFound), server(t, serve)))
}

func TestFailuresNameTheirCause(t *testing.T) {
	closed := httptest.NewServer(nil)
	closed.Close()
	untrusted := httptest.NewTLSServer(http.HandlerFunc(serve))
	t.Cleanup(untrusted.Close)
	for id, address := range map[string]string{
		"no-network":       closed.URL,
		"tls-interception": untrusted.URL,
		"download-refused": server(t, http.NotFound),
		"login-refused":    server(t, answering(http.StatusUnauthorized)),
		"proxy-refused":    server(t, answering(http.StatusProxyAuthRequired)),
		"download-corrupt": server(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("<html>Sign in")) }),
		"download-stalled": server(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }),
	} {
		t.Run(id, func(t *testing.T) {
			t.Parallel()
			s := Store{Dir: t.TempDir()}
			if id == "download-stalled" {
				s.Stall = 50 * time.Millisecond
			}
			item := itemAt(strings.Replace(address, "://", "://me:hunter2@", 1))
			err := s.Ensure(t.Context(), item, func(int64) {})
			if problem, ok := errors.AsType[*report.Problem](err); !ok || problem.ID != id || strings.Contains(err.Error(), "hunter2") {
				t.Errorf("got %#v", err)
			}
			if s.Has(item.SHA256, 0) {
				t.Error("a bad file was stored")
			}
		})
	}
}

func TestCancelKeepsThePart(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	s, item := Store{Dir: t.TempDir()}, itemAt(server(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = w.Write(content[:5000])
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	}))
	if err := s.Ensure(ctx, item, func(int64) { cancel() }); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	if part, _ := os.ReadFile(s.Path(item.SHA256) + ".part"); len(part) == 0 || !bytes.HasPrefix(content, part) {
		t.Errorf("kept %d bytes", len(part))
	}
}

func TestABusyServerIsWaitedFor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for _, c := range []struct {
			wait   time.Duration
			busy   int
			waited time.Duration
			fails  bool
		}{{30 * time.Second, 4, 2 * time.Minute, false}, {time.Second, 99, 5 * time.Second, true}, {time.Hour, 1, 0, true}} {
			began := time.Now() // by the test's own clock
			err := Retry(t.Context(), func() error {
				if c.busy--; c.busy >= 0 {
					return &StatusError{Code: http.StatusTooManyRequests, wait: c.wait}
				}
				return nil
			})
			if time.Since(began) != c.waited || (err != nil) != c.fails {
				t.Errorf("%+v: %v after %s", c, err, time.Since(began))
			}
		}
	})
}

func TestRetryAfterIsSecondsOrADate(t *testing.T) {
	for value, want := range map[string]time.Duration{"7": 7 * time.Second, "Mon, 02 Jan 2006 15:05:05 GMT": time.Minute, "soon": 0} {
		response, err := Get(t.Context(), http.DefaultClient, server(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Date", "Mon, 02 Jan 2006 15:04:05 GMT")
			w.Header().Set("Retry-After", value)
			w.WriteHeader(http.StatusServiceUnavailable)
		}), http.Header{})
		if err == nil {
			response.Body.Close()
		}
		if status, ok := errors.AsType[*StatusError](err); !ok || status.wait != want {
			t.Errorf("%s gave %v", value, err)
		}
	}
}

func TestAProxyThatRefusesATunnelIsNamed(t *testing.T) {
	for _, code := range []int{http.StatusProxyAuthRequired, http.StatusForbidden} {
		nettest.NewHome(t, nil)
		t.Setenv("HTTPS_PROXY", nettest.WithLogin(server(t, answering(code))))
		err := Store{Dir: t.TempDir()}.Ensure(t.Context(), Direct(child.Runner{}, "x", "https://mirror.test/x", "0", 0), func(int64) {})
		nettest.WantProblem(t, err, report.ProxyRefused, "mirror.test")
	}
}
