//go:build long

package e2e

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"metalready/app/engine"
	"metalready/installer/lockgen"
	"metalready/installer/miniforge"
	"metalready/installer/resolve"
	"metalready/installer/sources"
	"metalready/installer/stack"
	"metalready/probes/base/child"
	"metalready/probes/base/progress"
	"metalready/probes/dyld"
	"metalready/probes/machine"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/spec"
	"metalready/probes/pyenv"
	"metalready/probes/sharedtest"
	"metalready/probes/workload"
)

// As for `upgrade --pins`, where the lock is not installed yet.
func TestCondasOwnPythonPackagesMoveIfTheyMust(t *testing.T) {
	resolver, e := realResolver(t)
	lock, err := stack.LoadLock("tensorflow-cpu.linux-64.json")
	framework, frameworkErr := workload.LoadFramework("tensorflow")
	must(t, err, frameworkErr)
	input := resolve.Input{Previous: lock, Changed: []spec.Request{{Manager: pyenv.Pip, Name: "packaging", Line: "packaging<25"}}}
	input.Spec = e.Inspect.Stacks.SpecOf(lock, framework).With(input.Changed...)
	result, err := resolver.Resolve(t.Context(), input)
	must(t, err)
	moved := slices.DeleteFunc(result.Lock.Packages(), func(f lockfile.File) bool { return slices.Contains(lock.Packages(), f) })
	if len(moved) != 1 || moved[0].Manager() != pyenv.Conda || !strings.HasPrefix(moved[0].File, "packaging-24.") {
		t.Errorf("got %+v", moved)
	}
}

func realResolver(t *testing.T) (resolve.Resolver, *engine.Engine) {
	u := sharedSetup(t).user
	e, base := u.engine(t), miniforge.At(u.home+"/miniforge3")
	from := sources.New(t.Context(), child.Runner{}, base.Tool, base.Python())
	return resolve.Resolver{Base: base, Store: e.Inspect.Store(), Sources: from, Sink: progress.Discard}, e
}

// Otherwise the first addition on that kind of machine would also move or remove something.
func TestEveryShippedLockMeetsItsOwnSpecSlowly(t *testing.T) {
	skipUnlessSlow(t)
	resolver, e := realResolver(t)
	linux, err := stack.LoadLock("tensorflow-cpu.linux-64.json")
	must(t, err)
	for _, choice := range e.Inspect.Stacks.Choices() {
		lock, err := choice.LoadLock()
		framework, frameworkErr := workload.LoadFramework(choice.Framework)
		must(t, err, frameworkErr)
		lock.UV = linux.UV
		result, err := resolver.Resolve(t.Context(), resolve.Input{Previous: lock, Spec: e.Inspect.Stacks.SpecOf(lock, framework)})
		if err != nil {
			t.Errorf("%s: %+v", choice.LockName(), err)
		} else if diff := cmp.Diff(lock, result.Lock); diff != "" {
			t.Errorf("%s: %s", choice.LockName(), diff)
		}
	}
}

// Nothing of the Mac's is run: its files are laid out, and loaded into the model of dyld.
func TestXGBoostAndLightGBMGetTheirLibompOnAMac(t *testing.T) {
	resolver, e := realResolver(t)
	lock, err := stack.LoadLock("mlx.osx-arm64-14.json")
	linux, linuxErr := stack.LoadLock("tensorflow-cpu.linux-64.json")
	framework, frameworkErr := workload.LoadFramework("mlx")
	must(t, err, linuxErr, frameworkErr)
	lock.UV = linux.UV
	tools := lockgen.Tools{
		Micromamba: resolver.Base.Tool, UV: sharedtest.Root() + "/.tools/python/bin/uv", Python: resolver.Base.Python(), Store: resolver.Store, Sources: resolver.Sources,
	}
	xgboost := spec.Request{Manager: pyenv.Pip, Name: "xgboost", Line: "xgboost<3.5"} // that one names no libomp
	input := resolve.Input{Previous: lock, Changed: []spec.Request{xgboost, spec.Named(pyenv.Pip, "lightgbm")}}
	input.Spec = e.Inspect.Stacks.SpecOf(lock, framework).With(input.Changed...)
	result, err := resolver.Resolve(t.Context(), input)
	must(t, err)
	scratch := t.TempDir()
	must(t, tools.LayOut(t.Context(), result.Lock, scratch+"/env", scratch))
	for _, loads := range []bool{true, false} {
		for _, library := range []string{"xgboost/lib/libxgboost.dylib", "lightgbm/lib/lib_lightgbm.dylib"} {
			process := &dyld.Process{Arch: machine.ARM64, Executable: scratch + "/env/bin/python3.12"}
			if prediction, err := process.Predict(scratch + "/env/lib/python3.12/site-packages/" + library); err != nil || prediction.Loads() != loads {
				t.Errorf("%s, with libomp %v: %+v, %v", library, loads, prediction, err)
			}
		}
		_ = os.Remove(scratch + "/env/lib/libomp.dylib")
	}
}
