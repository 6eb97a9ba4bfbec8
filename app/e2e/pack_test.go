//go:build long

package e2e

import (
	"os"
	"testing"

	"metalready/installer/miniforge"
	"metalready/installer/tree"
	"metalready/probes/base/child"
	"metalready/probes/machine"
)

func TestAPackInstallsIntoAnEmptyHomeWithNoNetwork(t *testing.T) {
	i, student := sharedSetup(t), newUser(t).offline().with("PATH="+child.SystemPath)
	release, err := miniforge.LoadRelease()
	must(t, err)
	t.Cleanup(func() { // with micromamba in the shared store, no neighbour would use the official installer
		_ = os.Remove(i.home + "/.metalready/store/" + release.Micromamba[machine.IntelLinux].SHA256)
		_ = tree.Remove(student.home)
	})
	pack := student.home + "/course.metalpack"
	i.run(t, 0, "export", "--env", i.prefix, "--pack", pack)

	setup := student.run(t, 0, "setup", "--pack", pack, "--yes", "--no-check")
	copied := student.installed(setup, "3.12")
	if setup.Plan.DownloadBytes != 0 || len(setup.Plan.Packages) != len(i.setup.Plan.Packages) {
		t.Errorf("got %+v", setup.Plan)
	}
	must(t, os.Remove(pack), os.RemoveAll(copied.site+"/numpy"))
	student.run(t, 0, "repair", "--yes", "--no-check")
	if got := student.exec(t, copied.python, "-c", "import tensorflow as tf; print(int(tf.reduce_sum(tf.range(5))))"); got != "10" {
		t.Errorf("got %q", got)
	}
}
