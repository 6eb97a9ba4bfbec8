package engine

import (
	"os"
	"testing"

	"metalready/app/inspect"
	"metalready/app/job"
	"metalready/installer/txn"
	"metalready/probes/base/plainfile"
	"metalready/probes/base/progress"
	"metalready/probes/model/report"
)

func TestADamagedFileOfTheAppsBlocksNothing(t *testing.T) {
	for _, name := range []string{"journal.json", "bases.json"} {
		for _, content := range []string{"", "{", "{}", `{"format": 2, "made": 1, "target": "x"}`} {
			w := newOwnWork(t)
			w.must(writeAll(string(w.Inspect.State), map[string]string{name: content}))
			w.pass(w.add("pandas"))
			w.pip("six", "")
			w.pass(w.repair())
			if w.pass(w.removeAll()); plainfile.Present(w.base()) {
				t.Errorf("with %q in %s, the Miniforge is forgotten", content, name)
			}
		}
	}
}

func TestKeptStatesOutliveADamagedRecord(t *testing.T) {
	w := newWork(t)
	w.pass(w.add("humanize"))
	w.pass(w.add("pandas"))
	w.pass(w.add("scikit-learn"))
	w.pass(w.undoLast())
	w.must(os.WriteFile(w.Inspect.State.RecordPath("work"), nil, 0o644))
	w.pass(w.setup())
	w.pass(w.undoLast())
	w.has("humanize 4.9.0 asked")
	if w.pass(w.clean()); txn.KeptFrom(w.prefix) != nil {
		t.Errorf("%q are left", txn.KeptFrom(w.prefix))
	}
}

func TestHalfAChangeIsNotCalledDamage(t *testing.T) {
	w := newWork(t)
	w.pass(w.PlanSetup(t.Context(), SetupOptions{Name: "other"}))
	looked := false
	w.Inspect.Txns.AfterStep = func(step string) {
		if step != "clear" {
			return
		}
		_, err := w.Inspect.Doctor(t.Context(), inspect.DoctorOptions{Env: "other"})
		w.expect(job.Failure(err), report.Fail, report.Busy)
		_, err = w.PlanAdd(t.Context(), AddOptions{PackageOptions: PackageOptions{Env: "work"}, Requirements: []string{"humanize"}})
		looked = err == nil
	}
	if w.pass(w.add("pandas")); !looked {
		t.Error("a plan for another environment was shut out")
	}
}

func TestACheckShutsOutChangesToItsOwnEnvironmentOnly(t *testing.T) {
	w := newWork(t)
	w.pass(w.PlanSetup(t.Context(), SetupOptions{Name: "checked"}))
	_, err := w.Inspect.Change(t.Context(), "setup", progress.Discard, func(j *job.Job) (*report.Report, error) {
		record, _ := w.Inspect.FindOurs("checked")
		_, err := j.Use(t.Context(), record, "check of checked")
		if err == nil {
			w.pass(w.PlanAdd(t.Context(), AddOptions{PackageOptions: PackageOptions{Env: "work"}, Requirements: []string{"humanize"}}))
			w.expect(w.doctor(), report.Pass)
			w.says([]string{w.fails(report.Busy)(w.add("humanize")).Evidence}, "check of checked")
		}
		return report.New(report.Pass, ""), err
	})
	w.must(err)
	w.pass(w.add("humanize"))
}
