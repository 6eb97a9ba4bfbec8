package resolve

import (
	"cmp"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"metalready/installer/sources"
	"metalready/installer/wheels"
	"metalready/probes/model/report"
	"metalready/probes/model/spec"
	"metalready/probes/pyenv"
	"metalready/probes/sharedtest/nettest"
)

// indexWith lays out an index in a folder. "top" needs "lib", which only uv then asks about.
func indexWith(t *testing.T, version string) string {
	dir := t.TempDir()
	for name, requires := range map[string][]string{"top": {"lib"}, "lib": nil} {
		path, err := wheels.Stub(dir+"/files", pyenv.Package{Name: name, Version: version, Requires: requires})
		if err != nil {
			t.Fatal(err)
		}
		link := fmt.Sprintf(`<a href="../../files%s">x</a>`, strings.TrimPrefix(path, dir+"/files"))
		nettest.WriteFiles(t, dir, map[string]string{"simple/" + name + "/index.html": link})
	}
	return dir
}

// refusing answers the requests whose path has some text with a status, and passes on the others.
func refusing(text string, code int, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.URL.Path, text) {
			w.WriteHeader(code)
		} else {
			next.ServeHTTP(w, r)
		}
	})
}

// serveSigned gives an https address, and the root that vouches for it.
func serveSigned(t *testing.T, handler http.Handler) (address, root string) {
	public, key, _ := ed25519.GenerateKey(nil)
	ca := &x509.Certificate{Subject: pkix.Name{CommonName: "root"}, NotAfter: time.Now().Add(time.Hour), IsCA: true, BasicConstraintsValid: true}
	ca.NotBefore = time.Now().Add(-time.Hour)
	leaf := &x509.Certificate{NotBefore: ca.NotBefore, NotAfter: ca.NotAfter, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	caBytes, caErr := x509.CreateCertificate(rand.Reader, ca, ca, public, key)
	leafBytes, err := x509.CreateCertificate(rand.Reader, leaf, ca, public, key)
	if err := errors.Join(caErr, err); err != nil {
		t.Fatal(err)
	}
	server := httptest.NewUnstartedServer(handler)
	server.TLS = &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{leafBytes}, PrivateKey: key}}}
	server.StartTLS()
	t.Cleanup(server.Close)
	return server.URL, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: caBytes}))
}

func TestTheRealUVWorksOnEveryNetworkOfPips(t *testing.T) {
	resolver, lock := realResolver(t)
	folder := indexWith(t, "2")
	files := http.FileServer(http.Dir(folder))
	serve := func(handler http.Handler) string { return nettest.Serve(t, handler) + "/simple" }
	open, old := serve(files), serve(http.FileServer(http.Dir(indexWith(t, "1"))))
	locked := nettest.Serve(t, nettest.NeedingLogin(http.StripPrefix("/"+nettest.Secret, files))) + "/" + nettest.Secret + "/simple"
	redirecting := serve(nettest.NeedingLogin(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/moved") {
			http.StripPrefix("/moved", files).ServeHTTP(w, r)
		} else {
			http.Redirect(w, r, "http://"+r.Host+"/moved"+r.URL.Path, http.StatusFound)
		}
	})))
	var waited atomic.Bool
	busy := serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if waited.Swap(true) {
			files.ServeHTTP(w, r)
			return
		}
		w.Header().Set("Retry-After", "1")
		w.WriteHeader(http.StatusTooManyRequests)
	}))
	secure := httptest.NewTLSServer(files)
	defer secure.Close()
	signed, root := serveSigned(t, files)
	proxy := strings.TrimSuffix(open, "/simple") // a file server does not mind whose files it is asked for
	strict := nettest.Serve(t, refusing("", http.StatusProxyAuthRequired, nil))
	closed := httptest.NewServer(nil)
	closed.Close()

	const found = "lib 2, top 2"
	for name, c := range map[string]struct{ conf, env, ask, want string }{
		"an old copy in an extra index": {conf: open + "\nextra-index-url = " + old, want: found},
		"an extra index that is down":   {conf: open + "\nextra-index-url = " + closed.URL, want: found},
		"an extra index that is locked": {conf: open + "\nextra-index-url = " + locked, want: found},
		"a typo beside a bucket":        {conf: open + "\nextra-index-url = " + serve(refusing("/tpo", 403, files)), ask: "tpo", want: "package-not-found tpo"},
		"a folder under the home":       {conf: old + "\nfind-links = ~/" + strings.Repeat("../", 20) + folder + "/files", want: found},
		"a page in a folder":            {conf: old + "\nfind-links = " + folder + "/simple/top " + folder + "/simple/lib/index.html", want: found},
		"an index in a folder":          {conf: "file://" + folder + "/simple", want: found},
		"a login in .netrc":             {conf: locked, env: "NETRC=~/netrc", want: found},
		"a login and a redirect":        {conf: nettest.WithLogin(redirecting), want: found},
		"no login":                      {conf: locked, want: report.LoginRefused},
		"no login for what is needed":   {conf: serve(refusing("/lib/", 401, files)), want: report.LoginRefused},
		"no login for the files":        {conf: serve(refusing("/files/", 403, files)), want: report.LoginRefused},
		"a busy index":                  {conf: busy, want: found},
		"a self-signed certificate":     {conf: secure.URL + "/simple\ncert = ~/ca.pem", want: found},
		"the first of two CA files":     {conf: signed + "/simple\ncert = ~/ca.pem", env: "REQUESTS_CA_BUNDLE=~/root.pem", want: found},
		"a proxy":                       {conf: "http://mirror.test/simple\nproxy = " + proxy, want: found},
		"a proxy that wants a login":    {conf: "http://mirror.test/simple\nproxy = " + strict, want: report.ProxyRefused},
		"an exception from the proxy":   {conf: strings.Replace(open, "127.0.0.1", "localhost", 1) + "\nproxy = " + strict, env: "NO_PROXY=*.localhost", want: found},
	} {
		t.Run(name, func(t *testing.T) {
			home := nettest.NewHome(t, map[string]string{
				".config/pip/pip.conf": "[global]\nindex-url = " + c.conf, "netrc": "machine 127.0.0.1 login me password " + nettest.Secret,
				"ca.pem": string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw})), "root.pem": root,
			})
			if name, value, set := strings.Cut(c.env, "="); set {
				t.Setenv(name, strings.Replace(value, "~", home, 1))
			}
			resolver.Run.Log = func(line string) {
				if t.Log(line); strings.Contains(line, nettest.Secret) || strings.Contains(line, "deprecated") {
					t.Error("that should not be logged")
				}
			}
			resolver.Sources = sources.New(t.Context(), resolver.Run, resolver.Base.Tool, resolver.Base.Python())
			input := Input{Previous: lock, Changed: []spec.Request{spec.Named(pyenv.Pip, cmp.Or(c.ask, "top"))}}
			input.Spec = spec.Spec{Stack: []spec.Request{spec.Named(pyenv.Conda, "python")}}.With(input.Changed...)
			result, err := resolver.Resolve(t.Context(), input)
			if _, isProblem := errors.AsType[*report.Problem](err); isProblem {
				nettest.WantProblem(t, err, c.want, "")
			} else if got := describe(result, err); got != c.want {
				t.Errorf("got %s", got)
			}
		})
	}
}
