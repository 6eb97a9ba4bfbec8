package gui

import (
	"context"
	"os"
	"testing"

	"metalready/app/engine"
	"metalready/assets"
	"metalready/probes/machine"
	"metalready/probes/model/report"
)

func TestADroppedLockOrPackIsSetUp(t *testing.T) {
	d, folder := newDriver(t, nil), t.TempDir()
	d.engine.Inspect.Machine = func() machine.Machine { return machine.OfPlatform(machine.IntelLinux) }
	lock, _ := assets.Files.ReadFile("locks/mlx.linux-64.json")
	for name, content := range map[string]string{"theirs.json": string(lock), "cut.metalpack": "", "package.json": `{"format": 1}`} {
		if err := os.WriteFile(folder+"/"+name, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if d.droppedHandOver(folder+"/package.json") || d.droppedHandOver(folder) || !d.droppedHandOver(folder+"/theirs.json") {
		t.Fatal("the wrong files were taken")
	}
	d.see("can have the very files")
	d.droppedHandOver(folder + "/cut.metalpack")
	d.see("cut.metalpack cannot be used")
}

// packer says what it was asked for.
type packer struct{ scripted }

func (packer) Export(_ context.Context, options engine.ExportOptions) (*report.Report, error) {
	if !options.Replace {
		return nil, os.ErrExist
	}
	return report.New(report.Pass, "Packed "+options.Env+"."), nil
}

func TestAPackAsksBeforeItReplaces(t *testing.T) {
	d := newDriver(t, packer{})
	d.exportPackTo("thesis", t.TempDir(), "")
	d.tap("Replace")
	d.see("Packed thesis.")
}
