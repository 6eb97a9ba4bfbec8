//go:build long

package e2e

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"metalready/probes/model/report"
	"metalready/probes/pyenv"
)

// snapshot describes every entry under root, byte for byte.
func snapshot(t testing.TB, root string) map[string]string {
	entries := map[string]string{}
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return fs.SkipAll
		}
		info, err := entry.Info()
		content, _ := os.Readlink(path)
		if entry.Type().IsRegular() {
			content, err = pyenv.HashFile(path)
		}
		must(t, err)
		entries[strings.TrimPrefix(path, root)] = fmt.Sprint(info.Mode(), content)
		return nil
	})
	return entries
}

func (i installed) pip(t testing.TB, args ...string) {
	t.Helper()
	i.exec(t, i.python, append([]string{"-m", "pip", "--quiet", "--disable-pip-version-check"}, args...)...)
}

func (i installed) mamba(t testing.TB, args ...string) {
	t.Helper()
	i.exec(t, i.home+"/miniforge3/bin/mamba", append(args, "--yes", "--prefix", i.prefix)...)
}

func flipAByte(t testing.TB, path string) {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	data[len(data)/2] ^= 1
	must(t, os.WriteFile(path, data, 0o644))
}

func one(t testing.TB, pattern string) string {
	t.Helper()
	paths, _ := filepath.Glob(pattern)
	if len(paths) != 1 {
		t.Fatalf("%s matches %q", pattern, paths)
	}
	return paths[0]
}

// addThings adds one of each kind of thing that users add, and gives the test of them.
func (i installed) addThings(t *testing.T) (intact func(*testing.T)) {
	i.write(t, "project/mine.py", "")
	i.write(t, "project/pyproject.toml", "[project]\nname = 'mine'\nversion = '1'\n")
	i.pip(t, "install", "humanize==4.9.0", "--no-build-isolation", "--editable", "project")
	i.mamba(t, "install", "--freeze-installed", "colorama")
	files := []string{i.prefix + "/etc/conda/activate.d/mine.sh", i.prefix + "/notes.txt", i.site + "/numpy/my notes.txt"}
	for _, file := range files {
		i.write(t, file, "# mine")
	}
	return func(t *testing.T) {
		t.Helper()
		i.exec(t, i.python, "-c", "import colorama, humanize, mine")
		for _, file := range append(files, one(t, i.prefix+"/conda-meta/colorama-*")) {
			if !exists(file) {
				t.Errorf("%s is lost", file)
			}
		}
	}
}

// Each repair imports the real TensorFlow before it commits, and runs with no network.
// The engine's own tests have every kind of damage.
func TestRealDamageIsRepaired(t *testing.T) {
	i := sharedSetup(t)
	intact := i.addThings(t)
	if result := i.offline().run(t, 0, "repair", "--yes", "--no-check"); !strings.HasPrefix(result.Summary, "Nothing to repair") || result.Env.CanUndo {
		t.Fatalf("additions were taken for damage: %+v", result)
	}
	for _, c := range []struct {
		name, finding string
		damage        func(t *testing.T)
	}{
		{"upgraded by pip", "lock-drift", func(t *testing.T) { i.pip(t, "install", "numpy==2.1.3") }},
		{"removed by conda", "lock-drift", func(t *testing.T) { i.mamba(t, "remove", "--force", "libsqlite") }},
		{"one bit altered", "files-altered", func(t *testing.T) { flipAByte(t, i.site+"/six.py") }},
		{"two TensorFlows", "distributions-overlap", func(t *testing.T) { i.pip(t, "install", "--no-deps", "--no-compile", "tensorflow-cpu==2.18.0") }},
		{"Python gone", "files-missing", func(t *testing.T) { must(t, os.Remove(i.prefix+"/bin/python3.12")) }},
		{"Miniforge broken", "miniforge-broken", func(t *testing.T) { must(t, os.RemoveAll(i.home+"/miniforge3/lib")) }},
	} {
		t.Run(c.name, func(t *testing.T) {
			c.damage(t)
			result := i.offline().run(t, 0, "repair", "--yes", "--no-check")
			if ids := findingIDs(result.Before); len(ids) == 0 || ids[0] != c.finding {
				t.Errorf("found %q", ids)
			}
			intact(t)
			i.run(t, 0, "clean", "--states", "--yes")
		})
	}
	i.pip(t, "check")
	i.exec(t, i.home+"/miniforge3/bin/conda", "list", "--name", "tensorflow-cpu")
}

func TestUndoRestoresEveryByteAndCanBeUndone(t *testing.T) {
	i := sharedSetup(t)
	flipAByte(t, i.site+"/six.py")
	broken := snapshot(t, i.prefix)
	i.run(t, 0, "repair", "--yes", "--no-check")
	repaired := snapshot(t, i.prefix)

	sleeper := exec.Command(i.python, "-B", "-c", "print(); input()")
	_, inErr := sleeper.StdinPipe()
	must(t, inErr, sleeper.Start())
	plan := i.run(t, 0, "undo", "--dry-run").Plan
	must(t, sleeper.Process.Kill())
	_ = sleeper.Wait()
	if len(plan.InUseBy) != 1 || plan.InUseBy[0].PID != sleeper.Process.Pid || !strings.Contains(plan.Warnings[0], "altered in six") {
		t.Errorf("got %+v", plan)
	}
	for round, want := range []map[string]string{broken, repaired} {
		if next := i.offline().run(t, 0, "undo", "--yes").Next; (len(next) > 0) != (round == 0) {
			t.Errorf("only the damaged state calls for a repair, yet undo %d offers %+v", round+1, next)
		}
		if diff := cmp.Diff(want, snapshot(t, i.prefix)); diff != "" {
			t.Fatal(diff)
		}
	}
	flipAByte(t, one(t, filepath.Dir(i.prefix)+"/.metalready-kept/*/lib/python3.12/site-packages/six.py"))
	if refused := i.run(t, 3, "undo", "--yes"); refused.Findings[0].ID != "kept-state-damaged" {
		t.Errorf("got %+v", refused.Findings)
	}
	i.run(t, 0, "clean", "--states", "--yes")
	i.run(t, 3, "undo", "--yes")
}

func TestAMissingFolderAndADamagedStoreAreRepaired(t *testing.T) {
	i := sharedSetup(t)
	must(t, os.RemoveAll(i.prefix))
	stored, _ := filepath.Glob(i.home + "/.metalready/store/*")
	lock, _ := os.ReadFile("../../assets/locks/tensorflow-cpu.linux-64.json")
	flipAByte(t, stored[slices.IndexFunc(stored, func(path string) bool {
		info, _ := os.Stat(path)
		return info.Size() < 1e6 && bytes.Contains(lock, []byte(filepath.Base(path)))
	})])
	if result := i.offline().run(t, 3, "repair", "--yes"); result.Findings[0].ID != "proxy-unreachable" || exists(i.prefix) {
		t.Errorf("a damaged download was trusted: %+v", result.Findings)
	}
	if result := i.run(t, 0, "repair", "--yes", "--no-check"); result.Before[0].ID != "environment-missing" {
		t.Errorf("got %+v", result.Before)
	}
	defer i.run(t, 0, "clean", "--states", "--yes")
	for _, want := range []bool{false, true} {
		if i.run(t, 0, "undo", "--yes"); exists(i.prefix) != want {
			t.Fatalf("after an undo, the folder exists: %v", !want)
		}
	}
}

func TestAFixThatDidNotHelpIsNotOfferedAgain(t *testing.T) {
	i := sharedSetup(t)
	offersRepair := func() bool { return i.run(t, 1, "check").Next[0].ID == report.ActionRepair }
	saboteur := i.site + "/sitecustomize.py"
	i.write(t, saboteur, "import sys\nsys.modules['tensorflow'] = None\n")
	if offersRepair() {
		t.Error("a repair was offered for sound files")
	}
	flipAByte(t, i.site+"/six.py")
	if !offersRepair() {
		t.Error("no repair was offered for damaged files")
	}
	if result := i.run(t, 1, "repair", "--yes"); !strings.Contains(result.Summary, "taken back") || !strings.Contains(result.Notes[0], "sitecustomize.py") {
		t.Errorf("got %q, %q", result.Summary, result.Notes)
	}
	if offersRepair() || !strings.Contains(i.run(t, 1, "repair", "--yes").Summary, "not offered again") {
		t.Error("the same repair was offered again")
	}
	// With its import mended, a check that still fails must not bring the damage back.
	i.inject(t, "crash_while_building")
	if result := i.run(t, 1, "repair", "--yes"); result.Findings[0].ID != "python-crashed" || result.Next[0].ID == report.ActionRepair {
		t.Errorf("got %+v, %+v", result.Findings, result.Next)
	}
	must(t, os.Remove(saboteur))
	i.run(t, 0, "clean", "--states", "--yes")
}

func TestAFullDiskLosesNothing(t *testing.T) {
	u := sharedSetup(t).neighbour(t)
	u.exec(t, "mkdir", "small")
	if out, err := u.command("mount", "-t", "tmpfs", "-o", "size=3200m", "tmpfs", "small").CombinedOutput(); err != nil {
		t.Skipf("cannot mount a small file system: %s", out)
	}
	defer u.exec(t, "umount", "small")
	u = u.with("HOME="+u.home+"/small", "METALREADY_HOME="+u.home+"/.metalready")
	i := u.installed(u.run(t, 0, "setup", "--yes", "--no-check"), "3.12")
	if result := u.run(t, 3, "setup", "--yes", "--name", "second"); result.Findings[0].ID != "disk-full" {
		t.Errorf("setup gave %+v", result.Findings)
	}
	flipAByte(t, i.site+"/tensorflow/__init__.py") // there is no room for a second copy of that
	before := snapshot(t, filepath.Dir(i.prefix))
	if result := u.run(t, 3, "repair", "--yes"); result.Findings[0].ID != "disk-full" {
		t.Errorf("repair gave %+v", result.Findings)
	}
	if diff := cmp.Diff(before, snapshot(t, filepath.Dir(i.prefix))); diff != "" {
		t.Error(diff)
	}
}
