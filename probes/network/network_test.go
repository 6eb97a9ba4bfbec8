package network

import (
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/net/http/httpproxy"

	"metalready/probes/base/system"
	"metalready/probes/sharedtest"
	"metalready/probes/sharedtest/nettest"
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
	want := httpproxy.Config{HTTPSProxy: "http://gate.test:8443", NoProxy: "corp.test,10.0.0.0/8"}
	if got := ParseScutil(officeProxy).Config; got != want {
		t.Errorf("got %+v", got)
	}
}

func TestRecordedProxies(t *testing.T) {
	wanted := map[string][2]string{
		"off.txt": {}, "automatic.txt": {"", "http://gate.test/proxy.pac"},
		"manual.txt": {"http://127.0.0.1:12334", ""}, "pac.txt": {"", "http://wpad.example.com/wpad.dat"},
	}
	for _, path := range sharedtest.Samples(t, "recordings/_proxy/*.txt") {
		data, _ := os.ReadFile(path)
		if got := ParseScutil(string(data)); [2]string{got.HTTPSProxy, got.AutoConfigURL} != wanted[filepath.Base(path)] {
			t.Errorf("%s: got %+v", filepath.Base(path), got)
		}
	}
}

func FuzzScutil(f *testing.F) {
	f.Add(officeProxy)
	f.Fuzz(func(_ *testing.T, text string) { ParseScutil(text) })
}

func TestOnlyAMacAsksSystemSettings(t *testing.T) {
	nettest.NewHome(t, nil)
	t.Setenv("NO_PROXY", "own.test")
	proxyOn := func(on system.System) httpproxy.Config {
		route, _ := routeOn(on, func() string { return officeProxy }, nil)
		return route.Proxy
	}
	if proxy := proxyOn(system.Mac); proxy.HTTPSProxy != "http://gate.test:8443" || proxy.NoProxy != "own.test,corp.test,10.0.0.0/8" {
		t.Errorf("a Mac got %+v", proxy)
	}
	if proxy := proxyOn(system.Linux); proxy.HTTPSProxy != "" {
		t.Errorf("Linux got %+v", proxy)
	}
	t.Setenv("HTTPS_PROXY", "http://own.test:1")
	if proxy := proxyOn(system.Mac); proxy.HTTPSProxy != "http://own.test:1" {
		t.Errorf("the variable lost to %+v", proxy)
	}
}

func TestExceptionsAreWordedForEveryTool(t *testing.T) {
	for given, want := range map[string]string{
		"*.a.test, .b.test c.test,a.test": "a.test,b.test,c.test", "a.test,*": "*", "": "",
		"10.*,192.168.*.*,169.254/16,10.1.2.3,::1,fe80::/10": "10.0.0.0/8,192.168.0.0/16,169.254.0.0/16,10.1.2.3,::1,fe80::/10",
	} {
		if got := joinExceptions(given); got != want {
			t.Errorf("%q gave %q", given, got)
		}
	}
}
