package network

import (
	"slices"
	"strings"
	"testing"

	"metalready/probes/base/child"
	"metalready/probes/model/report"
	"metalready/probes/sharedtest/nettest"
)

const pipConf, uvTOML = ".config/pip/pip.conf", ".config/uv/uv.toml"

func TestTheRealPipsFoldersAreFound(t *testing.T) {
	python := nettest.Tool(t, "python/bin/python")
	home := nettest.NewHome(t, map[string]string{
		pipConf: "[global]\nfind-links = ~/wheels ~/absent\nextra-index-url = /srv/simple\n", "wheels/more.html": "", uvTOML: `index-url = "https://uv.test"`,
	})
	settings, err := AskPip(t.Context(), child.Runner{}, python, "", Route{})
	want := []string{"https://uv.test", "file:///srv/simple", "file://" + home + "/wheels", "file://" + home + "/wheels/more.html"}
	if got := slices.Concat(settings.Indexes, settings.FindLinks); !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAMistakeInPipConfIsPlaced(t *testing.T) {
	python := nettest.Tool(t, "python/bin/python")
	for text, line := range map[string]string{
		"index-url = " + nettest.WithLogin("https://mine.test"):           "1",
		"[global]\n\n" + nettest.Secret + "\n":                            "3",
		"[global]\nretries = 1\ntimeout = long\n":                         "3",
		"[global]\nindex-url = https://me:" + nettest.Secret + "#@a.test": "2",
	} {
		nettest.NewHome(t, map[string]string{pipConf: text})
		_, err := AskPip(t.Context(), child.Runner{}, python, "", Route{})
		nettest.WantProblem(t, err, report.NetworkSettings, "pip.conf, line "+line)
	}
}

func TestUVsMirrorIsUsedOrNamed(t *testing.T) {
	const public, named = "https://public.test/simple", "[[index]]\nname = 'our-own'\nurl = 'https://uv.test'\n"
	for _, c := range []struct{ pip, toml, variable, want, unused string }{
		{pip: public, want: public},
		{pip: public, toml: named + "default = true", want: "https://me:@uv.test"},
		{pip: public, toml: "[pip]\nindex-url = 'https://uv.test'", want: "https://uv.test"},
		{pip: public, toml: named + "default = true", variable: "x=https://variable.test", want: "https://variable.test"},
		{pip: public, toml: named, want: "https://me:@uv.test " + public},
		{pip: "https://pip.test", toml: named, want: "https://pip.test", unused: "uv.test"},
		{pip: public, toml: named + "explicit = true", want: public},
		{pip: "https://pip.test", variable: "https://uv.test/" + nettest.Secret, want: "https://pip.test", unused: "uv.test (the variable UV_DEFAULT_INDEX)"},
		{pip: "https://pip.test", variable: "https://pip.test/", want: "https://pip.test"},
		{pip: "https://pip.test", toml: "a typo", want: "https://pip.test"},
	} {
		nettest.NewHome(t, map[string]string{uvTOML: c.toml})
		t.Setenv("UV_DEFAULT_INDEX", c.variable)
		t.Setenv("UV_INDEX_OUR_OWN_USERNAME", "me")
		settings, err := pipAnswer{Indexes: []string{c.pip}, DefaultIndex: public}.settings(Route{})
		unused := strings.Join(settings.Unused, "")
		if err != nil || strings.Join(append(settings.First, settings.Indexes...), " ") != c.want || !strings.Contains(unused, c.unused) || (unused == "") != (c.unused == "") {
			t.Errorf("%+v gave %q, %q, %v", c, settings.Indexes, unused, err)
		}
	}
	nettest.NewHome(t, map[string]string{uvTOML: "\nindex-url = " + nettest.WithLogin("https://uv.test")})
	_, err := pipAnswer{Indexes: []string{public}, DefaultIndex: public}.settings(Route{})
	nettest.WantProblem(t, err, report.NetworkSettings, "uv.toml, line 2")
}
