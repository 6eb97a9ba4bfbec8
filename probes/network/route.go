// Package network learns from the user's own settings where packages come from and how to
// reach them. No registry's address is written in this program.
package network

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"golang.org/x/net/http/httpproxy"

	"metalready/probes/base/child"
	"metalready/probes/base/system"
)

// Route is the way out of this machine.
type Route struct {
	Proxy   httpproxy.Config
	CAFiles []string // trusted besides the system's roots

	byHost         map[string]string // conda's proxies, with keys such as https://example.com
	sources        []*url.URL
	publicRoots    string // pip's own CA file
	clientCertFile string
	clientCerts    []tls.Certificate
}

// SystemRoute reads the environment and, on a Mac, System Settings.
func SystemRoute(ctx context.Context, run child.Runner) (Route, error) {
	scutil := func() string {
		out, _ := run.Output(ctx, child.Command{Path: "/usr/sbin/scutil", Args: []string{"--proxy"}, Dir: "/", Timeout: 5 * time.Second})
		return string(out)
	}
	return routeOn(system.Host(), scutil, run.Log)
}

func routeOn(on system.System, scutil func() string, log func(string)) (Route, error) {
	all := firstSet(variable("all_proxy"), variable("ALL_PROXY"))
	httpProxy, httpErr := firstSet(variable("http_proxy"), variable("HTTP_PROXY"), all).proxy()
	httpsProxy, httpsErr := firstSet(variable("https_proxy"), variable("HTTPS_PROXY"), all).proxy()
	var route Route
	if on == system.Mac && httpsProxy == "" {
		settings := ParseScutil(scutil())
		route.Proxy = settings.Config
		if settings.AutoConfigURL != "" && log != nil {
			log("System Settings has a proxy auto-configuration script, which MetalReady cannot run. If downloads fail, set HTTPS_PROXY.")
		}
	}
	route = route.through(httpProxy, httpsProxy)
	route.Proxy.NoProxy = joinExceptions(os.Getenv("no_proxy"), os.Getenv("NO_PROXY"), route.Proxy.NoProxy)
	// Go on macOS reads none of these by itself.
	for _, name := range []string{"SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"} {
		for path := range strings.SplitSeq(os.Getenv(name), ":") {
			route = route.trusting(path)
		}
	}
	return route, cmp.Or(httpsErr, httpErr)
}

func (r Route) through(httpProxy, httpsProxy string) Route {
	r.Proxy.HTTPProxy, r.Proxy.HTTPSProxy = cmp.Or(httpProxy, r.Proxy.HTTPProxy), cmp.Or(httpsProxy, r.Proxy.HTTPSProxy)
	return r
}

// Except keeps a host off the proxy.
func (r Route) Except(host string) Route {
	r.Proxy.NoProxy = joinExceptions(r.Proxy.NoProxy, host)
	return r
}

// Environ words the route for a child that makes its own connections. It may write a file into scratch.
func (r Route) Environ(scratch string) ([]string, error) {
	env, err := r.certificateVariables(scratch)
	for name, value := range map[string]string{"HTTP_PROXY": r.Proxy.HTTPProxy, "HTTPS_PROXY": r.Proxy.HTTPSProxy, "NO_PROXY": r.Proxy.NoProxy} {
		if value != "" { // tools differ in which spelling wins
			env = append(env, name+"="+value, strings.ToLower(name)+"="+value)
		}
	}
	return env, err
}

// ProxyRefusal is a proxy's answer when it does not let a request through.
type ProxyRefusal struct {
	Host string // the one that was asked for
	Code int
}

func (p *ProxyRefusal) Error() string {
	return fmt.Sprintf("the proxy answered %d %s when asked for %s", p.Code, http.StatusText(p.Code), p.Host)
}

// Client makes an HTTP client that takes the route.
func (r Route) Client() *http.Client {
	proxy := r.Proxy.ProxyFunc()
	transport := &http.Transport{
		Proxy: func(request *http.Request) (*url.URL, error) {
			host := "://" + request.URL.Hostname()
			if own := cmp.Or(r.byHost[request.URL.Scheme+host], r.byHost["all"+host]); own != "" {
				return url.Parse(own)
			}
			return proxy(request.URL)
		},
		OnProxyConnectResponse: func(_ context.Context, _ *url.URL, request *http.Request, response *http.Response) error {
			if response.StatusCode/100 == 4 {
				return &ProxyRefusal{request.Host, response.StatusCode}
			}
			return nil
		},
		DialContext:         (&net.Dialer{Timeout: 15 * time.Second}).DialContext,
		TLSClientConfig:     r.tlsConfig(),
		TLSHandshakeTimeout: 15 * time.Second,
		MaxIdleConnsPerHost: 8,
		ReadBufferSize:      256 << 10,
	}
	return &http.Client{
		Transport: withLogins{transport, r.sources, readNetrc()},
		CheckRedirect: func(request *http.Request, via []*http.Request) error {
			request.Header.Del("Referer") // it would show the next host a token in the last one's path
			if len(via) >= maxRedirects {
				return http.ErrUseLastResponse
			}
			return nil
		},
	}
}

// Multiplexed gives one like a route's client for many small requests, which share a connection where the server has HTTP/2.
func Multiplexed(client *http.Client) *http.Client {
	other, logins := *client, client.Transport.(withLogins)
	transport := logins.next.(*http.Transport).Clone()
	transport.ForceAttemptHTTP2, transport.MaxIdleConnsPerHost = true, 64
	logins.next = transport
	other.Transport = logins
	return &other
}

const maxRedirects = 30 // as for pip and conda
