package network

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"metalready/probes/base/child"
	"metalready/probes/sharedtest/nettest"
)

func TestPipIsAskedAgainOnlyWhenItsAnswerMayDiffer(t *testing.T) {
	home := nettest.NewHome(t, nil)
	python, calls, memory := filepath.Join(home, "python"), filepath.Join(home, "calls"), filepath.Join(home, "memory.json")
	counting := "#!/bin/sh\nprintf . >>" + calls + "\nexec " + nettest.Tool(t, "python/bin/python") + ` "$@"` + "\n"
	if err := os.WriteFile(python, []byte(counting), 0o755); err != nil {
		t.Fatal(err)
	}
	want := func(index string, asked int) {
		t.Helper()
		settings, err := AskPip(t.Context(), child.Runner{}, python, memory, Route{})
		dots, _ := os.ReadFile(calls)
		if err != nil || len(dots) != asked || index != "" && settings.Indexes[0] != index {
			t.Fatalf("pip was asked %d times, and gave %q, %v", len(dots), settings.Indexes, err)
		}
	}
	want("", 1)
	want("", 1)
	nettest.WriteFiles(t, home, map[string]string{pipConf: "[global]\nindex-url = https://one.test/simple\n"})
	want("https://one.test/simple", 2)
	want("https://one.test/simple", 2)
	t.Setenv("PIP_INDEX_URL", "https://two.test/simple")
	want("https://two.test/simple", 3)

	kept, _ := os.ReadFile(memory)
	nettest.WriteFiles(t, home, map[string]string{"memory.json": strings.ReplaceAll(string(kept), "two.test", "owt.test")})
	want("https://two.test/simple", 4)

	for i, secret := range []string{nettest.WithLogin("https://three.test/simple"), "https://three.test/simple?token=" + nettest.Secret} {
		t.Setenv("PIP_INDEX_URL", secret)
		want("", 5+i)
		if kept, _ := os.ReadFile(memory); strings.Contains(string(kept), nettest.Secret) {
			t.Errorf("the secret of %s was stored", secret)
		}
	}
}
