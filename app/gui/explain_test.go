package gui

import (
	"os"
	"path/filepath"
	"testing"
)

func TestPickingAnEnvironmentSettlesAnErrorAndGivesItsCure(t *testing.T) {
	d := newDriver(t, nil)
	prefix := filepath.Join(d.engine.Inspect.UserHome, ".conda", "envs", "theirs")
	for _, folder := range []string{"conda-meta", "lib/python3.12/site-packages"} {
		if err := os.MkdirAll(filepath.Join(prefix, folder), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.WriteFile(filepath.Join(prefix, "conda-meta", "history"), nil, 0o644); err != nil {
		t.Fatal(err)
	}
	d.showExplain()
	d.app.Clipboard().SetContent("  File \"train.py\", line 4\nModuleNotFoundError: No module named 'torch'")
	d.tap("Paste")
	d.see("does not have torch (likely, but not certain)")
	d.see("train.py, line 4")
	d.pick("theirs")
	d.see("torch is not installed\nThe program")
	d.tap("Copy")
	if got := d.app.Clipboard().Content(); got != prefix+"/bin/python -m pip install torch" {
		t.Error(got)
	}

	d.showExplain()
	d.app.Clipboard().SetContent("  File \"" + prefix + "/lib/python3.12/site-packages/timm/x.py\", line 4\nModuleNotFoundError: No module named 'torch'")
	d.tap("Paste")
	d.see("torch is not installed\nThe program")
	d.see("theirs") // the picker shows what the paths gave
}

func TestThePackageIndexIsAskedOnlyByItsButton(t *testing.T) {
	d := newDriver(t, nil)
	d.showExplain()
	d.app.Clipboard().SetContent("ERROR: No matching distribution found for birdnoise")
	d.tap("Paste")
	d.see("It is asked about birdnoise")
	d.tap("Ask the Index")
	d.see("Your package index was not asked, since its address comes from pip")
}
