package network

import (
	"cmp"
	"net"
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
			exceptions = append(exceptions, asNoProxy(value))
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
		NoProxy: strings.Join(exceptions, ","),
	}}
	if values["ProxyAutoConfigEnable"] == "1" {
		proxy.AutoConfigURL = values["ProxyAutoConfigURLString"]
	}
	return proxy
}

// asNoProxy pads a short network such as 169.254/16, which no other program reads.
func asNoProxy(exception string) string {
	address, bits, isNetwork := strings.Cut(exception, "/")
	if !isNetwork || strings.Contains(address, ":") {
		return exception
	}
	return address + strings.Repeat(".0", max(0, 3-strings.Count(address, "."))) + "/" + bits
}
