package gui

import (
	"context"
	"errors"
	"path/filepath"
	"testing"

	"metalready/app/bundle"
	"metalready/app/engine"
	"metalready/probes/base/child"
	"metalready/probes/base/system"
	"metalready/probes/model/report"
)

func TestAMacSavesThroughItsOwnPanel(t *testing.T) {
	d := newDriver(t, nil)
	d.engine.Inspect.System = system.Mac
	path := filepath.Join(t.TempDir(), "help me.zip")
	d.output = func(context.Context, child.Command) ([]byte, error) { return []byte(path + "\n"), nil }
	d.showBundle("", nil, d.showHome)
	d.tap("Save Bundle…")
	d.see("Saved.")
	if !bundle.IsBundle(path) {
		t.Error("no bundle was saved there")
	}
}

func TestFynesDialogServesWhereThePanelFails(t *testing.T) {
	d := newDriver(t, nil)
	d.engine.Inspect.System = system.Mac
	d.output = func(context.Context, child.Command) ([]byte, error) { return nil, errors.New("no osascript") }
	d.showExplain()
	d.tap("Choose File…")
	d.see("Open File")
}

// secondExport finds an earlier export in its folder.
type secondExport struct {
	scripted
	replaced bool
}

func (s *secondExport) Export(_ context.Context, options engine.ExportOptions) (*report.Report, error) {
	if s.replaced = options.Replace; !s.replaced {
		return nil, &engine.WouldReplaceError{Paths: []string{options.Out + "/environment.yml"}}
	}
	return report.New(report.Pass, "Exported thesis."), nil
}

func TestASecondExportAsksBeforeItReplaces(t *testing.T) {
	var export secondExport
	d := newDriver(t, &export)
	d.showExplain()
	for _, answer := range []string{"Cancel", "Replace"} {
		d.exportTo(engine.ExportOptions{Out: "/thesis"})
		d.see("already has environment.yml")
		if export.replaced {
			t.Fatal("it replaced the file unasked")
		}
		d.tap(answer)
	}
	d.see("Exported thesis.")
}
