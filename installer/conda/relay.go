package conda

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strings"

	"metalready/installer/relay"
	"metalready/installer/store"
	"metalready/probes/network"
)

// The solver gets conda-forge's index through a relay on loopback, which it takes for a proxy.
// So the index comes the same way as the packages do, with the same words for a failure, and the
// solver never learns a mirror's address, which it would write into its cache with any token in it.

// standIn is the channel's address for the solver. It stays the same, since it names the cache.
func (s Solver) standIn() string {
	server := sha256.Sum256([]byte(network.HostOf(s.Channel.URLs[0])))
	return fmt.Sprintf("http://%x.invalid/%s", server[:4], network.Channel)
}

type indexRelay struct {
	channel store.Location
	login   string
	fail    func(error)
}

// startRelay serves until ctx ends, and writes the settings that lead a solver to it.
func (s Solver) startRelay(ctx context.Context, fail func(error), condarc string) error {
	login := "metalready:" + rand.Text()
	proxy, err := relay.Serve(ctx, indexRelay{s.Channel, "Basic " + base64.StdEncoding.EncodeToString([]byte(login)), fail})
	if err != nil {
		return err
	}
	host := strings.TrimSuffix(s.standIn(), "/"+network.Channel)
	return os.WriteFile(condarc, fmt.Appendf(nil, "proxy_servers:\n  %q: http://%s@%s\n", host, login, proxy), 0o600)
}

// indexFile leaves out the forms of the index that refer to further addresses.
var indexFile = regexp.MustCompile(`^/` + network.Channel + `(/[\w-]+/repodata\.json(\.zst)?)$`)

func (r indexRelay) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	if request.Header.Get("Proxy-Authorization") != r.login {
		w.WriteHeader(http.StatusProxyAuthRequired)
		return
	}
	match := indexFile.FindStringSubmatch(request.URL.Path)
	if match == nil {
		http.NotFound(w, request)
		return
	}
	var first error
	for _, mirror := range r.channel.URLs {
		err := relay.Pass(w, request, r.channel.Client, strings.TrimRight(mirror, "/")+match[1])
		if err == nil || request.Context().Err() != nil {
			return
		}
		// A mirror need not have the compressed form, and a bucket says 403 of whatever it lacks.
		if match[2] != "" && (errors.Is(err, store.ErrNotOffered) || store.Status(err) == http.StatusForbidden) {
			http.NotFound(w, request)
			return
		}
		first = cmp.Or(first, err)
	}
	r.fail(store.Describe(request.Context(), "conda-forge's index", first))
	panic(http.ErrAbortHandler) // any answer might be cached
}
