package network

import (
	"context"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"metalready/probes/base/address"
	"metalready/probes/base/child"
)

var loginInAddress = regexp.MustCompile(`^(\w+://)([^/?#]*)@`)

// parseAddress reads an address as leniently as pip does: a password need not be escaped, and a
// path stands for its file address. Its error repeats nothing of the text, which can hold secrets.
func parseAddress(text string) (*url.URL, error) {
	if !strings.Contains(text, "://") && !strings.HasPrefix(text, "file:") {
		return &url.URL{Scheme: "file", Path: absolute(text)}, nil
	}
	parsed, err := url.Parse(loginInAddress.ReplaceAllString(text, "$1"))
	if err != nil || parsed.Scheme != "file" && parsed.Hostname() == "" {
		return nil, errors.New("the address is malformed. In a password, write / as %2F, # as %23 and ? as %3F")
	}
	if match := loginInAddress.FindStringSubmatch(text); match != nil {
		name, password, hasPassword := strings.Cut(match[2], ":")
		parsed.User = url.User(address.Unescaped(name))
		if hasPassword {
			parsed.User = url.UserPassword(address.Unescaped(name), address.Unescaped(password))
		}
	}
	return parsed, nil
}

func absolute(path string) string {
	if path == "~" || strings.HasPrefix(path, "~/") {
		path = os.Getenv("HOME") + path[1:]
	}
	path, _ = filepath.Abs(path)
	return path
}

// HostOf is all that may be shown of a source: any other part of its address can be a secret.
func HostOf(source string) string {
	address, err := parseAddress(source)
	switch {
	case err != nil:
		return "a malformed address"
	case address.Scheme == "file":
		return address.Path
	}
	return address.Host
}

// hide takes secrets out of a tool's output, and all but the host out of the sources' addresses.
func (r Route) hide(text string) string {
	text = address.Each(address.Public(text), func(found string) string {
		parsed, err := url.Parse(found)
		if err == nil && slices.ContainsFunc(r.sources, func(source *url.URL) bool { return source.Hostname() == parsed.Hostname() }) {
			return parsed.Scheme + "://" + parsed.Host + "/..."
		}
		return found
	})
	for _, source := range r.sources { // pip's warnings have the path alone
		if path := strings.TrimRight(source.EscapedPath(), "/"); path != "" {
			text = strings.ReplaceAll(text, " "+path, " /...")
		}
	}
	return text
}

// Run runs a tool that makes its own connections, and keeps secrets out of the log and the error.
func (r Route) Run(ctx context.Context, run child.Runner, command child.Command) error {
	if log := run.Log; log != nil {
		run.Log = func(line string) { log(r.hide(line)) }
	}
	err := run.Run(ctx, command)
	if failure, ok := errors.AsType[*child.Error](err); ok {
		failure.Tail = r.hide(failure.Tail)
	}
	return err
}
