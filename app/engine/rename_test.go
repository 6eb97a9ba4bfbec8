package engine

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"metalready/installer/handoff"
	"metalready/installer/txn"
	"metalready/probes/base/plainfile"
	"metalready/probes/model/report"
)

func (w *world) renameWork(name string) (*Change, error) {
	return w.PlanRename(w.t.Context(), "work", name)
}

func TestRenameCarriesEverythingOverAndFreesTheName(t *testing.T) {
	w := newWork(t)
	w.pass(w.add("pandas"))
	w.pip("humanize", "4.9.0")
	old, renamed := w.prefix, w.base()+"/envs/thesis"
	w.write("notes.txt", "made in "+old)
	w.write("bin/mine", "#!"+old+"/bin/python\n"+old+"2/bin/python")
	w.write("bin/built", "\x00"+old+"/lib")
	w.must(os.Symlink(old+"/notes.txt", old+"/latest"))
	kernel := handoff.KernelFolder(w.System, w.home, "work") + "/kernel.json"
	w.must(os.WriteFile(kernel, []byte(strings.Replace(string(handoff.KernelFile("work", old)), `"env": {`, `"env": {"MINE": "1",`, 1)), 0o644))

	warnings := w.pass(w.renameWork("thesis")).Plan.Warnings
	w.says(warnings, "Undo cannot go back")
	w.says(warnings, "installed again: bin/built.")
	w.holds(map[string]string{
		"miniforge3/envs/thesis/latest":     "made in " + old,
		"miniforge3/envs/thesis/bin/mine":   "#!" + renamed + "/bin/python\n" + old + "2/bin/python",
		"miniforge3/envs/thesis/bin/python": "#!" + renamed + " 3.12.40",
		".conda/environments.txt":           renamed + "\n",
	})
	carried, _ := os.ReadFile(handoff.KernelFolder(w.System, w.home, "thesis") + "/kernel.json")
	for _, want := range []string{`"MINE"`, renamed + "/bin/python", "thesis (MetalReady)"} {
		w.says([]string{string(carried)}, want)
	}
	if left, _ := os.ReadDir(filepath.Dir(old)); len(left) != 1 || plainfile.Present(kernel) {
		t.Errorf("left over: %v, or the old kernel", left)
	}
	w.prefix = renamed
	w.has("dateutil 2.9 needed", "humanize 4.9.0 by-hand", "pandas 3.0.0 asked")
	w.expect(w.doctor(), report.Pass)
	before := w.snapshot()
	w.pass(w.add("ffmpeg"))
	w.pass(w.undoTo(3))
	w.isAs(before)
	w.pass(w.setup())
}

func TestRenameRefusesWhatWouldLoseSomething(t *testing.T) {
	w := newWork(t)
	w.must(os.MkdirAll(w.base()+"/envs/Theirs", 0o755))
	w.pass(w.PlanSetup(t.Context(), SetupOptions{Name: "second"}))
	before := w.snapshot()
	for name, id := range map[string]string{"theirs": report.NameInUse, "second": report.NameInUse, "Work": report.WrongUsage, "../x": report.WrongUsage, "": report.WrongUsage} {
		w.fails(id)(w.renameWork(name))
	}
	w.isAs(before)
	change, err := w.renameWork("thesis")
	w.write("late.txt", "saved while the question was open")
	before = w.snapshot()
	w.fails(report.PlanOutOfDate)(change, err)
	w.isAs(before)
}

func TestAKilledRenameLeavesOneWholeEnvironment(t *testing.T) {
	w := newWork(t)
	w.pass(w.add("pandas"))
	w.write("notes.txt", "mine")
	before := w.snapshot()
	for step := 1; !plainfile.Present(w.State.RecordPath("thesis")); step++ {
		if !maps.Equal(before, w.snapshot()) || plainfile.Present(w.base()+"/envs/thesis") || len(w.returnable()) != 1 {
			t.Fatalf("a kill after step %d left neither name whole", step-1)
		}
		if !w.killedAt(after(step), func() { w.pass(w.renameWork("thesis")) }) {
			t.Fatal("no kill fell after the commit")
		}
		w.killedAt(after(1+step%4), func() { w.recover() })
		w.recover()
	}
	if left, _ := os.ReadDir(w.base() + "/envs"); len(left) != 1 || plainfile.Present(w.State.RecordPath("work")) {
		t.Errorf("left over: %v, or the old record", left)
	}
	w.holds(map[string]string{"miniforge3/envs/thesis/notes.txt": "mine"})
	w.expect(w.doctor(), report.Pass)
}

func TestAChangeInABusyEnvironmentCanBeRefusedBeforeItsPlanIsShown(t *testing.T) {
	w := newWork(t)
	use, err := txn.Share(t.Context(), w.State.UseOf("work"), "script train.py")
	w.must(err)
	defer use.Release()
	rename, err := w.renameWork("thesis")
	w.must(err)
	other, err := w.PlanSetup(t.Context(), SetupOptions{Name: "other"})
	w.must(err, w.RequireIdleFor(t.Context(), other))
	w.fails(report.Busy)(nil, w.RequireIdleFor(t.Context(), rename))
	use.Release()
	w.must(w.RequireIdleFor(t.Context(), rename))
}
