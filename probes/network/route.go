// Package network learns from the user's own settings where packages come from and how to
// reach them. No registry's address is written in this program.
package network

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpproxy"

	"metalready/probes/base/child"
	"metalready/probes/base/system"
)

// Route is the way out of this machine.
type Route struct {
	Proxy      httpproxy.Config
	CAFiles    []string // trusted besides the system's roots
	ClientCert string   // a PEM file with certificate and key
}

// SystemRoute reads the environment and, on a Mac, System Settings.
func SystemRoute(ctx context.Context, run child.Runner) Route {
	scutil := func() string {
		out, _ := run.Output(ctx, child.Command{Path: "/usr/sbin/scutil", Args: []string{"--proxy"}, Dir: "/", Timeout: 5 * time.Second})
		return string(out)
	}
	return routeOn(system.Host(), scutil, run.Log)
}

func routeOn(on system.System, scutil func() string, log func(string)) Route {
	route := Route{Proxy: *httpproxy.FromEnvironment()}
	all := cmp.Or(os.Getenv("ALL_PROXY"), os.Getenv("all_proxy"))
	route.Proxy.HTTPProxy, route.Proxy.HTTPSProxy = cmp.Or(route.Proxy.HTTPProxy, all), cmp.Or(route.Proxy.HTTPSProxy, all)
	if on == system.Mac && route.Proxy.HTTPSProxy == "" {
		settings := ParseScutil(scutil())
		own := route.Proxy
		route.Proxy = settings.Config
		route.Proxy.HTTPProxy = cmp.Or(own.HTTPProxy, settings.HTTPProxy)
		route.Proxy.NoProxy = strings.Trim(own.NoProxy+","+settings.NoProxy, ",")
		if settings.AutoConfigURL != "" && log != nil {
			log("System Settings has a proxy auto-configuration script, which MetalReady cannot run. If downloads fail, set HTTPS_PROXY.")
		}
	}
	// Go on macOS reads none of these by itself.
	for _, name := range []string{"SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"} {
		route = route.trusting(os.Getenv(name))
	}
	return route
}

// trusting adds a CA file or folder. Settings that name none, such as "false", are
// ignored: TLS checks are never turned off.
func (r Route) trusting(path string) Route {
	if !filepath.IsAbs(path) {
		return r
	}
	files := []string{path}
	entries, _ := os.ReadDir(path)
	for _, entry := range entries {
		files = append(files, filepath.Join(path, entry.Name()))
	}
	r.CAFiles = slices.Compact(slices.Concat(r.CAFiles, files))
	return r
}

func (r Route) through(httpProxy, httpsProxy string) Route {
	r.Proxy.HTTPProxy, r.Proxy.HTTPSProxy = cmp.Or(httpProxy, r.Proxy.HTTPProxy), cmp.Or(httpsProxy, r.Proxy.HTTPSProxy)
	return r
}

// Environ words the route for a child that makes its own connections.
func (r Route) Environ() []string {
	var env []string
	for name, value := range map[string]string{
		"HTTP_PROXY": r.Proxy.HTTPProxy, "HTTPS_PROXY": r.Proxy.HTTPSProxy, "NO_PROXY": r.Proxy.NoProxy, "SSL_CLIENT_CERT": r.ClientCert,
	} {
		if value != "" {
			env = append(env, name+"="+value)
		}
	}
	if len(r.CAFiles) > 0 {
		env = append(env, "SSL_CERT_FILE="+r.CAFiles[len(r.CAFiles)-1])
	}
	return env
}

// Client makes an HTTP client that takes the route.
func (r Route) Client() (*http.Client, error) {
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	for _, path := range r.CAFiles {
		pem, _ := os.ReadFile(path) // if it was needed, the handshake's error says so
		roots.AppendCertsFromPEM(pem)
	}
	config := &tls.Config{RootCAs: roots}
	if r.ClientCert != "" {
		cert, err := tls.LoadX509KeyPair(r.ClientCert, r.ClientCert)
		if err != nil {
			return nil, fmt.Errorf("cannot load the client certificate %s: %w", r.ClientCert, err)
		}
		config.Certificates = []tls.Certificate{cert}
	}
	proxy := r.Proxy.ProxyFunc()
	return &http.Client{Transport: &http.Transport{
		Proxy:               func(request *http.Request) (*url.URL, error) { return proxy(request.URL) },
		DialContext:         (&net.Dialer{Timeout: 15 * time.Second}).DialContext,
		TLSClientConfig:     config,
		TLSHandshakeTimeout: 15 * time.Second,
		MaxIdleConnsPerHost: 8,
		ReadBufferSize:      256 << 10,
	}}, nil
}
