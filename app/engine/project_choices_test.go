package engine

import (
	"archive/zip"
	"context"
	"os"
	"testing"
	"testing/fstest"
	"time"

	"metalready/installer/stack"
	"metalready/probes/base/plainfile"
	"metalready/probes/model/report"
)

func (w *world) syncWith(choices ProjectChoices) (*Change, error) {
	return w.PlanSync(w.t.Context(), SyncOptions{ProjectChoices: choices})
}

func TestAProjectKeepsItsDateUntilTheUserGivesAnother(t *testing.T) {
	w := newCourse(t, "tensorflow\npandas\n")
	then := time.Date(2025, time.June, 1, 12, 0, 0, 0, time.UTC)
	w.must(os.Chtimes(w.home+"/My Course/train.py", then, then), os.Chtimes(w.home+"/My Course/requirements.txt", then, then))
	w.pass(w.bring())
	w.must(writeAll(w.home, map[string]string{"My Course/requirements.txt": "tensorflow\npandas\nhumanize\n"}))
	w.pass(w.sync())
	if asOf := w.stateOf("My-Course").Spec.Project.AsOf; asOf.Date != "2025-06-01" {
		t.Errorf("a sync left %+v", asOf)
	}
	w.pass(w.syncWith(ProjectChoices{AsOf: "2026-01-01"}))
	w.says([]string{w.do(w.sync()).Summary}, "already as its project asks")
	if asOf := w.stateOf("My-Course").Spec.Project.AsOf; asOf.Date != "2026-01-01" {
		t.Errorf("the user's date became %+v", asOf)
	}
	for _, bad := range []ProjectChoices{{AsOf: "last year"}, {AsOf: "2999-01-01"}, {Python: "2.7"}} {
		w.fails(report.WrongUsage)(w.syncWith(bad))
	}
}

func TestACollectionAsksWhichPart(t *testing.T) {
	w := newCourse(t, "")
	for _, part := range []string{"a", "b", "c", "d", "e", "f"} {
		w.must(writeAll(w.home+"/all/"+part, map[string]string{"requirements.txt": "tensorflow\nhumanize", "main.py": ""}))
	}
	choose := func(part string) (*Change, error) {
		return w.PlanProject(t.Context(), ProjectOptions{Paths: []string{w.home + "/all"}, ProjectChoices: ProjectChoices{Part: part}})
	}
	if parts := w.expect(w.do(choose("")), report.Fail, report.ProjectHasParts).Parts; len(parts) != 6 {
		t.Errorf("it lists %v", parts)
	}
	w.fails(report.WrongUsage)(choose("../My Course"))
	w.pass(choose("c"))
	w.says([]string{w.do(w.sync()).Summary}, "all-c is already as its project asks")
}

func TestAddMovesTheFrameworkAndASyncLeavesItThere(t *testing.T) {
	w := newCourse(t, "tensorflow==2.18.1\n")
	w.pass(w.bring())
	checked := false
	w.check = func(context.Context) error {
		checked = true
		return nil
	}
	w.pass(w.add("tensorflow==2.19.0", "humanize"))
	if !checked {
		t.Error("the move was not checked")
	}
	w.says([]string{w.do(w.sync()).Summary}, "already as its project asks")
	w.asked("humanize 4.9.0", "pandas 3.0.0")
	if version := w.stateOf("My-Course").Lock.Version("tensorflow"); version != "2.19.0" {
		t.Errorf("it has %s", version)
	}
	w.says([]string{w.fails(report.NoWheelForPython)(w.add("tensorflow==2.17.9")).Fix}, "add tensorflow==2.18.1")
	w.pass(w.undoLast())
	if version := w.stateOf("My-Course").Lock.Version("tensorflow"); version != "2.18.1" {
		t.Errorf("Undo left %s", version)
	}
}

func TestAZipIsUnpackedOnlyOnceTheUserAgrees(t *testing.T) {
	w := newCourse(t, "")
	file, err := os.Create(w.home + "/download.zip")
	w.must(err)
	archive := zip.NewWriter(file)
	w.must(archive.AddFS(fstest.MapFS{"paper/requirements.txt": {Data: []byte("tensorflow")}}), archive.Close(), file.Close())
	options := ProjectOptions{Paths: []string{file.Name()}, ProjectChoices: ProjectChoices{Into: w.home + "/code"}}
	options.DryRun = true
	dry, err := w.PlanProject(t.Context(), options)
	w.must(err)
	options.DryRun = false
	first, err := w.PlanProject(t.Context(), options)
	if w.must(err); len(dry.Report.Plan.Requirements) != 1 || !first.Ask || plainfile.Present(w.home+"/code") {
		t.Fatalf("got %+v, then %+v", dry.Report.Plan, first.Report.Plan)
	}
	w.pass(first, nil)
	if folder := w.pass(first.Then(t.Context())).Plan.Project.Folder; folder != w.home+"/code/paper" {
		t.Errorf("it is in %s", folder)
	}
	w.fails(report.WrongUsage)(w.PlanProject(t.Context(), options))
}

func TestTheFrameworkMovesWithoutAProjectToo(t *testing.T) {
	w := newWorld(t)
	w.pass(w.setup())
	w.pass(w.add("pandas<3"))
	var err error
	w.Inspect.Stacks, err = stack.Load()
	w.must(err)
	w.pass(w.add("tensorflow==2.19.0"))
	w.asked("pandas 2.3.0")
	state := w.stateOf("work")
	if limit, _ := state.Spec.Limit("tensorflow"); limit.Specifier != "==2.19.0" || state.Spec.Project != nil {
		t.Errorf("got %+v", state.Spec)
	}
}
