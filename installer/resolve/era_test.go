package resolve

import (
	"strings"
	"testing"
	"time"

	"metalready/installer/conda"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/spec"
	"metalready/probes/pyenv"
)

func versionsIn(lock *lockfile.Lock) string {
	var versions []string
	for _, wheel := range lock.Wheels {
		versions = append(versions, wheel.Name+" "+wheel.Version)
	}
	return strings.Join(versions, ", ")
}

func TestADateIsAPreferenceThatGivesWayByTheLeast(t *testing.T) {
	resolver, lock := realResolver(t)
	uploaded := map[string]string{
		"wrapt 1.0": "2023-01", "wrapt 1.5": "2024-09", "wrapt 2.0": "2026-01", "old 1.0": "2022-01", "old 1.1": "2023-01", "old 1.2": "2024-01", "old 9.0": "2026-01",
		"eager 1.0": "2024-02",
	}
	offers, err := resolver.Releases(t.Context(), []string{"wrapt", "old", "eager"})
	if err != nil {
		t.Fatal(err)
	}
	for name, releases := range offers {
		for i, release := range releases {
			releases[i].Uploaded, _ = time.Parse("2006-01", uploaded[name+" "+release.Version])
		}
	}
	for _, c := range []struct {
		asked  string
		prefer map[string]string
		want   string
	}{
		{asked: "old", want: "old 1.2, wrapt 1.0"},
		{asked: "eager", want: "eager 1.0, wrapt 1.5"},
		{asked: "old>=2", want: "old 9.0, wrapt 1.0"},
		{asked: "old", prefer: map[string]string{"old": "9.0", "wrapt": "2.0"}, want: "old 9.0, wrapt 2.0"},
	} {
		input := Input{Previous: lock, Loose: true, Era: time.Date(2024, time.March, 1, 0, 0, 0, 0, time.UTC), Offers: offers, Prefer: c.prefer}
		input.ask(c.asked)
		result, err := resolver.Resolve(t.Context(), input)
		if err != nil {
			t.Fatal(err)
		}
		if got := versionsIn(result.Lock); got != c.want {
			t.Errorf("%+v gave %s", c, got)
		}
	}
}

func TestAPreReleaseIsTakenOnlyWhenAsked(t *testing.T) {
	resolver, lock := realResolver(t)
	for asked, want := range map[string]string{"plain": "plain 1.0", "plain==2.0rc1": "plain 2.0rc1"} {
		// To uv, any limit that names a pre-release admits them all.
		input := Input{Previous: lock, Loose: true, Prefer: map[string]string{"plain": "2.0rc1"}}
		input.Spec.Protected = []spec.Limit{{Name: "plain", Specifier: "<3.0a0"}}
		input.ask(asked)
		if asked == "plain" {
			input.Firm = input.Changed
		}
		result, err := resolver.Resolve(t.Context(), input)
		if err != nil || !strings.Contains(versionsIn(result.Lock), want) {
			t.Errorf("%s gave %v, %v", asked, result, err)
		}
	}
}

func TestOnlyTheIndexKnowsTheExtrasOfWhatCondaIsAboutToBring(t *testing.T) {
	resolver, lock := realResolver(t)
	s := &solver{Resolver: resolver, Input: Input{Previous: lock, Installed: &pyenv.Env{}}, scratch: t.TempDir(), target: lock}
	if err := s.prepare(t.Context()); err != nil {
		t.Fatal(err)
	}
	s.conda = append(s.conda, conda.Record{File: lockfile.File{Name: "files", Version: "1.0", Build: "pyh0_0"}})
	files, err := s.attempt(t.Context(), []string{"files[web]"}, true)
	if got := versionsIn(&lockfile.Lock{Wheels: files}); err != nil || got != "files 1.0, wrapt 2.0" {
		t.Errorf("got %s, %v", got, err)
	}
}
