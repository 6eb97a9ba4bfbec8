package engine

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"metalready/probes/base/plainfile"
	"metalready/probes/base/progress"
	"metalready/probes/model/manifest"
	"metalready/probes/model/report"
)

func TestAnAdditionIsNoPin(t *testing.T) {
	w := newWork(t)
	w.pass(w.add("pandas"))
	w.has("dateutil 2.9 needed", "pandas 3.0.0 asked")
	w.write(site+"/pandas/__pycache__/__init__.cpython-312.pyc", "")
	w.says(w.pass(w.add("pandas<3")).Plan.Steps, "Install: pytz 2025.1\nMove: pandas from 3.0.0 to 2.3.0\nRemove: dateutil 2.9")
	if w.pass(w.upgrade()).Plan != nil {
		t.Error("an upgrade went beyond what was asked")
	}
	w.pass(w.add("pandas"))
	w.has("pandas 2.3.0 asked", "pytz 2025.1 needed")
	w.pass(w.upgrade("pandas"))
	w.has("dateutil 2.9 needed", "pandas 3.0.0 asked")
	w.write(site+"/pandas/__pycache__/__init__.cpython-312.pyc", "")
	if w.pass(w.uninstall("Pandas")); plainfile.Present(filepath.Join(w.prefix, site, "pandas")) {
		t.Error("Python would still import what is left of it")
	}
	w.has()
	w.says(w.pass(w.undoLast()).Plan.Steps, "Install: dateutil 2.9, pandas 3.0.0")
	w.has("dateutil 2.9 needed", "pandas 3.0.0 asked")
	history, err := w.Inspect.History("")
	w.must(err)
	var kinds []string
	for _, event := range history.History {
		kinds = append(kinds, event.Kind)
	}
	w.says([]string{strings.Join(kinds, " ")}, "setup addition addition addition upgrade uninstall undo")
}

func TestARefusalListsEveryObstacleAndChangesNothing(t *testing.T) {
	w := newWork(t)
	before := w.snapshot()
	w.expect(w.do(w.add("zarr", "humanize", "absent")), report.Fail, report.PackagesConflict, report.PackagesConflict)
	w.expect(w.do(w.uninstall("absent", "six", "tensorflow")), report.Fail, report.PackageNotFound, report.PackageProtected, report.PackageProtected)
	w.expect(w.do(w.upgrade("tensorflow", "python")), report.Fail, report.WouldMoveAPin, report.WouldMoveAPin)
	w.expect(w.do(w.add("humanize", "unimportable")), report.Fail, report.ImportFailed)
	change, err := w.add("tensorflow-cpu")
	w.must(err)
	result, _ := w.Apply(t.Context(), change, progress.Discard)
	w.expect(result, report.Fail, report.WouldMoveAPin)
	w.isAs(before)
	w.pass(w.PlanAdd(t.Context(), AddOptions{PackageOptions: PackageOptions{NoCheck: true}, Requirements: []string{"unimportable"}}))
}

func TestLinesAreTakenAsMeant(t *testing.T) {
	w := newWork(t)
	w.must(writeAll(w.home, map[string]string{"needs.txt": "--index-url https://index.test/\npandas>=2\npandas<3\nabsent; sys_platform == 'win32'\n"}))
	consent, err := w.PlanAdd(t.Context(), AddOptions{Requirements: []string{"sklearn", "ffmpeg"}, Files: []string{w.home + "/needs.txt"}})
	w.must(err)
	result := w.pass(consent.Then(t.Context()))
	w.has("ffmpeg 7.1 asked", "pandas 2.3.0 asked", "pytz 2025.1 needed", "scikit-learn 1.7 asked")
	w.says(result.Notes, "is scikit-learn")
	w.says(result.Notes, "ffmpeg is a program")
	w.fates(result, "kept", "kept 2.3.0", "kept 2.3.0", "dropped")
}

func TestACondaPackageComesAndGoesWithWhatItGenerated(t *testing.T) {
	w := newWork(t)
	w.write("conda-meta/pinned", "mine <2")
	w.pass(w.PlanAdd(t.Context(), AddOptions{Requirements: []string{"ffmpeg"}, Conda: true}))
	program, _ := os.ReadFile(w.prefix + "/bin/ffmpeg")
	pinned, _ := os.ReadFile(w.prefix + "/conda-meta/pinned")
	w.says([]string{string(program)}, "#!"+w.prefix+" ")
	w.says([]string{string(pinned)}, "mine <2\npython==3.12.4\n")
	if change, _ := w.PlanRemove(t.Context(), ""); !plainfile.Present(w.prefix+"/share/ffmpeg.cache") || report.NameAll(change.Report.Plan.Deletes) != "your changes to conda-meta/pinned" {
		t.Errorf("its cache is missing, or passes for the user's: %q", change.Report.Plan.Warnings)
	}
	if w.pass(w.uninstall("ffmpeg")); plainfile.Present(w.prefix + "/share") {
		t.Error("its cache is left")
	}
}

func TestPackagesThatShareFilesSurviveEachOther(t *testing.T) {
	w := newWork(t)
	w.pass(w.add("cv-full"))
	w.pass(w.add("cv-headless"))
	w.pass(w.uninstall("cv-headless"))
	w.has("cv-full 1.0 asked")
	w.expect(w.doctor(), report.Pass)
}

func TestSourcesAreBuiltOnceAndOnlyAfterConsent(t *testing.T) {
	w := newWork(t)
	w.must(writeAll(w.home, map[string]string{"thesis/pyproject.toml": ""}))
	change, err := w.add("sourceonly", w.home+"/thesis")
	w.must(err)
	if w.says(change.Report.Plan.Warnings, "runs that package's own code"); w.built.Load() != 0 {
		t.Fatal("planning built something")
	}
	w.pass(change, nil)
	w.has("sourceonly 1.0 asked", "thesis 1.0 asked")
	for _, builds := range []int32{2, 4} { // the second time, the store has been emptied
		w.pip("sourceonly", "")
		w.pip("thesis", "")
		if w.pass(w.repair()); w.built.Load() != builds {
			t.Errorf("%d builds, want %d", w.built.Load(), builds)
		}
		w.pass(w.PlanClean(t.Context(), CleanOptions{Downloads: true}))
	}
}

func TestKeepAdoptsWhatWasDoneByHand(t *testing.T) {
	w := newWork(t)
	w.pass(w.add("humanize", "six>=1.17"))
	w.pip("humanize", "")
	w.pip("six", "1.16.0")
	w.pip("pandas", "2.3.0")
	w.pip("pytz", "2025.1")
	w.pip("private", "0.1")
	w.says(w.pass(w.keep()).Notes, "private stays as you installed it")
	w.has("pandas 2.3.0 asked", "private 0.1 by-hand", "pytz 2025.1 needed", "six 1.16.0 asked")
	w.pass(w.uninstall("private"))
	w.must(os.RemoveAll(w.prefix))
	w.pass(w.repair())
	w.has("pandas 2.3.0 asked", "pytz 2025.1 needed", "six 1.16.0 asked")
	w.pip("tensorflow", "2.19.0")
	w.expect(w.do(w.keep()), report.Fail, report.LockDrift)
}

func TestUndoTakesOnlyItsChangeBack(t *testing.T) {
	w := newWork(t)
	w.pass(w.add("pandas"))
	w.pip("pandas", "2.3.0")
	w.pip("pytz", "2025.1")
	w.write("notes.txt", "mine")
	after := w.snapshot()
	w.says(w.pass(w.undoLast()).Plan.Warnings, "pandas 2.3.0")
	if w.has("pytz 2025.1 by-hand"); !plainfile.Present(w.prefix + "/notes.txt") {
		t.Error("the notes went with it")
	}
	w.pass(w.undoLast())
	w.isAs(after)
}

func TestNewPinsKeepTheUsersPackages(t *testing.T) {
	w := newWork(t)
	w.pass(w.add("pandas<3"))
	pins := UpgradeOptions{Pins: true}
	w.says([]string{w.pass(w.PlanUpgrade(t.Context(), pins)).Summary}, "already has")
	w.release("2.19.0", "numpy 2.1.0")
	before := w.snapshot()
	w.says([]string{w.pass(w.PlanUpgrade(t.Context(), pins)).Summary}, "It trains")
	w.has("numpy 2.1.0 stack", "pandas 2.3.0 asked", "pytz 2025.1 needed", "tensorflow 2.19.0 stack")
	limits, _ := os.ReadFile(filepath.Join(w.prefix, manifest.Constraints))
	w.says([]string{string(limits)}, "tensorflow==2.19.0")
	w.pass(w.undoLast())
	w.isAs(before)
}

func TestAPlanIsRefusedOnceTheEnvironmentHasMovedOn(t *testing.T) {
	for _, meanwhile := range []func(*world){
		func(w *world) { w.pip("humanize", "4.9.0") },
		func(w *world) { w.pass(w.add("humanize")) },
	} {
		w := newWork(t)
		change, err := w.add("pandas")
		w.must(err)
		meanwhile(w)
		result, _ := w.Apply(t.Context(), change, progress.Discard)
		w.expect(result, report.Fail, report.PlanOutOfDate)
	}
}

func TestAskingByNameLeavesTheFolderBehind(t *testing.T) {
	w := newWork(t)
	w.must(writeAll(w.home, map[string]string{"humanize/setup.py": ""}))
	w.pass(w.add(w.home + "/humanize"))
	w.has("humanize 1.0 asked")
	w.pass(w.add("humanize"))
	w.has("humanize 4.9.0 asked")
}
