package engine

import (
	"strings"
	"testing"

	"metalready/installer/resolve"
	"metalready/probes/model/report"
	"metalready/probes/model/spec"
	"metalready/probes/pyenv"
)

func TestUpgradeNamesTheUsersOwnPin(t *testing.T) {
	w := newWork(t)
	w.pass(w.add("pandas<3", "humanize>=4"))
	for _, names := range [][]string{nil, {"pandas"}} {
		w.says(w.pass(w.upgrade(names...)).Notes, "pandas goes no further than your own request for pandas<3 allows. To lift it, add the package again with no version")
	}
	if notes := w.pass(w.upgrade("humanize")).Notes; len(notes) > 0 {
		t.Errorf("a floor holds nothing: %q", notes)
	}
	w.pass(w.add("pandas"))
	if notes := w.pass(w.upgrade("pandas")).Notes; len(notes) > 0 {
		t.Errorf("the pin was lifted: %q", notes)
	}
	w.has("dateutil 2.9 needed", "humanize 4.9.0 asked", "pandas 3.0.0 asked")
}

func TestAPackageIsHeldByTheUsersPinOfAnother(t *testing.T) {
	pin := spec.Request{Manager: pyenv.Pip, Name: "requests", Line: "requests==2.28.0"}
	goal := Goal{Name: "work", Edit: &Edit{Input: resolve.Input{Spec: spec.Spec{Asked: []spec.Request{pin}}}}}
	heldBack := []report.Finding{
		{Title: "urllib3 is 1.26.20, not the newest, 2.8.1", Evidence: "requests 2.28.0 needs urllib3<1.27; you asked for requests==2.28.0"},
		{Title: "zarr is 2.0, not the newest, 3.0", Evidence: "zarr 3.0 needs numpy>=2.1", Fix: "as it was"},
	}
	got := goal.blameOwnPins(heldBack)
	if !strings.Contains(got[0].Fix, "your own request for requests==2.28.0") || !strings.Contains(got[0].Fix, "upgrade --env work requests urllib3`") || got[1].Fix != "as it was" {
		t.Errorf("%+v", got)
	}
	goal.Edit.Spec.Project = &spec.Project{Asked: []string{pin.Line}}
	if fix := goal.blameOwnPins(heldBack)[0].Fix; !strings.Contains(fix, "change that line of the project") {
		t.Error(fix)
	}
}

func TestOnlyACeilingHoldsAPackage(t *testing.T) {
	for manager, lines := range map[string]map[string]bool{
		pyenv.Pip:   {"a": false, "a>=1,!=2": false, "a; python_version<'4'": false, "a[b]==1": true, "a~=1.2": true, "a>1,<2": true},
		pyenv.Conda: {"a": false, "a >=1": false, "a=1": true, "a 1.2.*": true, "a <2": true},
	} {
		for line, want := range lines {
			if hasCeiling(spec.Request{Manager: manager, Name: "a", Line: line}) != want {
				t.Errorf("%s's %q: want %v", manager, line, want)
			}
		}
	}
}
