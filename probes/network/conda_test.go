package network

import (
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"metalready/probes/model/report"
	"metalready/probes/sharedtest/nettest"
)

// readWith reads the settings of a user with that .condarc, and a Miniforge as its installer leaves it.
func readWith(t *testing.T, condarc string, env ...string) (CondaSettings, error) {
	home := nettest.NewHome(t, map[string]string{
		".condarc":      condarc,
		"base/.condarc": "channels: [conda-forge]\nmirrored_channels:\n  conda-forge: [https://public.test/conda-forge, https://second.test/conda-forge]\n",
	})
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		t.Setenv(name, value)
	}
	return ReadConda(home+"/base/bin/mamba", "https://public.test/conda-forge", Route{})
}

func TestTheUsersMirrorWins(t *testing.T) {
	const public = "https://public.test/conda-forge https://second.test/conda-forge"
	for condarc, want := range map[string]string{
		"":                                    public + " | ",
		"channels: [bioconda, defaults]":      public + " | ",
		"channel_alias: https://public.test/": public + " | ",
		"channel_alias: https://mine.test/":   "https://mine.test/conda-forge | ",
		"channels: [https://mine.test/cloud/conda-forge/]":                        "https://mine.test/cloud/conda-forge | ",
		"custom_channels: {conda-forge: https://mine.test/cloud}":                 "https://mine.test/cloud/conda-forge | ",
		"custom_multichannels: {conda-forge: [https://a.test/x, https://b.test]}": "https://a.test/x https://b.test | ",
		"mirrored_channels: {conda-forge: [https://mine.test/x]}":                 "https://mine.test/x | ",
		"channels: [/srv/conda-forge]":                                            "file:///srv/conda-forge | ",
		"channel_alias: https://$WHO:a@b^c@mine.test/t/${WHO}":                    "https://me:a%40b%5Ec@mine.test/t/me/conda-forge | ",
		"channels: [https://mine.test/remote, 'https://${UNSET}@b.test/x']":       public + " | https://mine.test/remote",
		"channels: [ours]\ncustom_channels: {ours: https://mine.test}":            public + " | https://mine.test/ours",
		"channels: [defaults]\ndefault_channels: [https://mine.test/all]":         public + " | https://mine.test/all",
	} {
		settings, err := readWith(t, condarc, "WHO=me")
		if got := strings.Join(settings.Mirrors, " ") + " | " + strings.Join(settings.Others, " "); got != want || err != nil {
			t.Errorf("%s: got %s, %v", condarc, got, err)
		}
	}
}

func TestAVariableWinsUnlessAFileIsFinal(t *testing.T) {
	for comment, want := range map[string]string{"": "variable", " #!final": "file"} {
		settings, err := readWith(t, "channel_alias: https://file.test"+comment, "CONDA_CHANNEL_ALIAS=https://variable.test")
		if err != nil || HostOf(settings.Mirrors[0]) != want+".test" {
			t.Errorf("got %q, %v", settings.Mirrors, err)
		}
	}
}

func TestAMistakeInCondarcIsPlaced(t *testing.T) {
	address := nettest.WithLogin("https://mine.test")
	for condarc, line := range map[string]string{
		"channels:\n  - a\n b: c\nquiet: true\n":                     "3",
		"quiet: true\nchannels: [a, b\nssl_verify: true\n":           "2",
		"quiet: true\n\nchannels:\n\t- a\n":                          "4",
		"# mine\nchannel_alias " + address + "\nquiet: true\n":       "2",
		"channel_alias " + address:                                   "1",
		"quiet: true\nchannels: " + address:                          "2",
		"proxy_servers: " + address:                                  "1",
		"proxy_servers:\n  https: http://me:" + nettest.Secret + "/": "2",
		"\nchannel_alias: https://mine.test/t/${UNSET}":              "2",
		"\n\nclient_ssl_cert: ~/absent.pem":                          "3",
	} {
		_, err := readWith(t, condarc)
		nettest.WantProblem(t, err, report.NetworkSettings, "/.condarc, line "+line)
	}
}

func TestCABundleIsHonouredAndChecksStayOn(t *testing.T) {
	server := httptest.NewTLSServer(http.NotFoundHandler())
	defer server.Close()
	dir := t.TempDir()
	nettest.WriteFiles(t, dir, map[string]string{"ca.pem": string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))})
	for verify, trusted := range map[string]bool{"false": false, "truststore": false, dir + "/ca.pem": true, dir: true} {
		settings, _ := readWith(t, "ssl_verify: "+verify)
		if got := statusOf(t, settings.Route, server.URL); (got != 0) != trusted {
			t.Errorf("ssl_verify %s: %d", verify, got)
		}
	}
}

func TestAProxyForOneHost(t *testing.T) {
	answering := func(code int) string {
		return nettest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }))
	}
	settings, err := readWith(t, "proxy_servers:\n  http: "+answering(201)+"\n  http://mine.test: "+answering(202))
	if other, mine := statusOf(t, settings.Route, "http://other.test"), statusOf(t, settings.Route, "http://mine.test"); other != 201 || mine != 202 {
		t.Error(other, mine, err)
	}
}
