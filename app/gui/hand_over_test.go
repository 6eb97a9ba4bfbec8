package gui

import (
	"os"
	"testing"

	"metalready/assets"
	"metalready/probes/machine"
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
	for _, other := range []string{folder + "/package.json", folder} {
		if _, is := asHandOver(t.Context(), other); is {
			t.Fatalf("%s was taken", other)
		}
	}
	d.drop(folder + "/theirs.json")
	d.see("can have the very files")
	d.drop(folder + "/cut.metalpack")
	d.see("cut.metalpack cannot be used")
}
