package workload

import (
	"strings"
	"testing"

	"metalready/assets"
	"metalready/probes/pep508"
)

func having(versions map[string]string) Versions {
	return func(name string) string { return versions[name] }
}

func TestEveryDescriptionServesRunAndExplain(t *testing.T) {
	watchers, err := assets.Files.ReadFile("watch/metalready_watch/__init__.py")
	if err != nil {
		t.Fatal(err)
	}
	for _, framework := range Computing() {
		if len(framework.Mentions) == 0 || len(framework.SettingPrefixes) == 0 {
			t.Errorf("%s needs mentions and setting_prefixes", framework.ID)
		}
		if !strings.Contains(string(watchers), `    "`+framework.Module) {
			t.Errorf("%s has no row in WATCHERS", framework.ID)
		}
		for _, line := range framework.ComesWith {
			if _, err := pep508.Parse(line); err != nil {
				t.Errorf("%s comes with %q, which is no requirement", framework.ID, line)
			}
		}
	}
}

func TestOnlyAPluginGivesSomeFrameworksTheGPU(t *testing.T) {
	for id, plugin := range map[string]string{"tensorflow": "tensorflow-metal", "jax": "metaljax"} {
		framework := Named(id)
		if framework.MeantForGPU(having(nil)) || !framework.MeantForGPU(having(map[string]string{plugin: "1"})) {
			t.Errorf("%s should have the GPU with %s, and not without", id, plugin)
		}
	}
	if !Named("pytorch").MeantForGPU(having(nil)) {
		t.Error("PyTorch needs no plug-in")
	}
}

func TestAFrameworkIsIncidentalOnlyBesideTheReleaseThatBringsIt(t *testing.T) {
	framework := &Framework{ComesWith: []string{"host==2.12.*"}}
	for version, want := range map[string]bool{"2.12.1": true, "2.13.0": false, "": false} {
		if got := framework.Incidental(having(map[string]string{"host": version})); got != want {
			t.Errorf("beside host %q: got %v", version, got)
		}
	}
}
