package network

import (
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"golang.org/x/net/http/httpproxy"

	"metalready/probes/base/system"
	"metalready/probes/sharedtest"
)

const officeProxy = `<dictionary> {
  ExceptionsList : <array> {
    0 : *.corp.test
    1 : 10/8
    2 : <local>
  }
  HTTPEnable : 0
  HTTPProxy : off.test
  HTTPSEnable : 1
  HTTPSPort : 8443
  HTTPSProxy : gate.test
  __SCOPED__ : <dictionary> {
    en0 : <dictionary> {
      HTTPSProxy : scoped.test
    }
  }
}`

func TestSystemSettingsProxy(t *testing.T) {
	want := httpproxy.Config{HTTPSProxy: "http://gate.test:8443", NoProxy: "*.corp.test,10.0.0.0/8"}
	if got := ParseScutil(officeProxy).Config; got != want {
		t.Errorf("got %+v", got)
	}
}

func TestRecordedProxies(t *testing.T) {
	for name, want := range map[string][2]string{
		"manual.txt": {"http://127.0.0.1:12334", ""}, "none.txt": {}, "pac.txt": {"", "http://wpad.example.com/wpad.dat"},
	} {
		data, _ := os.ReadFile(sharedtest.Path(t, "recordings", "_proxy", name))
		if got := ParseScutil(string(data)); [2]string{got.HTTPSProxy, got.AutoConfigURL} != want {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func FuzzScutil(f *testing.F) {
	f.Add(officeProxy)
	f.Fuzz(func(_ *testing.T, text string) { ParseScutil(text) })
}

func TestTheUsersMirrorWins(t *testing.T) {
	const miniforge = `"mirrored_channels":{"conda-forge":["https://default.test/conda-forge","https://second.test/conda-forge"]}`
	for config, want := range map[string][]string{
		`{"channel_alias":"https://default.test","channels":["bioconda"]}`:                      {"https://default.test/conda-forge"},
		`{"channel_alias":"https://default.test",` + miniforge + `}`:                            {"https://default.test/conda-forge", "https://second.test/conda-forge"},
		`{"channel_alias":"https://mine.test/",` + miniforge + `}`:                              {"https://mine.test/conda-forge"},
		`{"channels":["https://mine.test/cloud/conda-forge/"],` + miniforge + `}`:               {"https://mine.test/cloud/conda-forge"},
		`{"custom_channels":{"conda-forge":"https://mine.test/cloud"}}`:                         {"https://mine.test/cloud/conda-forge"},
		`{"channel_alias":{"scheme":"https","auth":"u:p","location":"mine.test","token":null}}`: {"https://u:p@mine.test/conda-forge"},
	} {
		got, err := parseCondaSettings([]byte(config), "https://default.test", Route{})
		if err != nil || !slices.Equal(got.Mirrors, want) {
			t.Errorf("%s: got %q, %v", config, got.Mirrors, err)
		}
	}
}

func TestCABundleIsHonouredAndChecksStayOn(t *testing.T) {
	server := httptest.NewTLSServer(http.NotFoundHandler())
	defer server.Close()
	bundle := filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(bundle, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o644); err != nil {
		t.Fatal(err)
	}
	for verify, trusted := range map[string]bool{`false`: false, `"<false>"`: false, `"` + bundle + `"`: true} {
		settings, _ := parseCondaSettings([]byte(`{"ssl_verify":`+verify+`}`), "", Route{})
		client, _ := settings.Client()
		response, err := client.Get(server.URL)
		if err == nil {
			response.Body.Close()
		}
		if (err == nil) != trusted {
			t.Errorf("ssl_verify %s: %v", verify, err)
		}
	}
}

func TestOnlyAMacAsksSystemSettings(t *testing.T) {
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "http_proxy", "https_proxy", "all_proxy", "no_proxy"} {
		t.Setenv(name, "")
	}
	t.Setenv("NO_PROXY", "own.test")
	scutil := func() string { return officeProxy }
	if proxy := routeOn(system.Mac, scutil, nil).Proxy; proxy.HTTPSProxy != "http://gate.test:8443" || proxy.NoProxy != "own.test,*.corp.test,10.0.0.0/8" {
		t.Errorf("a Mac got %+v", proxy)
	}
	if proxy := routeOn(system.Linux, scutil, nil).Proxy; proxy.HTTPSProxy != "" {
		t.Errorf("Linux got %+v", proxy)
	}
	t.Setenv("HTTPS_PROXY", "http://own.test:1")
	if proxy := routeOn(system.Mac, scutil, nil).Proxy; proxy.HTTPSProxy != "http://own.test:1" {
		t.Errorf("the variable lost to %+v", proxy)
	}
}
