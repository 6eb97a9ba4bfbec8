//go:build long

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const throughKernel = `
from jupyter_client.manager import run_kernel
with run_kernel(kernel_name="metalready-tensorflow-cpu") as client:
    client.execute_interactive("import shutil, tensorflow as tf; print(int(tf.reduce_sum(tf.range(5))), shutil.which('pip'))", timeout=300)
`

func TestTensorFlowRunsThroughTheKernelThatRepairRestores(t *testing.T) {
	i := sharedSetup(t)
	must(t, os.RemoveAll(one(t, i.home+"/.local/share/jupyter/kernels/*")))
	if result := i.run(t, 0, "repair", "--yes", "--no-check"); result.Before[0].ID != "wrong-kernel" {
		t.Errorf("got %+v", result.Before)
	}
	if out := i.exec(t, i.python, "-c", throughKernel); out != "10 "+i.prefix+"/bin/pip" {
		t.Errorf("got %q", out)
	}
}

func TestOpenTerminalAndEditor(t *testing.T) {
	i := sharedSetup(t)
	self, _ := os.Executable()
	shell := i.with(asProgram+"=1", "SHELL=/bin/bash").command("setsid", "--wait", self, "open", "terminal")
	shell.Stdin = strings.NewReader("command -v python\n")
	if out, err := shell.Output(); err != nil || strings.TrimSpace(string(out)) != i.python {
		t.Errorf("got %q, %v", out, err)
	}
	i.write(t, "bin/code", "#!/bin/sh\ncat \"$1\" > \"$HOME/opened\"\n")
	must(t, os.Chmod(i.home+"/bin/code", 0o755))
	i.run(t, 0, "open", "vscode")
	if opened, _ := os.ReadFile(i.home + "/opened"); !strings.Contains(string(opened), i.python) {
		t.Errorf("the editor got %s", opened)
	}
	if plan := i.run(t, 0, "open", "jupyter", "--dry-run").Plan; !strings.Contains(plan.Steps[1], "jupyterlab 4.") {
		t.Errorf("got %+v", plan)
	}
}

func TestPlainCondaRecreatesAnExportSlowly(t *testing.T) {
	skipUnlessSlow(t)
	i := sharedSetup(t)
	i.run(t, 0, "export", "--out", "plain")
	copied := i.home + "/recreated"
	defer os.RemoveAll(copied)
	i.with("PIP_NO_COMPILE=0", "PIP_NO_CACHE_DIR=1").exec(t, i.home+"/miniforge3/bin/conda", "env", "create", "--quiet", "--prefix", copied, "--file", "plain/environment.yml")
	freeze := func(python string) string { return i.exec(t, python, "-m", "pip", "list", "--format=freeze") }
	if got, want := freeze(copied+"/bin/python"), freeze(i.python); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestRemoveListsFirstAndSparesOthers(t *testing.T) {
	u := sharedSetup(t).neighbour(t)
	prefix := u.run(t, 0, "setup", "--yes", "--no-check").Env.Path
	theirs := filepath.Dir(prefix) + "/theirs"
	u.write(t, prefix+"/thesis.ipynb", "mine")
	u.write(t, theirs+"/conda-meta/history", "")
	must(t, os.Symlink(theirs, prefix+"/link"))
	u.run(t, 3, "remove", "--yes", "--env", theirs)

	warnings := strings.Join(u.run(t, 0, "remove", "--all", "--dry-run").Plan.Warnings, "\n")
	if !strings.Contains(warnings, "thesis.ipynb") || !strings.Contains(warnings, "miniforge3 stays") || !exists(prefix) {
		t.Errorf("got %s", warnings)
	}
	u.run(t, 0, "remove", "--yes", "tensorflow-cpu")
	if listed, _ := os.ReadFile(u.home + "/.conda/environments.txt"); exists(prefix) || !exists(theirs+"/conda-meta/history") || strings.Contains(string(listed), prefix) {
		t.Error("the wrong things were removed")
	}
	must(t, os.RemoveAll(theirs))
	if plan := u.run(t, 0, "remove", "--all", "--yes").Plan; plan.Warnings != nil || exists(u.home+"/miniforge3") || exists(u.home+"/.metalready/store") {
		t.Errorf("got %+v", plan)
	}
}
