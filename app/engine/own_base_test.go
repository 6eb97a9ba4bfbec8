package engine

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"metalready/app/inspect"
	"metalready/probes/base/plainfile"
	"metalready/probes/model/report"
)

func TestOurMiniforgeIsKnownAsOurs(t *testing.T) {
	w := newOwnWork(t)
	w.must(os.Symlink(w.base(), w.home+"/link"))
	for _, name := range []string{w.base(), "miniforge3", w.home + "/link"} {
		change, err := w.PlanRepair(t.Context(), RepairOptions{Env: name})
		if w.must(err); change.Ask || change.Report.Verdict != report.Pass {
			t.Errorf("%s: got %+v", name, change.Report)
		}
		w.says(change.Report.Notes, "the Miniforge that MetalReady installed")
	}
	refusal := w.fails(report.NotOurs)(w.PlanRemove(t.Context(), w.base()))
	w.says([]string{refusal.Title}, "the Miniforge that MetalReady installed")
	if envs := w.Inspect.Envs().Envs; !slices.ContainsFunc(envs, func(e report.Env) bool { return e.Path == w.base() && e.Source == "MetalReady's Miniforge" }) {
		t.Errorf("got %+v", envs)
	}

	w.must(os.Remove(w.base() + "/bin/python"))
	if w.pass(w.PlanRepair(t.Context(), RepairOptions{Env: w.base()})); !plainfile.Present(w.base() + "/bin/python") {
		t.Error("it is still broken")
	}
	w.has()
}

func TestDoctorOffersRepairOnlyForAPythonToTrainIn(t *testing.T) {
	w := newOwnWork(t)
	w.must(writeAll(w.home, map[string]string{"bare/pyvenv.cfg": "version = 3.12.4", "trains/pyvenv.cfg": "version = 3.12.4"}),
		installWheel(w.home+"/bare", "pandas", "3.0.0"), installWheel(w.home+"/trains", "tensorflow", "2.19.0"),
		installWheel(w.base(), "tensorflow", "2.19.0"), os.Remove(w.base()+"/bin/python"))
	for name, want := range map[string]bool{"bare": false, "miniforge3": false, "trains": true} {
		result, err := w.Inspect.Doctor(t.Context(), inspect.DoctorOptions{Env: w.home + "/" + name})
		w.must(err)
		offered := slices.ContainsFunc(result.Next, func(a report.Action) bool { return a.ID == report.ActionRepair })
		advised := slices.ContainsFunc(result.Findings, func(f report.Finding) bool { return strings.Contains(f.Fix, "Repair") })
		if result.Verdict != report.Fail || offered != want || advised != want {
			t.Errorf("%s: got %+v", name, result)
		}
	}
}

func TestSetupCanBeToldToLeaveTheUsersMiniforgeAlone(t *testing.T) {
	w := newWorld(t)
	t.Setenv("METALREADY_OWN_MINIFORGE", "1")
	first := w.pass(w.setup()).Env.Path
	second := w.pass(w.PlanSetup(t.Context(), SetupOptions{Name: "second"})).Env.Path
	if strings.HasPrefix(first, w.base()+"/") || filepath.Dir(first) != filepath.Dir(second) {
		t.Errorf("they are in %s and %s", first, second)
	}
}
