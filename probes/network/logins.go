package network

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
)

// Reaching notes the sources that the route leads to. A login in one's address then serves its
// whole host, after a redirect too.
func (r Route) Reaching(sources ...string) Route {
	r.sources = slices.Clone(r.sources)
	for _, source := range sources {
		if address, err := parseAddress(source); err == nil && address.Scheme != "file" {
			r.sources = append(r.sources, address)
		}
	}
	return r
}

// Identity gives a function that says who the route's client is to an address. What it says is a secret.
func (r Route) Identity() func(*url.URL) string {
	logins := withLogins{sources: r.sources, netrc: readNetrc()}
	var certificate []byte
	if len(r.clientCerts) > 0 {
		certificate = r.clientCerts[0].Certificate[0]
	}
	return func(address *url.URL) string { return fmt.Sprintf("%s %x", logins.loginFor(address), certificate) }
}

// withLogins gives each request the login of its own host, so a redirect takes none elsewhere.
type withLogins struct {
	next    http.RoundTripper
	sources []*url.URL
	netrc   map[string]*url.Userinfo
}

func (w withLogins) RoundTrip(request *http.Request) (*http.Response, error) {
	if login := w.loginFor(request.URL); login != nil {
		password, _ := login.Password()
		request = request.Clone(request.Context())
		request.SetBasicAuth(login.Username(), password)
	}
	return w.next.RoundTrip(request)
}

func (w withLogins) loginFor(address *url.URL) *url.Userinfo {
	login := cmp.Or(address.User, w.loginOfSource(address))
	if _, complete := login.Password(); complete {
		return login
	}
	return cmp.Or(w.netrc[strings.ToLower(address.Hostname())], login, w.netrc[anyMachine])
}

// loginOfSource picks, among the sources on an address's host, the one with the closest path.
func (w withLogins) loginOfSource(address *url.URL) (login *url.Userinfo) {
	closest := -1
	for _, source := range w.sources {
		inTheClear := source.Scheme == "https" && address.Scheme != "https"
		if source.User == nil || inTheClear || !strings.EqualFold(hostAndPort(source), hostAndPort(address)) {
			continue
		}
		shared := 0
		for shared < min(len(source.Path), len(address.Path)) && source.Path[shared] == address.Path[shared] {
			shared++
		}
		if shared > closest {
			login, closest = source.User, shared
		}
	}
	return login
}

// hostAndPort leaves out the scheme's own port, so that a move from http to https stays on the host.
func hostAndPort(address *url.URL) string {
	return strings.TrimSuffix(address.Host, map[string]string{"http": ":80", "https": ":443"}[address.Scheme])
}

// anyMachine is the key of a .netrc's default entry.
const anyMachine = "*"

func readNetrc() map[string]*url.Userinfo {
	data, err := os.ReadFile(absolute(cmp.Or(os.Getenv("NETRC"), "~/.netrc")))
	if err != nil && os.Getenv("NETRC") == "" {
		data, _ = os.ReadFile(absolute("~/_netrc"))
	}
	return parseNetrc(string(data))
}

var (
	netrcIgnored = regexp.MustCompile(`(?m)^[ \t]*#.*|^[ \t]*macdef\s.*(\n.*\S.*)*`)
	netrcWord    = regexp.MustCompile(`"((?:\\.|[^"\\])*)"|((?:\\.|\S)+)`)
	netrcEscape  = regexp.MustCompile(`\\(.)`)
)

// parseNetrc reads logins by host as Python does, with its quotes and escapes.
func parseNetrc(text string) map[string]*url.Userinfo {
	var words []string
	for _, match := range netrcWord.FindAllStringSubmatch(netrcIgnored.ReplaceAllString(text, ""), -1) {
		words = append(words, netrcEscape.ReplaceAllString(match[1]+match[2], "$1"))
	}
	logins := map[string]*url.Userinfo{}
	var machine, name, password string
	for i := 0; i+1 < len(words); i++ {
		switch words[i] {
		case "default":
			machine, name, password = anyMachine, "", ""
			continue
		case "machine":
			machine, name, password = strings.ToLower(words[i+1]), "", ""
		case "login", "user":
			name = words[i+1]
		case "account":
			name = cmp.Or(name, words[i+1])
		case "password":
			password = words[i+1]
		default:
			continue
		}
		if i++; name+password != "" {
			logins[machine] = url.UserPassword(name, password)
		}
	}
	return logins
}
