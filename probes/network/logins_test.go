package network

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"metalready/probes/base/address"
	"metalready/probes/sharedtest/nettest"
)

// statusOf gives 0 if there is no answer.
func statusOf(t *testing.T, route Route, address string) int {
	response, err := route.Client().Get(address)
	if err != nil {
		t.Log(err)
		return 0
	}
	response.Body.Close()
	return response.StatusCode
}

func TestALoginFollowsARedirectOnlyOnItsHost(t *testing.T) {
	nettest.NewHome(t, nil)
	elsewhere := nettest.Serve(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization")+r.Referer() != "" {
			t.Errorf("another host got %v", r.Header)
		}
	}))
	mirror := nettest.WithLogin(nettest.Serve(t, nettest.NeedingLogin(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if to := map[string]string{"/here": "http://" + r.Host + "/file", "/away": elsewhere}[r.URL.Path]; to != "" {
			http.Redirect(w, r, to, http.StatusFound)
		}
	}))))
	for _, path := range []string{"/here", "/away"} {
		if got := statusOf(t, Route{}.Reaching(mirror), mirror+path); got != http.StatusOK {
			t.Errorf("%s gave %d", path, got)
		}
	}
}

func TestWhichLoginIsSent(t *testing.T) {
	logins := withLogins{
		sources: Route{}.Reaching("https://a:1@one.test/a/simple", "https://b:2@one.test/b/simple", "http://c:3@two.test", "https://token@three.test").sources,
		netrc:   parseNetrc("# machine two.test\nmachine one.test login n password 4\nmacdef x\nmachine three.test login no\n\nmachine Four.test\n user m\n password \"a \\\"b#\"\n"),
	}
	for place, want := range map[string]string{
		"https://one.test/b/files/x": "b:2", "https://one.test:443/a/x": "a:1", "http://one.test/a/x": "n:4", "https://two.test/x": "c:3",
		"http://two.test:81/x": "", "https://three.test/x": "token", "https://four.test": `m:a "b#`, "https://five.test": "",
	} {
		parsed, _ := url.Parse(place)
		if got := address.Unescaped(logins.loginFor(parsed).String()); got != want {
			t.Errorf("%s got %q", place, got)
		}
	}
}

func TestAToolsOutputKeepsSecrets(t *testing.T) {
	index := "https://mine.test/api/" + nettest.Secret + "/simple"
	route := Route{}.Reaching(index)
	for _, line := range []string{
		"Looking in indexes: " + index, "Failed to fetch: `" + strings.Replace(index, "simple", "files/x.whl", 1) + "`",
		fmt.Sprintf("Retrying after 'timeout': /api/%s/simple/x/", nettest.Secret), nettest.WithLogin("via http://proxy.test:1"),
		"for url (https://bucket.test/x.whl?signature=" + nettest.Secret + ")",
	} {
		if got := route.hide(line); strings.Contains(got, nettest.Secret) {
			t.Error(got)
		}
	}
	const harmless = "Cloning git+https://example.com/team/lib.git@v3.0.0 to /tmp/x"
	if got := route.hide(harmless); got != harmless {
		t.Error(got)
	}
}
