package inspect

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"metalready/app/home"
	"metalready/app/job"
	"metalready/installer/stack"
	"metalready/probes/base/progress"
	"metalready/probes/base/stored"
	"metalready/probes/machine"
	"metalready/probes/model/manifest"
	"metalready/probes/model/report"
	"metalready/probes/workload"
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
		err = errors.Join(err, stored.WriteBytes(info+"METADATA", []byte("Name: "+name+"\nVersion: "+version+"\n")),
			stored.WriteBytes(info+"RECORD", []byte(pkg+".dist-info/RECORD,,\n")))
	}
	if err != nil {
		t.Fatal(err)
	}
	e.Machine = func() machine.Machine { return machine.OfPlatform(machine.IntelLinux) }
	return e, prefix
}

func check(t *testing.T, e *Inspector, prefix string) (*report.Report, error) {
	return e.Do(t.Context(), "check", progress.Discard, func(j *job.Job) (*report.Report, error) {
		checked, err := e.Check(t.Context(), j, home.Target{Path: prefix}, CheckOptions{})
		if err != nil {
			return nil, err
		}
		return checked.Report, nil
	})
}

func rowsOf(result *report.Report) (rows []string) {
	for _, check := range result.Checks {
		rows = append(rows, fmt.Sprintf("%s %s %s: %s", check.Framework, check.ID, check.Status, check.Heading()))
	}
	return rows
}

func TestEveryFrameworkOfAnEnvironmentIsChecked(t *testing.T) {
	e, prefix := someonesEnv(t, "import torch", "tensorflow-2.18.1", "keras-3.16.0", "torch-2.6.0")
	result, err := check(t, e, prefix)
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
	result, err := check(t, e, prefix)
	want := []string{"pytorch resnet50 pass: Train ResNet50 (CPU)", "pytorch numerics pass: Right numbers (CPU)"}
	if err != nil || result.Summary != "PyTorch trains on the CPU, and its numbers are right." || !slices.Equal(rowsOf(result), want) {
		t.Errorf("%s %q %q, %v", result.Verdict, result.Summary, rowsOf(result), err)
	}
}

func TestKerasOnPyTorchInSomeonesEnvironmentIsNoFault(t *testing.T) {
	e, prefix := someonesEnv(t, "import keras\\|import tensorflow", "keras-3.16.0", "torch-2.6.0")
	checked, checkErr := check(t, e, prefix)
	examined, _, doctorErr := e.Diagnose(t.Context(), home.Target{Path: prefix}, DoctorOptions{})
	if err := errors.Join(checkErr, doctorErr); err != nil || checked.Verdict != report.Pass || len(checked.Checks) != 2 || examined.Verdict != report.Pass {
		t.Errorf("%+v\n%+v\n%v", checked, examined, err)
	}
}

func TestKerasIsOfferedWhereItCanUseTheGPUThatTensorFlowCannot(t *testing.T) {
	for _, c := range []struct{ arch, version, faulty, want string }{
		{"arm64", "15.6", "import tensorflow", "tensorflow-cpu keras-pytorch keras-mlx"},
		{"arm64", "13.7", "import tensorflow", "tensorflow-cpu keras-pytorch"},
		{"x86_64", "14.0", "import tensorflow", "tensorflow-radeon-legacy tensorflow-cpu"},
		{"arm64", "15.6", "import torch", ""},
	} {
		e, prefix := someonesEnv(t, c.faulty, "tensorflow-2.18.1", "tensorflow_metal-1.2.0", "torch-2.6.0")
		e.Machine = func() machine.Machine {
			return machine.Machine{OS: machine.MacOS, Arch: c.arch, OSVersion: c.version, GPUs: []machine.GPU{{Vendor: machine.AMD}}}
		}
		result, err := check(t, e, prefix)
		var stacks []string
		for _, action := range result.Next {
			if action.ID == report.ActionSetup {
				stacks = append(stacks, action.Stack)
			}
		}
		if err != nil || result.Verdict != report.Fail || strings.Join(stacks, " ") != c.want {
			t.Errorf("%+v: %s offers %q, %v", c, result.Summary, stacks, err)
		}
	}
}

func TestAFurtherFrameworkCountsWhileItIsInstalled(t *testing.T) {
	for lock, want := range map[string]string{"pytorch.linux-64.json": "TensorFlow GPU,PyTorch CPU,", "tensorflow-cpu.linux-64.json": "TensorFlow GPU,"} {
		sealed := &manifest.Manifest{Framework: "tensorflow", Device: report.GPU, Also: []manifest.Companion{{Framework: "pytorch", Device: report.CPU}}}
		sealed.Lock, _ = stack.LoadLock(lock)
		subjects, err := SubjectsOf(sealed, workload.Subject{})
		var got string
		for _, subject := range subjects {
			got += subject.Framework.Title + " " + subject.Device + ","
		}
		if err != nil || got != want {
			t.Errorf("%s: got %q, %v", lock, got, err)
		}
	}
}
