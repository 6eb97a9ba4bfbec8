package engine

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"metalready/app/job"
	"metalready/installer/txn"
	"metalready/probes/base/plainfile"
	"metalready/probes/base/progress"
	"metalready/probes/base/stored"
	"metalready/probes/model/report"
)

func (w *world) deletes(want string) func(*Change, error) {
	return func(change *Change, err error) {
		w.t.Helper()
		if w.must(err); report.NameAll(change.Report.Plan.Deletes) != want {
			w.t.Fatalf("the plan names %q, want %q", report.NameAll(change.Report.Plan.Deletes), want)
		}
	}
}

func TestTheAppsFolderMayHaveBeenTheUsersFirst(t *testing.T) {
	w := newWorld(t)
	theirs := map[string]string{".metalready/store/model.safetensors": "weights", ".metalready/crash.txt": "notes", ".metalready/lock": "a key", ".metalready/envs/gym.json": "[]"}
	for n := range 60 {
		theirs[fmt.Sprintf(".metalready/logs/0-train-%d.log", n)] = "loss"
	}
	w.must(os.RemoveAll(w.base()), writeAll(w.home, theirs))
	w.pass(w.setup())
	w.pass(w.add("sourceonly"))
	w.pass(w.clean())
	if files, _ := w.Inspect.Store().Contents(); len(files) > 0 {
		t.Errorf("%q are left", files)
	}
	w.pass(w.removeAll())
	if w.holds(theirs); plainfile.Present(w.base()) || len(job.LogsIn(w.Inspect.State.Logs())) > 0 {
		t.Error("the app's own files are left")
	}
}

func TestAnUntouchedInstallationHasNothingOfTheUsers(t *testing.T) {
	w := newOwnWork(t)
	w.pass(w.add("pandas", "ffmpeg"))
	w.pass(w.add("pandas<3"))
	w.pass(w.undoLast())
	w.write(site+"/six/__pycache__/__init__.cpython-312.pyc", "")
	w.write(".DS_Store", "")
	w.deletes("")(w.clean())
	w.deletes("")(w.removeAll())
}

func TestWhatIsSavedAfterAKillSurvivesTheRecovery(t *testing.T) {
	for name, c := range map[string]struct {
		damage, step string
	}{
		"while files are swapped":        {site + "/six", "fill"},
		"while the folder is away":       {"bin/libz", "aside"},
		"while conda has borrowed it":    {"bin/libz", "place"},
		"while a lost folder is rebuilt": {"", "carry"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWork(t)
			w.must(os.RemoveAll(filepath.Join(w.prefix, c.damage)))
			w.killedAt(func(step string) bool { return step == c.step }, func() { w.do(w.repair()) })
			w.write("notebooks/thesis.ipynb", "cells")
			note, place := w.recover(), w.prefix
			if c.damage == "" { // there is no folder to leave it in
				havens, _ := filepath.Glob(w.prefix + "-rescued-*")
				place = strings.Join(havens, "")
				w.says([]string{note}, "now in "+place+": notebooks/thesis.ipynb")
			}
			w.holds(map[string]string{strings.TrimPrefix(place, w.home) + "/notebooks/thesis.ipynb": "cells"})
			w.pass(w.repair())
		})
	}
}

func TestARollbackThatFailsSaysSo(t *testing.T) {
	w := newWork(t)
	w.must(os.Remove(w.prefix + "/bin/libz"))
	w.killedAt(func(step string) bool { return step == "aside" }, func() { w.do(w.repair()) })
	w.write("pyvenv.cfg", "another environment")
	result, _ := w.Inspect.Change(t.Context(), "repair", progress.Discard, nil)
	if w.expect(result, report.Fail, report.RecoveryFailed); len(result.Notes) > 0 {
		t.Errorf("it also says %q", result.Notes)
	}
	w.must(os.Rename(w.prefix, w.home+"/moved"))
	w.says([]string{w.recover()}, "back as it was")
}

func TestAnEarlierReleasesUnfinishedRemovalSparesWhatWasSavedSince(t *testing.T) {
	w := newWork(t)
	journal := &txn.Txn{Header: stored.Header{Format: 1}, ID: "abcdefghij", Marked: map[string]string{w.prefix: txn.MadeBy(w.prefix)}}
	journal.Target, journal.Effects = w.Inspect.State.Journal(), &txn.Effects{Delete: []string{w.prefix}}
	w.must(stored.Write(journal.Target, journal))
	w.write("thesis.ipynb", "cells")
	w.must(os.Chtimes(w.prefix+"/thesis.ipynb", time.Time{}, time.Now().Add(time.Minute)))
	w.recover()
	if w.holds(map[string]string{"miniforge3/envs/work-rescued-abcdefghij/thesis.ipynb": "cells"}); plainfile.Present(w.prefix) {
		t.Error("the removal was not finished")
	}
}

func TestRemovingEverythingNamesAllThatRestsOnMiniforge(t *testing.T) {
	w := newOwnWork(t)
	w.must(linkConda(w.base(), condaFile("htop", "3.0", "0")), writeAll(w.home, map[string]string{
		"project/env/conda-meta/history": "# cmd: " + w.base() + "/bin/conda create -p env\n", ".conda/environments.txt": w.home + "/project/env\n",
		"miniforge3/.condarc": "ssl_verify: company.pem\n",
	}))
	change, err := w.removeAll()
	w.deletes("htop 3.0, .condarc")(change, err)
	w.says(change.Report.Plan.Warnings, "lose the conda that made them: "+w.home+"/project/env")

	made := map[string]string{"miniforge3/envs/theirs/conda-meta/history": "while the question was open"}
	w.must(writeAll(w.home, made))
	w.fails(report.PlanOutOfDate)(change, err)
	w.has()
	w.says(w.pass(w.removeAll()).Plan.Warnings, "stays, because it holds what MetalReady did not make: theirs")
	w.holds(made)
	w.must(os.RemoveAll(w.base() + "/envs/theirs"))
	if w.pass(w.removeAll()); plainfile.Present(w.base()) {
		t.Error("the Miniforge was forgotten")
	}
}

func TestRepairingMiniforgeKeepsTheUsersThingsAndCanBeUndone(t *testing.T) {
	w := newOwnWork(t)
	moving := map[string]string{"miniforge3/.condarc": "ssl_verify: company.pem\n", "miniforge3/data/set.csv": "1,2"}
	w.must(writeAll(w.home, moving), linkConda(w.base(), condaFile("htop", "3.0", "0")), os.Remove(w.base()+"/bin/python"))
	warnings := w.pass(w.repair()).Plan.Warnings
	w.says(warnings, "moved into the new one: .condarc, data")
	w.says(warnings, "left in the old one, since they may be what broke it: htop 3.0")
	w.holds(moving)
	w.deletes("htop 3.0")(w.clean())
	for _, hasHtop := range []bool{true, false} {
		w.pass(w.undoLast())
		if w.holds(moving); plainfile.Present(w.base()+"/bin/htop") != hasHtop {
			t.Errorf("want htop: %v", hasHtop)
		}
		w.has()
	}
}

func TestWhatOnlyAKeptStateHoldsIsNamed(t *testing.T) {
	w := newWork(t)
	history, _ := os.ReadFile(w.prefix + "/conda-meta/history")
	w.write("conda-meta/history", string(history)+"# cmd: conda install mine\n")
	w.write(site+"/six/__init__.py", "my patch")
	w.must(installWheel(w.prefix, "tensorflow-cpu", "2.18.1"), os.Remove(w.prefix+"/bin/libz"))
	w.write(site+"/tensorflow_cpu-2.18.1.dist-info/RECORD", "tensorflow/__init__.py,,\ntensorflow/deep/v2.18.1.py,,\ntensorflow_cpu-2.18.1.dist-info/RECORD,,\n")
	w.pass(w.repair())
	for _, plan := range []func() (*Change, error){w.remove, w.clean} {
		change, _ := plan()
		w.says(change.Report.Plan.Warnings, "tensorflow-cpu 2.18.1, your changes to "+site+"/six/__init__.py")
	}
	w.pass(w.clean())
	history, _ = os.ReadFile(w.prefix + "/conda-meta/history")
	if w.says([]string{string(history)}, "conda install mine"); plainfile.Present(filepath.Dir(w.prefix) + "/.metalready-kept") {
		t.Error("a kept state is left")
	}
}

func TestManyFilesAreNamedByTheirFolder(t *testing.T) {
	w := newWork(t)
	for n := range 30 {
		w.write(fmt.Sprintf("data/images/%d.png", n), "")
	}
	w.write("bin/mine", "")
	w.pip("humanize", "4.9.0")
	w.deletes("humanize 4.9.0, bin/mine, data/ (30 files)")(w.remove())
}

func TestAnEnvironmentMayBeARelativeLink(t *testing.T) {
	w := newWork(t)
	w.write("thesis.ipynb", "cells")
	w.must(os.Rename(w.prefix, w.home+"/disk"), os.Symlink("../../disk", w.prefix), os.Remove(w.prefix+"/bin/libz"))
	broken := w.snapshot()
	w.pass(w.repair())
	w.expect(w.do(w.undoLast()), report.Warn, report.FilesMissing)
	w.isAs(broken)
	change, err := w.remove()
	w.deletes("")(change, err)
	w.says(w.pass(change, err).Plan.Warnings, "is a link, and only that is deleted")
	w.holds(map[string]string{"disk/thesis.ipynb": "cells"})
}

func TestAChangeNamesTheCertificateThatItReplaces(t *testing.T) {
	w := newWork(t)
	w.pass(w.add("certifi<2"))
	bundle, _ := os.ReadFile(filepath.Join(w.prefix, site, "certifi/cacert.pem"))
	w.write(site+"/certifi/cacert.pem", string(bundle)+certificate)
	w.says(w.pass(w.add("certifi>=2")).Plan.Warnings, "Your changes to "+site+"/certifi/cacert.pem")
	w.deletes("your changes to " + site + "/certifi/cacert.pem")(w.clean())
}
