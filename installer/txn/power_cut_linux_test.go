package txn

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"metalready/probes/model/manifest"
)

// disk is a file system in an image. A copy of the image is what a power cut would leave.
type disk struct {
	t           *testing.T
	image, root string
}

func newDisk(t *testing.T) disk {
	d := disk{t, filepath.Join(t.TempDir(), "image"), t.TempDir()}
	if output, err := exec.Command("mkfs.ext4", "-q", d.image, "8M").CombinedOutput(); err != nil {
		t.Skipf("cannot make a file system: %v %s", err, output)
	}
	if output, err := d.mount(); err != nil {
		t.Skipf("cannot mount a file system: %v %s", err, output)
	}
	t.Cleanup(func() { d.run("umount", d.root) })
	return d
}

// mount turns off ext4's habit of writing a file out when it is renamed, which no system promises.
func (d disk) mount() ([]byte, error) {
	return exec.Command("mount", "-o", "loop,noauto_da_alloc", d.image, d.root).CombinedOutput()
}

func (d disk) run(program string, args ...string) {
	if output, err := exec.Command(program, args...).CombinedOutput(); err != nil {
		d.t.Fatalf("%s: %v %s", program, err, output)
	}
}

func (d disk) cutPower() {
	d.run("cp", d.image, d.image+".cut")
	d.run("umount", d.root)
	d.run("mv", d.image+".cut", d.image)
	if output, err := d.mount(); err != nil {
		d.t.Fatalf("%v %s", err, output)
	}
}

// install writes as installers do, flushing nothing. Another program then makes the names durable.
func install(t *testing.T, folder string) {
	path := filepath.Join(folder, "lib/module.py")
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte("new"), 0o644)); err != nil {
		t.Fatal(err)
	}
	names, _ := os.Open(filepath.Dir(path))
	if err := errors.Join(names.Sync(), names.Close()); err != nil {
		t.Fatal(err)
	}
}

func installAndCommit(t *testing.T, m Manager, intent Intent, record string) {
	txn, err := m.Begin(intent)
	if err != nil {
		t.Fatal(err)
	}
	if intent.InPlace {
		stage := filepath.Join(txn.Scratch(), "stage")
		install(t, stage)
		write(t, txn.Scratch(), map[string]string{"unpacked/lib/module.py": "new"})
		err = txn.Swap(Patch{From: stage, In: []string{"lib/module.py"}})
	} else {
		install(t, intent.Target)
	}
	m.AfterStep("verify")
	if err := errors.Join(err, txn.Commit(Effects{Write: map[string][]byte{record: []byte("new")}})); err != nil {
		t.Fatal(err)
	}
}

func TestEveryPowerCutLeavesTheOldStateOrTheNew(t *testing.T) {
	for _, inPlace := range []bool{false, true} {
		t.Run(fmt.Sprint("in place: ", inPlace), func(t *testing.T) {
			d := newDisk(t)
			for step, died := 1, true; died; step++ {
				root := filepath.Join(d.root, fmt.Sprint(step))
				old := map[string]string{"env/lib/module.py": "old", "record": "old"}
				write(t, root, old)
				d.run("sync", "--file-system", root)
				journal, intent := filepath.Join(root, "journal"), Intent{Target: filepath.Join(root, "env"), InPlace: inPlace}
				died = dieAt(step, journal, func(m Manager) { installAndCommit(t, m, intent, filepath.Join(root, "record")) })
				d.cutPower()
				note, err := Manager{Journal: journal}.Recover()
				if err != nil || !died && note != "" {
					t.Fatalf("cut after step %d: %s %v", step, note, err)
				}
				got, want := contents(root), old
				if got["record"] == "new" || !died {
					want = map[string]string{"env/lib/module.py": "new", "aside/lib/module.py": "old", "record": "new"}
					delete(got, "aside/"+manifest.PatchFile)
				}
				if diff := cmp.Diff(want, got); diff != "" {
					t.Fatalf("cut after step %d: %s", step, diff)
				}
			}
		})
	}
}
