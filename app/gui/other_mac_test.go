package gui

import (
	"os"
	"path/filepath"
	"testing"

	"metalready/assets"
	"metalready/probes/sharedtest"
)

func TestAnotherMacGetsItsOwnPlansAndAnswers(t *testing.T) {
	recording := sharedtest.Path(t, "recordings", "m4-mini")
	d := newDriver(t, nil)
	d.showOtherMac(recording)
	d.see("Apple M4")
	survey, _ := d.engine.Inspect.Survey(recording)
	d.pick(survey.Stacks[0].Title)
	d.see("tensorflow-metal 1.2.0")
	if d.page.primary != nil {
		t.Error("another Mac's plan can be installed")
	}

	d.tap("Back")
	d.see("The other Mac")
	d.tap("Explain an Error")
	d.app.Clipboard().SetContent("RuntimeError: This version of jaxlib was built using AVX instructions")
	d.tap("Paste")
	d.see("an Intel Python on Apple silicon\n")

	lock, _ := assets.Files.ReadFile("locks/tensorflow-metal.osx-arm64.json")
	path := filepath.Join(t.TempDir(), "theirs.json")
	if err := os.WriteFile(path, lock, 0o644); err != nil {
		t.Fatal(err)
	}
	otherMac{d.ui, recording}.planPath(path)
	d.see("can have the very files")

	env := filepath.Join(t.TempDir(), "env")
	if err := os.MkdirAll(filepath.Join(env, "conda-meta"), 0o755); err != nil {
		t.Fatal(err)
	}
	otherMac{d.ui, recording}.diagnoseFolder(env)
	d.see("Python is gone")
	otherMac{d.ui, t.TempDir()}.diagnoseFolder(env)
	d.see("The recording cannot be read")
}
