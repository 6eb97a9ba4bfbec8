package store

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"time"

	"metalready/assets"
	"metalready/probes/model/report"
)

// ErrNotOffered means that no configured source has the file.
var ErrNotOffered = errors.New("none of the configured sources offers it")

var errStalled = errors.New("the server stopped sending")

type hashError struct{ expected, actual string }

func (e *hashError) Error() string {
	return fmt.Sprintf("expected SHA-256 %s, got %s", e.expected, e.actual)
}

type statusError struct {
	host string
	code int
}

func (e *statusError) Error() string {
	return fmt.Sprintf("%s answered %d %s", e.host, e.code, http.StatusText(e.code))
}

func (e *statusError) Is(target error) bool {
	return target == ErrNotOffered && (e.code == http.StatusNotFound || e.code == http.StatusGone)
}

// Get makes a request whose errors name the host alone, since addresses can hold secrets.
func Get(ctx context.Context, client *http.Client, address string, header http.Header) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, fmt.Errorf("a configured address is malformed, so %w", ErrNotOffered)
	}
	request.Header = header
	request.Header.Set("User-Agent", "MetalReady/"+assets.Version)
	response, err := client.Do(request)
	if withAddress, ok := errors.AsType[*url.Error](err); ok {
		return nil, fmt.Errorf("%s: %w", request.URL.Host, withAddress.Err)
	}
	if response.StatusCode/100 != 2 {
		response.Body.Close()
		return nil, &statusError{request.URL.Host, response.StatusCode}
	}
	return response, nil
}

// Retry gives work three tries while it fails in a way that may pass.
func Retry(ctx context.Context, work func() error) error {
	err := work()
	for _, pause := range []time.Duration{200 * time.Millisecond, 1500 * time.Millisecond} {
		if !transient(err) {
			break
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(pause):
			err = work()
		}
	}
	return err
}

func is[T error](err error) bool {
	_, ok := errors.AsType[T](err)
	return ok
}

func transient(err error) bool {
	if status, ok := errors.AsType[*statusError](err); ok {
		return status.code >= 500 || status.code == http.StatusTooManyRequests
	}
	return err != nil && !errors.Is(err, context.Canceled) && !errors.Is(err, ErrNotOffered) &&
		!is[*fs.PathError](err) && !is[*tls.CertificateVerificationError](err) && !is[*report.Problem](err)
}

// Describe words the failure to fetch something that is no item of the store.
func Describe(ctx context.Context, name string, err error) error {
	return describe(ctx, Item{Name: name}, err)
}

// describe turns a failed download into what the user should know and do.
func describe(ctx context.Context, item Item, err error) error {
	const kept = " Finished downloads are kept."
	evidence := item.Name + ": " + err.Error()
	connection, _ := errors.AsType[*net.OpError](err)
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case is[*report.Problem](err), is[*fs.PathError](err) && !errors.Is(err, fs.ErrNotExist):
		return err
	case is[*hashError](err):
		return report.NewProblem(report.DownloadCorrupt, "A download is not the file that was pinned, so it was thrown away", evidence,
			"Try again. If it repeats, a proxy, a mirror or a Wi-Fi sign-in page is changing the file."+kept)
	case is[*tls.CertificateVerificationError](err):
		return report.NewProblem(report.TLSInterception, "The server's certificate is not trusted", evidence,
			"If your network inspects HTTPS, get its root certificate and name that file in SSL_CERT_FILE, or as ssl_verify in .condarc and cert in pip.conf.")
	case connection != nil && (connection.Op == "proxyconnect" || connection.Op == "socks connect"):
		return report.NewProblem(report.ProxyUnreachable, "The proxy does not answer", evidence,
			"Correct or remove the proxy in System Settings, HTTPS_PROXY, .condarc or pip.conf."+kept)
	case errors.Is(err, ErrNotOffered), errors.Is(err, fs.ErrNotExist), is[*statusError](err):
		return report.NewProblem(report.DownloadRefused, "The server did not hand over a file", evidence,
			"Try again later. If you use a mirror in .condarc or pip.conf, check that it is complete and that you may use it."+kept)
	case errors.Is(err, errStalled):
		return report.NewProblem(report.DownloadStalled, "A download stalled", evidence, "Check the network and try again: it resumes where it stopped."+kept)
	}
	return report.NewProblem(report.NoNetwork, "The network is down, or the connection was cut", evidence,
		"Check the network and try again. Where a proxy is configured automatically, name it in HTTPS_PROXY."+kept)
}
