package conda

import (
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"metalready/installer/store"
	"metalready/probes/base/child"
	"metalready/probes/model/report"
	"metalready/probes/network"
	"metalready/probes/sharedtest/nettest"
)

func TestTheRealSolversUseAMirrorWithoutLearningItsSecrets(t *testing.T) {
	micromamba, err := exec.LookPath("micromamba")
	if err != nil {
		t.Skip(err)
	}
	tools := []string{micromamba}
	if !testing.Short() {
		tools = append(tools, nettest.Tool(t, "conda/bin/conda"))
	}
	const listed = `{"packages.conda": {"a-1-0.conda": {"name": "a", "version": "1", "build": "0", "build_number": 0, "depends": [],
		"subdir": "noarch", "size": 5, "sha256": "0000000000000000000000000000000000000000000000000000000000000001"}}}`
	channel := "/" + nettest.Secret + "/remote"
	home := nettest.NewHome(t, map[string]string{
		".condarc": "a typo: [", channel + "/noarch/repodata.json": listed, channel + "/linux-64/repodata.json": "{}",
	})
	t.Setenv("NO_PROXY", "*")
	server := nettest.Serve(t, nettest.NeedingLogin(http.FileServer(http.Dir(home))))
	for _, tool := range tools {
		solve := func(mirrors ...string) ([]Record, error) {
			location := store.Location{Client: network.Route{}.Client(), URLs: mirrors}
			solver := Solver{Run: child.Runner{}, Tool: tool, Platform: "linux-64", Channel: location, Cache: t.TempDir(), Scratch: t.TempDir()}
			defer wantNoSecretIn(t, solver.Cache)
			return solver.Solve(t.Context(), Task{Specs: []string{"a"}})
		}
		for _, mirror := range []string{nettest.WithLogin(server) + channel, "file://" + home + channel} {
			if got, err := solve(mirror); err != nil || len(got) != 1 || got[0].File.File != "a-1-0.conda" || got[0].Subdir != "noarch" {
				t.Errorf("%s got %+v, %v", tool, got, err)
			}
		}
		_, err := solve(server + channel)
		nettest.WantProblem(t, err, report.LoginRefused, "401")
	}
}

func wantNoSecretIn(t *testing.T, dir string) {
	_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
		if data, _ := os.ReadFile(path); strings.Contains(path+string(data), nettest.Secret) {
			t.Errorf("%s holds the secret", path)
		}
		return nil
	})
}
