package engine

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"metalready/probes/model/report"
)

const nobody = 65534

// asUser runs the rest of a test without root's rights. It gives a way to act as root, which
// skips the test where that cannot be had.
func asUser(t *testing.T) (sudo func(func())) {
	if os.Getuid() != 0 {
		return func(func()) { t.Skip("only root can leave files of another user's") }
	}
	become := func(uid int) {
		if err := syscall.Setresuid(uid, uid, 0); err != nil {
			t.Fatal(err)
		}
	}
	become(nobody)
	t.Cleanup(func() { become(0) })
	return func(work func()) {
		become(0)
		work()
		become(nobody)
	}
}

func TestWhatSudoLeftBlocksOnlyWhatTouchesItAndIsNamed(t *testing.T) {
	sudo := asUser(t)
	w := newWork(t)
	t.Cleanup(func() { sudo(func() { _ = os.RemoveAll(w.home) }) })
	sudo(func() {
		w.pip("humanize", "4.9.0")
		w.write(site+"/six/__pycache__/__init__.cpython-312.pyc", "")
	})
	w.pass(w.add("pandas"))
	w.write(site+"/six/__init__.py", "damaged")
	w.pass(w.repair())
	w.do(w.undoLast())
	w.pass(w.repair())
	before := w.snapshot()
	w.says([]string{w.fails(report.NotWritable)(w.uninstall("humanize")).Fix}, "sudo chown -R 65534 "+w.prefix+"`")
	w.isAs(before)
	w.says(w.expect(w.do(w.remove()), report.Warn).Notes, "sudo rm -rf ")
	w.pass(w.setup())
}

func TestARemovalThatFailsIsNotFinishedLater(t *testing.T) {
	asUser(t)
	for _, folder := range []string{"miniforge3/envs", ".metalready/envs"} {
		w := newWork(t)
		w.must(os.Chmod(filepath.Join(w.home, folder), 0o555))
		w.says([]string{w.fails(report.NotWritable)(w.remove()).Fix}, "chmod -R u+rwX "+filepath.Join(w.home, folder)+"`")
		w.must(os.Chmod(filepath.Join(w.home, folder), 0o755))
		if note := w.recover(); note != "" {
			t.Error(note)
		}
		w.expect(w.doctor(), report.Pass)
	}
}

func TestAFolderThatCannotBeReadStaysWholeAndIsNamed(t *testing.T) {
	asUser(t)
	w := newWork(t)
	w.write("private/thesis.ipynb", "cells")
	w.must(os.Chmod(w.prefix+"/private", 0), os.Remove(w.prefix+"/bin/libz"))
	w.pass(w.repair())
	w.deletes("private/ (it cannot be read)")(w.remove())
	w.must(os.Chmod(w.prefix+"/private", 0o700))
	w.holds(map[string]string{"miniforge3/envs/work/private/thesis.ipynb": "cells"})
}

func TestARepairUnderARunningProgramSaysToRestartIt(t *testing.T) {
	w := newWork(t)
	program, err := os.ReadFile("/bin/sleep")
	w.must(err, os.WriteFile(w.prefix+"/bin/sleep", program, 0o755))
	kernel := exec.Command(w.prefix+"/bin/sleep", "60")
	w.must(kernel.Start())
	defer func() { _ = kernel.Process.Kill(); _ = kernel.Wait() }()
	w.pip("six", "")
	w.says(w.pass(w.repair()).Notes, "Restart what is running from it")
}
