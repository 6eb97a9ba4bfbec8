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
	"strconv"
	"time"

	"metalready/assets"
	"metalready/probes/model/report"
	"metalready/probes/network"
)

// ErrNotOffered means that no configured source has the file.
var ErrNotOffered = errors.New("none of the configured sources offers it")

var errStalled = errors.New("the server stopped sending")

type hashError struct{ expected, actual string }

func (e *hashError) Error() string {
	return fmt.Sprintf("expected SHA-256 %s, got %s", e.expected, e.actual)
}

// StatusError is a server's answer other than success.
type StatusError struct {
	Host string
	Code int
	wait time.Duration // from Retry-After

	header http.Header
}

func (e *StatusError) Error() string {
	text := fmt.Sprintf("%s answered %d %s", e.Host, e.Code, http.StatusText(e.Code))
	if e.wait > 0 {
		text += fmt.Sprintf(", and asks to wait %s", e.wait.Round(time.Second))
	}
	return text
}

// Is makes an absent file ErrNotOffered.
func (e *StatusError) Is(target error) bool {
	return target == ErrNotOffered && (e.Code == http.StatusNotFound || e.Code == http.StatusGone)
}

// Status gives the code of the answer that an error stands for, or 0.
func Status(err error) int {
	if status, ok := errors.AsType[*StatusError](err); ok {
		return status.Code
	}
	return 0
}

// Unchanged gives the header of an answer which says that the asker's copy is still good.
func Unchanged(err error) (header http.Header, ok bool) {
	if status, ok := errors.AsType[*StatusError](err); ok && status.Code == http.StatusNotModified {
		return status.header, true
	}
	return nil, false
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
	if response.StatusCode/100 == 2 {
		return response, nil
	}
	response.Body.Close()
	host := response.Request.URL.Host
	if response.StatusCode == http.StatusProxyAuthRequired {
		return nil, &network.ProxyRefusal{Host: host, Code: response.StatusCode}
	}
	return nil, &StatusError{host, response.StatusCode, retryAfter(response.Header, time.Now()), response.Header}
}

// retryAfter reads seconds or a date, which is by the server's clock.
func retryAfter(header http.Header, now time.Time) time.Duration {
	if seconds, err := strconv.ParseInt(header.Get("Retry-After"), 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	then, err := http.ParseTime(header.Get("Retry-After"))
	if err != nil {
		return 0
	}
	if date, err := http.ParseTime(header.Get("Date")); err == nil {
		now = date
	}
	return then.Sub(now)
}

const (
	maxWaits = 5 // as for pip
	// longestWait is as long as a job may seem to hang. Beyond it, the user is told when to come back.
	longestWait = 5 * time.Minute
)

// Retry gives work three tries while it fails in a way that may pass, and more where the
// server says how long to wait.
func Retry(ctx context.Context, work func() error) error {
	pauses, waits := []time.Duration{200 * time.Millisecond, 1500 * time.Millisecond}, 0
	for {
		err := work()
		var pause time.Duration
		if status, ok := errors.AsType[*StatusError](err); ok {
			pause = status.wait
		}
		switch {
		case !transient(err), pause > longestWait:
			return err
		case pause > 0 && waits < maxWaits:
			waits++
		case pause <= 0 && len(pauses) > 0:
			pause, pauses = pauses[0], pauses[1:]
		default:
			return err
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(pause):
		}
	}
}

func is[T error](err error) bool {
	_, ok := errors.AsType[T](err)
	return ok
}

func transient(err error) bool {
	if code := Status(err); code != 0 {
		return code >= 500 || code == http.StatusTooManyRequests || code == http.StatusRequestTimeout
	}
	return err != nil && !errors.Is(err, context.Canceled) && !errors.Is(err, ErrNotOffered) && !is[*network.ProxyRefusal](err) &&
		!is[*fs.PathError](err) && !is[*tls.CertificateVerificationError](err) && !is[*report.Problem](err)
}

// Describe turns a failed download into what the user should know and do.
func Describe(ctx context.Context, name string, err error) error {
	const kept = " Finished downloads are kept."
	evidence := name + ": " + err.Error()
	connection, _ := errors.AsType[*net.OpError](err)
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case is[*report.Problem](err), is[*fs.PathError](err) && !errors.Is(err, fs.ErrNotExist):
		return err
	case is[*hashError](err):
		return report.NewProblem(report.DownloadCorrupt, "A download is not the file that was expected, so it was thrown away", evidence,
			"Try again. If it repeats, a proxy, a mirror or a Wi-Fi sign-in page is changing the file."+kept)
	case is[*tls.CertificateVerificationError](err):
		return report.NewProblem(report.TLSInterception, "The server's certificate is not trusted", evidence,
			"If your network inspects HTTPS, get its root certificate and name that file in SSL_CERT_FILE, or as ssl_verify in .condarc and cert in pip.conf.")
	case connection != nil && (connection.Op == "proxyconnect" || connection.Op == "socks connect"):
		return report.NewProblem(report.ProxyUnreachable, "The proxy does not answer", evidence,
			"Correct or remove the proxy in System Settings, HTTPS_PROXY, .condarc or pip.conf."+kept)
	case is[*network.ProxyRefusal](err):
		return report.NewProblem(report.ProxyRefused, "The proxy wants a login, or does not allow that server", evidence,
			"Name the proxy with your login, as http://NAME:PASSWORD@HOST:PORT, in HTTPS_PROXY, or in .condarc and pip.conf. "+
				"If you have, ask whoever runs it."+kept)
	case Status(err) == http.StatusUnauthorized, Status(err) == http.StatusForbidden:
		return report.NewProblem(report.LoginRefused, "The server wants a login, or does not accept yours", evidence,
			"Put a valid login or token into its address in .condarc or pip.conf, or into ~/.netrc. "+
				"If it should need none, your network may be blocking it."+kept)
	case errors.Is(err, ErrNotOffered), errors.Is(err, fs.ErrNotExist), is[*StatusError](err):
		return report.NewProblem(report.DownloadRefused, "The server did not hand over a file", evidence,
			"Try again later. If you use a mirror in .condarc or pip.conf, check that it is complete and that you may use it."+kept)
	case errors.Is(err, errStalled):
		return report.NewProblem(report.DownloadStalled, "A download stalled", evidence, "Check the network and try again: it resumes where it stopped."+kept)
	}
	return report.NewProblem(report.NoNetwork, "The network is down, or the connection was cut", evidence,
		"Check the network and try again. Where a proxy is configured automatically, name it in HTTPS_PROXY."+kept)
}
