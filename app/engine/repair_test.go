package engine

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"metalready/app/job"
	"metalready/app/state"
	"metalready/installer/txn"
	"metalready/probes/base/plainfile"
	"metalready/probes/base/stored"
	"metalready/probes/model/manifest"
	"metalready/probes/model/report"
	"metalready/probes/pyenv"
)

func TestEveryKindOfDamageIsRepairedAndCanBeUndone(t *testing.T) {
	remove := func(name string) func(*world) {
		return func(w *world) { w.must(os.RemoveAll(filepath.Join(w.prefix, name))) }
	}
	for name, c := range map[string]struct {
		finding string
		damage  func(*world)
	}{
		"the framework moved":         {report.LockDrift, func(w *world) { w.pip("tensorflow", "2.19.0") }},
		"moved beyond what is needed": {report.LockDrift, func(w *world) { w.pip("numpy", "2.1.0") }},
		"removed by pip":              {report.LockDrift, func(w *world) { w.pip("six", "") }},
		"asked for, and removed":      {report.LockDrift, func(w *world) { w.pip("pandas", "") }},
		"installed twice":             {report.LockDrift, func(w *world) { w.must(installWheel(w.prefix, "six", "1.16.0")) }},
		"removed by conda":            {report.LockDrift, func(w *world) { w.conda("libz", "", "") }},
		"Python moved":                {report.LockDrift, func(w *world) { w.conda("python", "3.12.9", "0") }},
		"files deleted":               {report.FilesMissing, remove(site + "/numpy/deep")},
		"Python gone":                 {report.FilesMissing, remove("bin/python")},
		"the guard gone":              {report.FilesMissing, remove(site + "/metalready-guard.pth")},
		"pip's limits gone":           {report.FilesMissing, remove("pip.conf")},
		"the app's folder gone":       {report.FilesMissing, remove(".metalready")},
		"one byte altered":            {report.FilesAltered, func(w *world) { w.write(site+"/six/__init__.py", "siX1.17.0") }},
		"a folder became a file":      {report.FilesMissing, func(w *world) { remove(site + "/six")(w); w.write(site+"/six", "x") }},
		"a file became a folder":      {report.FilesAltered, func(w *world) { remove(site + "/six/__init__.py")(w); w.write(site+"/six/__init__.py/x", "") }},
		"two TensorFlows":             {report.DistributionsOverlap, func(w *world) { w.must(installWheel(w.prefix, "tensorflow-cpu", "2.18.1")); overlay(w) }},
		"conda's record corrupt":      {report.MetadataCorrupt, func(w *world) { w.write("conda-meta/libz-1.3-0.json", "{") }},
		"pip's record corrupt":        {report.MetadataCorrupt, func(w *world) { w.write(site+"/six-1.17.0.dist-info/RECORD", "\x00") }},
		"conda's history gone":        {report.MetadataCorrupt, remove("conda-meta/history")},
		"the folder gone":             {report.EnvironmentMissing, remove("")},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWork(t)
			w.pass(w.add("pandas"))
			w.pip("humanize", "4.9.0")
			if c.damage(w); c.finding != report.EnvironmentMissing {
				w.write(site+"/numpy/my notes.txt", "mine")
			}
			broken := w.snapshot()
			if result := w.pass(w.repair()); result.Before[0].ID != c.finding {
				t.Errorf("found %q", idsOf(result.Before))
			}
			w.expect(w.doctor(), report.Pass)
			if c.finding != report.EnvironmentMissing {
				if w.has("dateutil 2.9 needed", "humanize 4.9.0 by-hand", "pandas 3.0.0 asked"); !plainfile.Present(filepath.Join(w.prefix, site, "numpy/my notes.txt")) {
					t.Error("the notes are lost")
				}
			}
			repaired := w.snapshot()
			if undone := w.do(w.undoLast()); undone.Verdict != report.Warn || undone.Next[0].ID != report.ActionRepair {
				t.Errorf("bringing the damage back gave %+v", undone)
			}
			w.isAs(broken)
			w.pass(w.undoLast())
			w.isAs(repaired)
		})
	}
}

func TestAnEarlierGuardStaysUntilARepair(t *testing.T) {
	const guard, earlier = site + "/_metalready_guard.py", "# an earlier edition\n"
	w := newWork(t)
	present, err := os.ReadFile(filepath.Join(w.prefix, guard))
	w.must(err)
	sealed := w.stateOf("work")
	sealed.GuardEdition = 0
	sealed.Find(manifest.App, "MetalReady's guard").Files[0] = pyenv.File{Path: guard, Size: int64(len(earlier)), SHA256: fmt.Sprintf("%x", sha256.Sum256([]byte(earlier)))}
	w.must(stored.Write(w.State.ManifestPath(txn.MadeBy(w.prefix)), sealed))
	w.write(guard, earlier)
	inHome, err := filepath.Rel(w.home, filepath.Join(w.prefix, guard))
	w.must(err)

	w.pass(w.add("pandas"))
	w.holds(map[string]string{inHome: earlier})
	if next := w.doctor().Next; len(next) == 0 || next[0].ID != report.ActionUpdateGuard {
		t.Errorf("the doctor offers %+v", next)
	}

	w.pip("six", "")
	w.says(w.pass(w.repair()).Plan.Steps, "Update the guard")
	w.holds(map[string]string{inHome: string(present)})
	if next := w.expect(w.doctor(), report.Pass).Next; len(next) != 0 {
		t.Errorf("the doctor offers %+v", next)
	}
}

// overlay makes most of tensorflow-cpu's files TensorFlow's, as they really are.
func overlay(w *world) {
	w.write(site+"/tensorflow_cpu-2.18.1.dist-info/RECORD", "tensorflow/__init__.py,,\ntensorflow/deep/v2.18.1.py,,\n")
}

func TestRepairNeverWritesThroughALinkIntoTheUsersFolder(t *testing.T) {
	w := newWork(t)
	link := filepath.Join(w.prefix, site, "six")
	w.must(writeAll(w.home, map[string]string{"checkout/__init__.py": "my fork"}), os.RemoveAll(link), os.Symlink(w.home+"/checkout", link))
	w.pass(w.repair())
	if text, _ := os.ReadFile(w.home + "/checkout/__init__.py"); string(text) != "my fork" {
		t.Errorf("their file now holds %q", text)
	}
}

func TestSitePackagesMayBeALink(t *testing.T) {
	w := newWork(t)
	w.pip("humanize", "4.9.0")
	w.must(os.Rename(filepath.Join(w.prefix, site), w.home+"/elsewhere"), os.Symlink(w.home+"/elsewhere", filepath.Join(w.prefix, site)))
	w.pip("six", "")
	w.pass(w.repair())
	w.has("humanize 4.9.0 by-hand")
}

func TestHarmlessChangesByHandAreNoDamage(t *testing.T) {
	w := newWork(t)
	w.pip("numpy", "2.0.1")
	w.conda("python", "3.12.4", "1")
	w.write("pip.conf", "[global]\ntimeout = 5\n")
	w.says(w.expect(w.doctor(), report.Pass).Notes, "numpy is 2.0.1, not 2.0.2")
	if change, _ := w.repair(); change.Ask {
		t.Errorf("a repair was planned: %+v", change.Report.Plan)
	}
	w.write(site+"/six/__init__.py", "damaged")
	w.pass(w.repair())
	w.has("numpy 2.0.1 by-hand", "python 3.12.4 by-hand")
	if text, _ := os.ReadFile(w.prefix + "/pip.conf"); !strings.Contains(string(text), "timeout = 5\n[install]\nconstraint") {
		t.Errorf("pip.conf holds %q", text)
	}
	w.write(site+"/numpy/__init__.py", "their own copy can be damaged too")
	w.expect(w.doctor(), report.Fail, report.LockDrift)
}

func TestRepairNamesAConflictThatItLeaves(t *testing.T) {
	w := newWork(t)
	w.pip("zarr", "3.0")
	w.pip("numpy", "2.1.0")
	w.says([]string{w.expect(w.do(w.repair()), report.Warn, report.RequirementsUnmet).Findings[0].Evidence}, "zarr 3.0 needs numpy >=2.1")
	w.expect(w.do(w.repair()), report.Warn, report.AdditionConflicts)
	result := w.doctor()
	if len(result.Next) > 0 || strings.Contains(fmt.Sprint(result.Findings), "Repair") {
		t.Errorf("doctor advises a repair that has nothing to do: %+v", result)
	}
}

func TestARepairThatDoesNotHelpIsTakenBackAndNotOfferedAgain(t *testing.T) {
	w := newWork(t)
	w.write(site+"/sitecustomize.py", "breaks the import")
	w.pip("six", "")
	before := w.snapshot()
	w.says(w.expect(w.do(w.repair()), report.Fail, report.PythonError).Notes, "sitecustomize.py")
	w.isAs(before)
	if change, err := w.setup(); err != nil || change.Ask || change.Report.Form != report.Outcome || !strings.Contains(change.Report.Summary, "not offered again") {
		t.Errorf("got %+v, %v", change, err)
	}
}

func TestCorruptBytecodeIsDropped(t *testing.T) {
	w := newWork(t)
	w.write(site+"/six/__pycache__/__init__.cpython-312.pyc", "junk")
	record, err := w.Inspect.FindOurs("")
	w.must(err)
	record.LastCheck = &state.Result{Verdict: report.Fail, Findings: []report.Finding{{ID: report.BytecodeCorrupt}}}
	w.must(stored.Write(w.Inspect.State.RecordPath("work"), record))
	if w.pass(w.repair()); plainfile.Present(filepath.Join(w.prefix, site, "six/__pycache__")) {
		t.Error("it is still there")
	}
}

func TestUndoRefusesAKeptStateThatHasChanged(t *testing.T) {
	w := newWork(t)
	w.pass(w.add("pandas"))
	w.pass(w.uninstall("pandas"))
	record, _ := w.Inspect.FindOurs("")
	w.must(writeAll(record.Kept[1].Path, map[string]string{site + "/pandas/__init__.py": "pandaZ3.0.0"}))
	if _, err := w.undoLast(); err == nil || job.Failure(err).Findings[0].ID != report.KeptStateDamaged {
		t.Errorf("got %v", err)
	}
}
