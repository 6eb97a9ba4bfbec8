package sources

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"metalready/installer/store"
	"metalready/probes/base/child"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/report"
	"metalready/probes/model/spec"
	"metalready/probes/network"
	"metalready/probes/sharedtest/nettest"
)

func withPip(t *testing.T, settings network.PipSettings) *Sources {
	s := New(t.Context(), child.Runner{}, "", "")
	s.Pip = func() (network.PipSettings, error) { return settings, nil }
	return s
}

func page(t *testing.T, contentType, text string) string {
	return nettest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		fmt.Fprint(w, text)
	}))
}

func TestWheelsAreFoundOnMirrorsAndInFolders(t *testing.T) {
	const name, escaped = "a-1+cpu-py3-none-any.whl", "a-1%2Bcpu-py3-none-any.whl"
	const links = `<a href="../../f/a-0-py3-none-any.whl">x</a><a data-x="y" href="../../f/` + escaped + `#sha256=0">y</a>`
	folder := "file://" + nettest.NewHome(t, map[string]string{"flat/" + name: "", "simple/a/index.html": links})
	plain, asJSON := page(t, "text/html", links), page(t, "application/vnd.pypi.simple.v1+json", `{"files": [{"url": "/f/`+escaped+`"}]}`)
	for want, settings := range map[string]network.PipSettings{
		plain + "/f/" + escaped:           {Indexes: []string{page(t, "text/html", `<a href="`+folder+"/flat/"+name+`">`), plain + "/index"}},
		asJSON + "/f/" + escaped:          {Indexes: []string{asJSON}},
		"https://files.test/f/" + escaped: {FindLinks: []string{page(t, "text/html", `<base href="https://files.test/x/y/">`+links)}},
		folder + "/flat/" + name:          {FindLinks: []string{folder + "/flat"}},
		folder + "/f/" + escaped:          {Indexes: []string{folder + "/simple"}},
		folder + "/" + name:               {FindLinks: []string{folder + "/" + name}},
	} {
		s := withPip(t, settings)
		if got, err := s.locateWheel(t.Context(), lockfile.File{Name: "a", File: name}); err != nil || got.URLs[0] != want {
			t.Errorf("got %s, %v, want %s", got.URLs, err, want)
		}
		_, err := s.locateWheel(t.Context(), lockfile.File{Name: "a", File: "b.whl"})
		nettest.WantProblem(t, err, report.DownloadRefused, store.ErrNotOffered.Error())
	}
}

func TestAChannelWithAnotherNameIsAMirrorIfItHasTheFiles(t *testing.T) {
	dir := t.TempDir()
	nettest.WriteFiles(t, dir, map[string]string{nettest.Secret + "/remote/noarch/a.conda": ""})
	server := nettest.Serve(t, nettest.NeedingLogin(http.FileServer(http.Dir(dir))))
	stem := nettest.WithLogin(server) + "/" + nettest.Secret
	home := nettest.NewHome(t, map[string]string{".condarc": "channels: [" + stem + "/private, " + stem + "/remote]"})
	s := New(t.Context(), child.Runner{}, home+"/base/bin/mamba", "")
	s.public = func() (string, error) { return "https://public.test/conda-forge", nil }
	got, err := s.locateConda(t.Context(), lockfile.File{Subdir: "noarch", File: "a.conda"})
	if want := stem + "/remote/noarch/a.conda https://public.test/conda-forge/noarch/a.conda"; strings.Join(got.URLs, " ") != want {
		t.Errorf("got %s, %v", got.URLs, err)
	}
	if notes := s.Notes(); len(notes) != 1 || !strings.Contains(notes[0], "404") || strings.Contains(notes[0]+s.ChannelAddress(), nettest.Secret) {
		t.Errorf("got %q and %s", notes, s.ChannelAddress())
	}
}

func TestANameThatUVsFurtherIndexHasComesOnlyFromThere(t *testing.T) {
	public := page(t, "text/html", `<a href="a-99-py3-none-any.whl"></a>`)
	s := withPip(t, network.PipSettings{First: []string{page(t, "text/html", `<a href="a-1-py3-none-any.whl"></a>`)}, Indexes: []string{public}})
	if releases, err := s.Releases(t.Context(), "a"); err != nil || len(releases) != 1 || releases[0].Version != "1" || !s.NeedsRelay() {
		t.Errorf("got %+v, %v", releases, err)
	}
	s = withPip(t, network.PipSettings{First: []string{nettest.Serve(t, nettest.NeedingLogin(nil))}, Indexes: []string{public}})
	_, err := s.Releases(t.Context(), "a")
	nettest.WantProblem(t, err, report.LoginRefused, "401")
}

func TestAProjectsIndexThatRefusesIsToldFromOneThatLacksAName(t *testing.T) {
	public := network.PipSettings{Indexes: []string{page(t, "text/html", `<a href="a-99-py3-none-any.whl"></a>`)}}
	answering := func(root, a, others int) spec.Source {
		return spec.Source{Address: nettest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			w.WriteHeader(cmp.Or(map[string]int{"/": root, "/a/": a}[r.URL.Path], others))
		}))}
	}
	signIn := spec.Source{Address: page(t, "text/html", `<a href="/sign-in">Sign in</a>`)}
	for name, c := range map[string]struct {
		source spec.Source
		sound  bool
	}{
		"lacks it":       {answering(200, 404, 404), true},
		"a bucket":       {answering(200, 403, 403), true},
		"refuses it":     {answering(200, 403, 404), false},
		"a wrong token":  {answering(404, 404, 404), false},
		"a sign-in page": {signIn, false},
		"a variable":     {spec.Source{Address: "https://${TEAM}.index.test/simple"}, false},
		"a lost folder":  {spec.Source{Address: "/absent/wheels", Search: spec.Search{Links: true}}, false},
	} {
		s := withPip(t, public)
		s.Use(Project{Sources: []spec.Source{c.source}})
		releases, err := s.Releases(t.Context(), "a")
		if err = cmp.Or(err, s.RequireAlive(t.Context(), c.source)); !c.sound {
			nettest.WantProblem(t, err, report.ProjectIndexUnavailable, "cannot be used")
		} else if err != nil || len(releases) != 1 {
			t.Errorf("%s gave %v, %v", name, releases, err)
		}
	}
}
