package network

import (
	"cmp"
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpproxy"
)

// SystemProxy is what System Settings says. An app started from Finder has no other.
type SystemProxy struct {
	httpproxy.Config
	AutoConfigURL string // a PAC script, which MetalReady cannot run
}

// ParseScutil reads the output of `scutil --proxy`.
func ParseScutil(text string) SystemProxy {
	values := map[string]string{}
	var exceptions, open []string
	for line := range strings.Lines(text) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), " : ")
		switch {
		case strings.HasSuffix(key+value, "{"):
			open = append(open, key)
		case key == "}" && len(open) > 0:
			open = open[:len(open)-1]
		case len(open) == 1: // deeper ones, such as __SCOPED__, are for single interfaces
			values[key] = value
		case len(open) == 2 && open[1] == "ExceptionsList" && value != "<local>":
			exceptions = append(exceptions, value)
		}
	}
	address := func(kind, scheme string) string {
		if values[kind+"Enable"] != "1" || values[kind+"Proxy"] == "" {
			return ""
		}
		return scheme + "://" + net.JoinHostPort(values[kind+"Proxy"], values[kind+"Port"])
	}
	socks := address("SOCKS", "socks5")
	proxy := SystemProxy{Config: httpproxy.Config{
		HTTPProxy: cmp.Or(address("HTTP", "http"), socks), HTTPSProxy: cmp.Or(address("HTTPS", "http"), socks),
		NoProxy: joinExceptions(exceptions...),
	}}
	if values["ProxyAutoConfigEnable"] == "1" {
		proxy.AutoConfigURL = values["ProxyAutoConfigURLString"]
	}
	return proxy
}

// joinExceptions makes one NO_PROXY of several lists.
func joinExceptions(lists ...string) string {
	var all []string
	for _, exception := range strings.Fields(strings.ReplaceAll(strings.Join(lists, " "), ",", " ")) {
		if exception = asNoProxy(exception); exception == "*" {
			return exception // which counts only where it stands alone
		} else if !slices.Contains(all, exception) {
			all = append(all, exception)
		}
	}
	return strings.Join(all, ",")
}

var shortNetwork = regexp.MustCompile(`^(\d+(?:\.\d+){0,2})(?:/(\d+)|(?:\.\*)+)$`)

// asNoProxy rewrites the forms that only macOS reads, such as *.example.com, 169.254/16 and 10.*,
// into those that Go, uv, pip and git all read alike.
func asNoProxy(exception string) string {
	match := shortNetwork.FindStringSubmatch(exception)
	if match == nil {
		return cmp.Or(strings.TrimLeft(exception, "*."), exception)
	}
	parts := strings.Count(match[1], ".") + 1
	return match[1] + strings.Repeat(".0", 4-parts) + "/" + cmp.Or(match[2], strconv.Itoa(8*parts))
}
