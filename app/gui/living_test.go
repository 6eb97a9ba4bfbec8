package gui

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/storage"
	"fyne.io/fyne/v2/test"
	"fyne.io/fyne/v2/widget"

	"metalready/app/engine"
	"metalready/probes/base/stored"
	"metalready/probes/base/system"
)

func (d *driver) drop(path string) { d.dropped(fyne.Position{}, []fyne.URI{storage.NewFileURI(path)}) }

// fill types into the first field of the page.
func (d *driver) fill(text string) *field {
	d.t.Helper()
	for _, object := range d.objects() {
		if entry, ok := object.(*field); ok {
			test.Type(entry, text)
			return entry
		}
	}
	d.t.Fatalf("no field in:\n%s", d.text())
	return nil
}

// With the real Miniforge and MLX, which installs in seconds.
func TestLivingWithAnEnvironment(t *testing.T) {
	if _, err := exec.LookPath("micromamba"); err != nil || testing.Short() || system.Host() != system.Linux {
		t.Skip("it installs, which needs Linux and micromamba")
	}
	d := newDriver(t, nil)
	if bundle := os.Getenv("SSL_CERT_FILE"); bundle != "" { // mamba does not read that variable
		t.Setenv("MAMBA_SSL_VERIFY", bundle)
		t.Setenv("CONDA_SSL_VERIFY", bundle)
	}
	t.Setenv("CONDA_EXE", "")
	d.noCheck = true
	folder := filepath.Join(d.engine.Inspect.UserHome, "paper")
	script := "import mlx.core as mx\nprint('sum', mx.grad(lambda x: (x @ x).sum())(mx.ones((8, 8))).sum().item())\n"
	for name, content := range map[string]string{"requirements.txt": "mlx\n", "train.py": script} {
		if err := stored.WriteBytes(filepath.Join(folder, name), []byte(content)); err != nil {
			t.Fatal(err)
		}
	}
	step := func(name string, do func()) {
		t.Log(name)
		do()
		d.key(fyne.KeyEscape)
		d.showHome()
	}
	d.start()

	step("a project, from the drop to a finished run", func() {
		d.drop(folder)
		d.tap("Install") // Miniforge, which has to be there to plan the rest
		d.see("Read")
		d.tap("Install")
		d.tap("Done")
		d.drop(folder + "/train.py")
		d.tap("Run It…")
		d.tap("Run")
		d.see("on the CPU.")
		d.tap("Back")
		d.tap("Open")
		d.see("sum ")
	})
	step("add, remove and Undo", func() {
		d.tap("Packages")
		d.tap("Add…")
		d.fill("").TypedKey(&fyne.KeyEvent{Name: fyne.KeyEscape})
		d.tap("Add…")
		d.fill("tomli-w")
		d.tap("Continue")
		d.tap("Add") // on the same sheet, and the page then follows by itself
		d.see("you asked for tomli-w")
		d.fill("tomli")
		for _, object := range d.objects() {
			if list, ok := object.(*widget.List); ok && list != d.sidebar.list {
				list.Select(0)
			}
		}
		d.tap("Remove")
		d.tap("Remove")
		d.see("Removing packages finished")
		d.tap("History")
		d.tap("Undo Last Change…")
		d.tap("Undo")
		d.tap("Done")
		d.tap("Packages")
		d.see("you asked for tomli-w")
	})
	step("an error, from the paste to its cure", func() {
		d.showExplain()
		d.app.Clipboard().SetContent("ModuleNotFoundError: No module named 'toolz'")
		d.tap("Paste")
		d.pick("paper")
		d.tap("Add toolz")
		d.tap("Add")
		d.tap("Done")
		d.see("you asked for toolz")
	})
	step("damage is noticed on return, and repaired", func() {
		gone, _ := filepath.Glob(d.shelf.chosen + "/lib/python3.*/site-packages/toolz/itertoolz.py")
		if len(gone) == 0 || os.Remove(gone[0]) != nil {
			t.Fatal("toolz is not there")
		}
		d.cameBack()
		d.see("Broken")
		d.key(fyne.KeyReturn)
		d.tap("Repair")
		d.tap("Done")
		if _, err := os.Stat(gone[0]); err != nil {
			t.Error(err)
		}
	})
	step("an export and a pack ask before they replace", func() {
		out := t.TempDir()
		for file, options := range map[string]engine.ExportOptions{"environment.yml": {Out: out}, "a.metalpack": {Pack: out + "/a.metalpack"}} {
			options.Env = d.shelf.chosen
			if err := stored.WriteBytes(filepath.Join(out, file), []byte("mine")); err != nil {
				t.Fatal(err)
			}
			for _, answer := range []string{"Cancel", "Replace"} {
				d.exportTo(options)
				d.see("already has " + file)
				if now, _ := os.ReadFile(filepath.Join(out, file)); string(now) != "mine" {
					t.Fatalf("%s was replaced unasked", file)
				}
				d.tap(answer)
			}
			d.see("Done\n")
			d.tap("Done")
			d.see("you asked for toolz")
		}
	})
	step("a bundle", func() {
		d.tap("Export Bundle…")
		d.see("## MetalReady")
	})
}
