package gui

import (
	"path/filepath"
	"strings"
	"testing"

	"metalready/probes/base/stored"
	"metalready/probes/model/report"
)

func TestWhatIsDroppedIsWorkedOut(t *testing.T) {
	d := newDriver(t, nil)
	chosen := &report.Env{Name: "thesis", Managed: true}
	for _, c := range [][3]string{
		{"a.txt", "torch==2.1.0+cu118\nnumpy\n# a comment\n", "Build Add"},
		{"a.txt", "Traceback (most recent call last):\n  File \"a.py\", line 1\nImportError\n", "Explain"},
		{"a.txt", "torch\nnumpy\nERROR: No matching distribution found for torch==9\n", "Build Add Explain"},
		{"a.txt", "", "Explain"},
		{"environment.yml", "dependencies: []", "Build"},
		{"a.py", "print(1)", "Run Build"},
		{"a.ipynb", `{"cells": [{"outputs": [{"ename": "KeyError"}]}]}`, "Run Build Explain"},
		{"venv/pyvenv.cfg", "", "Look"},
		{"paper/train.py", "", "Build"},
		{"paper/.venv/pyvenv.cfg", "", "Build Look"},
	} {
		folder := t.TempDir()
		if err := stored.WriteBytes(filepath.Join(folder, c[0]), []byte(c[1])); err != nil {
			t.Fatal(err)
		}
		var verbs []string
		dropped := drop{ui: d.ui, chosen: chosen, paths: []string{filepath.Join(folder, strings.Split(c[0], "/")[0])}}
		for _, use := range dropped.uses(t.Context()) {
			verbs = append(verbs, strings.Fields(use.label)[0])
		}
		if got := strings.Join(verbs, " "); got != c[2] {
			t.Errorf("%q: got %s", c, got)
		}
	}
}

func TestLongLogLinesWrapAndAreCopiedWhole(t *testing.T) {
	d := newDriver(t, nil)
	view, line := newLogView(d.ui), strings.Repeat("é123456789", 40)+"the end"
	d.show(page{body: view.content})
	view.append("short", line)
	if view.copyShown(); len(view.rows) < 4 || d.app.Clipboard().Content() != "short\n"+line+"\n" {
		t.Errorf("%d rows gave %q", len(view.rows), d.app.Clipboard().Content())
	}
	var shown string
	for row := range view.rows {
		shown += view.text(row)
	}
	if shown != "short"+line {
		t.Errorf("the rows show %q", shown)
	}
}
