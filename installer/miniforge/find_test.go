package miniforge

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"metalready/probes/base/child"
	"metalready/probes/model/report"
	"metalready/probes/sharedtest/nettest"
)

// fakeBase writes a base whose programs end with the given status.
func fakeBase(t *testing.T, subdir, channel, conda string, status int) string {
	prefix := t.TempDir()
	files := map[string]string{}
	for name, version := range map[string]string{"python": "3.13.1", "conda": conda, "mamba": "1.5.9"} {
		files["conda-meta/"+name+"-"+version+"-0.json"] = fmt.Sprintf(`{"name":%q,"version":%q,"subdir":%q,"channel":%q}`, name, version, subdir, channel)
		files["bin/"+name] = fmt.Sprintf("#!/bin/sh\nexit %d\n", status)
	}
	for name, content := range files {
		_ = os.MkdirAll(filepath.Dir(filepath.Join(prefix, name)), 0o755)
		if err := os.WriteFile(filepath.Join(prefix, name), []byte(content), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	return prefix
}

func TestOnlyANativeRecentWorkingMiniforgeIsUsed(t *testing.T) {
	const forge = "https://mirror.test/conda-forge/osx-arm64"
	good := fakeBase(t, "osx-arm64", forge, "24.9.0", 0)
	if base, err := Inspect(t.Context(), child.Runner{}, good, "osx-arm64"); err != nil || base.Tool != good+"/bin/conda" {
		t.Errorf("got %+v, %v; mamba 1 must give way to conda", base, err)
	}
	for reason, prefix := range map[string]string{
		"built for Intel Macs": fakeBase(t, "osx-64", forge, "25.1.0", 0),
		"older than 24.9":      fakeBase(t, "osx-arm64", forge, "24.7.1", 0),
		"Anaconda":             fakeBase(t, "osx-arm64", "https://mirror.test/pkgs/main", "25.1.0", 0),
		"broken":               fakeBase(t, "osx-arm64", forge, "25.1.0", 1),
		"not a complete":       t.TempDir(),
	} {
		if _, err := Inspect(t.Context(), child.Runner{}, prefix, "osx-arm64"); err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("got %v, want %q", err, reason)
		}
	}
}

func TestAMistakeInSettingsIsNotMiniforgesFault(t *testing.T) {
	const typo = "channels:\n  - a\n b: c\n"
	nettest.NewHome(t, map[string]string{".condarc": typo})
	prefix := fakeBase(t, "osx-arm64", "conda-forge", "26.1.0", 0)
	// As the real one, this conda does not start if it finds a bad file.
	conda := "#!/bin/sh\n[ ! -e \"$HOME/.condarc\" -a ! -e " + prefix + "/.condarc ]\n"
	nettest.WriteFiles(t, prefix, map[string]string{"bin/conda": conda})
	if _, err := Inspect(t.Context(), child.Runner{}, prefix, "osx-arm64"); err != nil {
		t.Errorf("the user's own file gave %v", err)
	}
	for text, line := range map[string]string{typo: "3", "quiet: true\nquiet: true\n": "2"} {
		nettest.WriteFiles(t, prefix, map[string]string{".condarc": text})
		_, err := Inspect(t.Context(), child.Runner{}, prefix, "osx-arm64")
		nettest.WantProblem(t, err, report.NetworkSettings, prefix+"/.condarc, line "+line)
	}
}
