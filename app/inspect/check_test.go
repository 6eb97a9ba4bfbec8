package inspect

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"metalready/probes/base/progress"
	"metalready/probes/base/stored"
	"metalready/probes/machine"
	"metalready/probes/model/report"
)

// scriptedPython reports healthy work, except for a framework whose backend.py has the text in %q.
const scriptedPython = `#!/bin/sh
exec >>"$4"
error=0; grep -q %q backend.py && error=0.5
echo '{"event":"imported"}'
echo '{"event":"device","device":"'$6'"}'
for loss in 5 1 0.1 0.1; do echo '{"event":"step","steps":4,"images":64,"seconds":1,"loss":'$loss'}'; done
echo '{"event":"weights","changed":true}'
for name in dense-relu matmul convolution batch-norm softmax-loss adam lstm sort random; do
	[ $name = matmul ] && off=$error || off=0
	echo '{"event":"measure","operation":"'$name'","tolerance":0.01,"error":'$off'}'
done
echo '{"event":"done"}'
`

// someonesEnv makes an environment with packages, given as NAME-VERSION.
func someonesEnv(t *testing.T, faulty string, packages ...string) (*Inspector, string) {
	t.Helper()
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("METALREADY_HOME", "")
	prefix := filepath.Join(home, "theirs")
	e, err := New()
	err = errors.Join(err, stored.WriteBytes(prefix+"/pyvenv.cfg", []byte("version = 3.12.0\n")),
		stored.WriteBytes(prefix+"/bin/python", fmt.Appendf(nil, scriptedPython, faulty)), os.Chmod(prefix+"/bin/python", 0o755))
	for _, pkg := range packages {
		name, version, _ := strings.Cut(pkg, "-")
		info := prefix + "/lib/python3.12/site-packages/" + pkg + ".dist-info/"
		err = errors.Join(err, stored.WriteBytes(info+"METADATA", []byte("Name: "+name+"\nVersion: "+version+"\n")), stored.WriteBytes(info+"RECORD", nil))
	}
	if err != nil {
		t.Fatal(err)
	}
	e.Machine = func() machine.Machine { return machine.OfPlatform(machine.IntelLinux) }
	return e, prefix
}

func rowsOf(result *report.Report) (rows []string) {
	for _, check := range result.Checks {
		rows = append(rows, fmt.Sprintf("%s %s %s: %s", check.Framework, check.ID, check.Status, check.Heading()))
	}
	return rows
}

func TestEveryFrameworkOfAnEnvironmentIsChecked(t *testing.T) {
	e, prefix := someonesEnv(t, "import torch", "tensorflow-2.18.1", "keras-3.16.0", "torch-2.6.0")
	result, err := e.Check(t.Context(), CheckOptions{Env: prefix}, progress.Discard)
	want := []string{
		"tensorflow resnet50 pass: TensorFlow: Train ResNet50 (CPU)", "tensorflow numerics pass: TensorFlow: Right numbers (CPU)",
		"pytorch resnet50 pass: PyTorch: Train ResNet50 (CPU)", "pytorch numerics fail: PyTorch: Right numbers (CPU)",
	}
	const summary = "PyTorch: Matrix multiplication gives wrong numbers on the CPU. " +
		"TensorFlow trains on the CPU, and its numbers are right. PyTorch failed its check on the CPU."
	if err != nil || result.Verdict != report.Fail || result.Summary != summary || !slices.Equal(rowsOf(result), want) {
		t.Errorf("%s %q %q, %v", result.Verdict, result.Summary, rowsOf(result), err)
	}
}

func TestALoneFrameworkIsNotNamedInEachRow(t *testing.T) {
	e, prefix := someonesEnv(t, "no fault", "torch-2.6.0")
	result, err := e.Check(t.Context(), CheckOptions{Env: prefix}, progress.Discard)
	want := []string{"pytorch resnet50 pass: Train ResNet50 (CPU)", "pytorch numerics pass: Right numbers (CPU)"}
	if err != nil || result.Summary != "PyTorch trains on the CPU, and its numbers are right." || !slices.Equal(rowsOf(result), want) {
		t.Errorf("%s %q %q, %v", result.Verdict, result.Summary, rowsOf(result), err)
	}
}
