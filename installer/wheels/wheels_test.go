package wheels

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"metalready/probes/base/child"
	"metalready/probes/base/stored"
	"metalready/probes/base/system"
	"metalready/probes/model/report"
	"metalready/probes/model/spec"
	"metalready/probes/pyenv"
	"metalready/probes/sharedtest"
)

func TestTheWheelMostSpecificToTheMachineWins(t *testing.T) {
	wheels := []string{"x-1-py3-none-any.whl", "x-1-cp312-cp312-macosx_11_0_arm64.whl", "x-1-cp312-cp312-macosx_11_0_universal2.whl", "x-1-cp38-abi3-macosx_11_0_arm64.whl"}
	if got := slices.MaxFunc(wheels, compareWheels); got != wheels[1] {
		t.Error(got)
	}
}

func TestAStubSaysWhatItsPackageNeeds(t *testing.T) {
	want := pyenv.Package{Name: "a-b", Version: "1.0+cpu", Manager: pyenv.Pip, Requires: []string{"c>=1", `d; extra == "http"`}}
	path, err := Stub(t.TempDir(), want)
	got, readErr := Metadata(path)
	if diff := cmp.Diff(want, got); diff != "" || errors.Join(err, readErr) != nil || filepath.Base(path) != "a_b-1.0+cpu-py3-none-any.whl" {
		t.Error(path, err, readErr, diff)
	}
}

func TestASourceIsReadWithoutBeingRun(t *testing.T) {
	for _, c := range []struct {
		files map[string]string
		want  Source
	}{
		{map[string]string{"PKG-INFO": "Name: x\nRequires-Dist: six\n", "setup.py": "ext_modules = []", "tests/a.c": ""}, Source{Requires: []string{"six"}}},
		{map[string]string{"setup.py": "ext_modules=[x]", "src/a.c": ""}, Source{Compiled: true}},
		{map[string]string{"setup.py": "ext_modules=[CUDAExtension()] if cuda.is_available() else []", "a.cu": "", "a.cpp": ""}, Source{}},
		{map[string]string{"setup.py": "ext_modules=[CUDAExtension() if WITH_CUDA else CppExtension()]", "a.cu": ""}, Source{Compiled: true}},
		{map[string]string{"setup.py": "ext_modules=[CUDAExtension()]", "a.cu": ""}, Source{Compiled: true, BeyondC: true}},
		{map[string]string{"pyproject.toml": "maturin", "src/lib.rs": ""}, Source{Compiled: true, BeyondC: true}},
		{map[string]string{"setup.py": "", "x/template.c": ""}, Source{}},
		{
			map[string]string{"PKG-INFO": "Name: x\n", "x.egg-info/requires.txt": "six\n\n[:os_name == 'nt']\nwin\n[test:os_name != 'nt']\npytest\n"},
			Source{Requires: []string{"six", "win ; (os_name == 'nt')", `pytest ; (os_name != 'nt') and extra == "test"`}},
		},
	} {
		path := filepath.Join(t.TempDir(), "x-1.tar.gz")
		if err := os.WriteFile(path, sharedtest.SourceArchive("x-1", c.files), 0o644); err != nil {
			t.Fatal(err)
		}
		if got, err := ReadSource(path); !cmp.Equal(got, c.want) || err != nil {
			t.Errorf("%v gave %+v, %v", c.files, got, err)
		}
	}
}

func TestAMacWithoutDeveloperToolsNeverMeetsTheirStubs(t *testing.T) {
	absent := func(context.Context, child.Command) ([]byte, error) { return nil, errors.New("status 2") }
	tools := t.TempDir()
	selected := func(context.Context, child.Command) ([]byte, error) { return []byte(tools + "\n"), nil }
	if HasCompiler(t.Context(), system.Mac, selected) {
		t.Error("an emptied folder passes for the tools")
	}
	if err := stored.WriteBytes(tools+"/usr/bin/clang", nil); err != nil || !HasCompiler(t.Context(), system.Mac, selected) {
		t.Error("the tools are not found: ", err)
	}
	if !LacksDeveloperTools(t.Context(), system.Mac, absent) || LacksDeveloperTools(t.Context(), system.Linux, absent) {
		t.Error("only a Mac has stubs")
	}
	// This Python does what pip would do first.
	for tool, want := range map[string]string{"git": report.ProgramMissing, "clang": report.NeedsCompiler, "false": report.BuildFailed} {
		scratch := t.TempDir()
		python := scratch + "/python"
		if err := os.WriteFile(python, []byte("#!/bin/sh\n[ -n \"$DEVELOPER_DIR\" ] && PATH=$(echo \"$PATH\" | cut -d: -f4-) exec "+tool+"\n"), 0o755); err != nil {
			t.Fatal(err)
		}
		_, err := Workshop{UV: UV{Scratch: scratch}, Python: python, NoDeveloperTools: true}.Build(t.Context(), spec.Named(pyenv.Pip, "x"))
		if problem, ok := errors.AsType[*report.Problem](err); !ok || problem.ID != want {
			t.Errorf("%s gave %v", tool, err)
		}
	}
}
