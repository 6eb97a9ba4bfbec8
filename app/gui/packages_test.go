package gui

import (
	"testing"

	"fyne.io/fyne/v2/test"
	"fyne.io/fyne/v2/widget"

	"metalready/app/state"
	"metalready/probes/base/stored"
	"metalready/probes/model/report"
)

func TestPackagesAreListedSearchedAndChosen(t *testing.T) {
	d := newDriver(t, nil)
	d.show(d.packagesPage("absent", &report.Report{Env: &report.Env{Name: "thesis"}, Packages: []report.Installed{
		{Name: "numpy", Version: "2.0.2", Manager: "pip", Origin: report.Needed, NeededBy: []string{"pandas"}},
		{Name: "pandas", Version: "2.3.0", Manager: "pip", Origin: report.Asked, Request: "pandas<3"},
	}}))
	d.see("pip, needed by pandas")
	var list *widget.List
	for _, object := range d.objects() {
		switch object := object.(type) {
		case *widget.Entry:
			test.Type(object, "PAN")
		case *widget.List:
			list = object
		}
	}
	if d.see("you asked for pandas<3"); list.Length() != 1 {
		t.Fatalf("the search left %d packages", list.Length())
	}
	list.Select(0)
	d.tap("Uninstall")
	d.see(`no Python environment at or named "absent"`)
}

func TestHistoryShowsWhatMoved(t *testing.T) {
	d := newDriver(t, nil)
	record := &state.Record{Header: stored.Current(), Name: "thesis", Path: d.engine.Inspect.UserHome + "/envs/thesis", State: state.State{ID: "a"}}
	record.Note(state.Addition, "Added pandas<3", []report.Move{{Name: "pandas", From: "3.0", To: "2.3"}})
	if err := stored.Write(d.engine.Inspect.State.RecordPath("thesis"), record); err != nil {
		t.Fatal(err)
	}
	d.showHistory("thesis")
	d.see("Move: pandas from 3.0 to 2.3")
}
