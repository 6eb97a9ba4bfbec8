package engine

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"metalready/app/state"
	"metalready/installer/txn"
	"metalready/probes/base/plainfile"
	"metalready/probes/base/stored"
	"metalready/probes/model/report"
	"metalready/probes/pyenv"
)

func (w *world) edit(files map[string]string) {
	w.t.Helper()
	w.must(writeAll(w.home+"/My Course", files))
}

func (w *world) installed(want map[string]string) {
	w.t.Helper()
	env := pyenv.Read(w.courseEnv())
	for name, version := range want {
		if env.Version(name) != version {
			w.t.Fatalf("it has %s %q, want %q", name, env.Version(name), version)
		}
	}
	w.expect(w.doctor(), report.Pass)
}

func (w *world) courseEnv() string { return filepath.Join(w.base(), "envs", "My-Course") }

func TestASetupIsMendedAsOneChangeThatSyncKeeps(t *testing.T) {
	w := newCourse(t, "tensorflow==2.18.1\npandas==3.0.0\nhumanize")
	w.edit(map[string]string{"train.py": "from pandas import Panel\nimport humanize"})
	change, err := w.bring()
	w.must(err)
	w.says(change.Report.Plan.Steps, "the nearest release that has it")
	result := w.pass(change, nil)
	w.installed(map[string]string{"pandas": "2.3.0", "certifi": "2.0"})
	w.fates(result, "kept 2.18.1", "moved 2.3.0", "kept 4.9.0", "added 2.0")
	w.says(result.Notes, "train.py, line 1 uses pandas.Panel, which 3.0.0 lacks")

	record, err := w.FindOurs("")
	manifests, _ := os.ReadDir(filepath.Dir(w.State.ManifestPath("x")))
	if err != nil || len(record.History) != 1 || len(record.Kept)+len(txn.KeptFrom(record.Path)) != 0 || len(manifests) != 1 {
		t.Fatalf("it left %+v and %v, %v", record, manifests, err)
	}
	if change, err := w.sync(); err != nil || change.Ask {
		t.Fatalf("sync would do %+v, %v", change.Report.Plan, err)
	}

	w.edit(map[string]string{"train.py": "import pandas", "requirements.txt": "tensorflow==2.18.1\npandas>=3"})
	w.pass(w.sync())
	w.installed(map[string]string{"pandas": "3.0.0"})
}

func TestOneUndoTakesBackAMendedSync(t *testing.T) {
	w := newCourse(t, "tensorflow==2.18.1\npandas")
	w.pass(w.bring())
	w.prefix = w.courseEnv()
	before := w.snapshot()
	w.edit(map[string]string{"train.py": "from pandas import Panel\nimport humanize", "requirements.txt": "tensorflow==2.18.1\npandas\nhumanize"})
	w.pass(w.sync())
	w.installed(map[string]string{"pandas": "2.3.0", "humanize": "4.9.0", "certifi": "2.0"})
	w.pass(w.undoLast())
	w.isAs(before)
}

func TestWhatNoReleaseHasMovesNothing(t *testing.T) {
	w := newCourse(t, "tensorflow==2.18.1\npandas")
	w.edit(map[string]string{"train.py": "from pandas import Never"})
	w.pass(w.bring())
	w.installed(map[string]string{"pandas": "3.0.0"})
}

func TestAScriptOffTheMainPathMovesNoPin(t *testing.T) {
	w := newCourse(t, "tensorflow==2.18.1\npandas==3.0.0")
	w.edit(map[string]string{"old/first/try.py": "from pandas import Panel"})
	w.pass(w.bring())
	w.installed(map[string]string{"pandas": "3.0.0"})
}

func TestThePlanAddsWhatTheListForgotAndNoGuess(t *testing.T) {
	w := newCourse(t, "tensorflow==2.18.1")
	w.edit(map[string]string{"train.py": "import numpy, pandas, unimportable\ntry:\n  import zarr\nexcept ImportError: pass"})
	change, err := w.bring()
	w.must(err)
	w.fates(change.Report, "kept 2.18.1", "added 3.0.0")
}

func TestTheProjectsOwnPackagesAreFoundWhileItNeedsThat(t *testing.T) {
	w := newCourse(t, "tensorflow==2.18.1\npandas")
	w.edit(map[string]string{"src/mine/__init__.py": "", "tools/fit.py": "import mine"})
	steps := w.pass(w.bring()).Plan.Steps
	file := filepath.Join(w.courseEnv(), site, "metalready-project.pth")
	if !slices.Contains(steps, "Have its Python find the project's own modules in "+w.home+"/My Course/src") || !plainfile.Present(file) {
		t.Fatalf("got %q", steps)
	}
	w.must(os.Remove(w.home + "/My Course/tools/fit.py"))
	if w.pass(w.sync()); plainfile.Present(file) {
		t.Error("the path stays")
	}
}

func TestSyncSearchesOnceForANameThatACheckHasMissed(t *testing.T) {
	w := newCourse(t, "tensorflow==2.18.1\npandas")
	w.pass(w.bring())
	w.edit(map[string]string{"train.py": "from pandas import Panel, Never"})
	for _, asks := range []bool{true, false} {
		record, err := w.FindOurs("")
		w.must(err)
		record.LastCheck = &state.Result{Verdict: report.Warn, Findings: []report.Finding{{ID: report.ImportFailed}}}
		w.must(stored.Write(w.State.RecordPath(record.Name), record))
		change, err := w.sync()
		if w.pass(change, err); change.Ask != asks {
			t.Fatalf("it asks: %v", change.Ask)
		}
		w.installed(map[string]string{"pandas": "2.3.0"})
	}
}

func TestAnOfferAddsWhatFits(t *testing.T) {
	w := newWork(t)
	offer := report.Action{ID: report.ActionAdd, Packages: []string{"zarr", "humanize"}}
	result := w.expect(w.do(w.PlanAction(t.Context(), offer, "", Choices{})), report.Warn, report.PackagesConflict)
	if w.has("humanize 4.9.0 asked"); result.Summary != "Added humanize." {
		t.Errorf("it says %q", result.Summary)
	}
	offer.Packages = []string{"zarr", "nowhere"}
	if result := w.do(w.PlanAction(t.Context(), offer, "", Choices{})); result.Verdict != report.Fail {
		t.Errorf("got %+v", result)
	}
}
