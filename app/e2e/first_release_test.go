package e2e

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"metalready/probes/model/lockfile"
	"metalready/probes/model/report"
	"metalready/probes/sharedtest"
)

// firstRelease is the commit that wrote format 1, and whose check is the one to beat.
const firstRelease = "83862ff"

func buildFirstRelease(t testing.TB) string {
	if exec.Command("git", "-C", sharedtest.Root(), "cat-file", "-e", firstRelease).Run() != nil {
		t.Skip("this checkout lacks the commit " + firstRelease)
	}
	folder := t.TempDir()
	script := `git archive "$0" | tar -x -C "$1" && CGO_ENABLED=0 go build -C "$1" -o first-release ./app/cmd/metalready`
	build := exec.Command("/bin/sh", "-c", script, firstRelease, folder)
	build.Dir = sharedtest.Root()
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return folder + "/first-release"
}

// The first release's own program writes the files, and is killed in the middle of a change.
func TestWhatTheFirstReleaseStoredOpensWhole(t *testing.T) {
	first, u := buildFirstRelease(t), sharedSetup(t).neighbour(t)
	u.exec(t, first, "setup", "--yes", "--no-check")
	i := u.installed(&report.Report{Env: &report.Env{Path: u.home + "/miniforge3/envs/tensorflow-cpu"}}, "3.12")
	i.pip(t, "install", "six==1.16.0") // a fault then, and none now
	u.exec(t, first, "repair", "--yes", "--no-check")
	i.write(t, i.prefix+"/notes.txt", "mine")
	bare := snapshot(t, i.prefix)
	u.exec(t, first, "add", "--yes", "humanize<4.10")
	u.exec(t, first, "export", "--out", "exported")
	added := snapshot(t, i.prefix)

	killed := u.command(first, "add", "--yes", "tqdm")
	stderr, err := killed.StderrPipe()
	must(t, err, killed.Start())
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		if strings.Contains(lines.Text(), "→ Verify") {
			must(t, killed.Process.Kill())
		}
	}
	_ = killed.Wait()
	if notes := u.run(t, 0, "detect").Notes; len(notes) != 1 || !cmp.Equal(added, snapshot(t, i.prefix)) {
		t.Fatalf("its journal gave %q", notes)
	}

	if history := u.run(t, 0, "history").History; len(history) != 3 || i.origins(t)["pip humanize"] != report.Asked {
		t.Errorf("got %+v and %v", history, i.origins(t))
	}
	for _, want := range []map[string]string{bare, added} {
		if u.offline().run(t, 0, "undo", "--yes"); !cmp.Equal(want, snapshot(t, i.prefix)) {
			t.Fatal("Undo did not restore every byte")
		}
	}
	u.run(t, 0, "export", "--out", "exported") // the same files, or it would refuse
	exported, err := os.ReadFile(u.home + "/exported/metalready.lock.json")
	lock, parseErr := lockfile.Parse(exported)
	if must(t, err, parseErr); !slices.Equal(lock.Added, []string{"humanize<4.10"}) {
		t.Errorf("got %q", lock.Added)
	}
	if result := u.run(t, 0, "upgrade", "--yes"); result.Plan != nil {
		t.Errorf("its request was not kept: %+v", result.Plan.Moves)
	}
	if moves := u.run(t, 0, "add", "--yes", "tqdm").Plan.Moves; len(moves) != 1 {
		t.Errorf("got %+v", moves)
	}
	requireFindings(t, u.run(t, 0, "doctor", "--deep"), report.Pass)
	if u.run(t, 0, "undo", "--yes"); !cmp.Equal(added, snapshot(t, i.prefix)) {
		t.Error("Undo did not restore every byte")
	}
	if u.run(t, 0, "clean", "--states", "--yes"); exists(filepath.Dir(i.prefix) + "/.metalready-kept") {
		t.Error("its kept states were not freed")
	}
}
