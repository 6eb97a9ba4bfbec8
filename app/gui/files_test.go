package gui

import (
	"context"
	"errors"
	"path/filepath"
	"testing"

	"metalready/app/bundle"
	"metalready/probes/base/child"
	"metalready/probes/base/system"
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
