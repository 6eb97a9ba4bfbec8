package engine

import (
	"errors"
	"os"
	"slices"
	"testing"
	"testing/fstest"

	"metalready/app/inspect"
	"metalready/installer/stack"
	"metalready/probes/base/stored"
	"metalready/probes/model/manifest"
	"metalready/probes/model/report"
	"metalready/probes/pyenv"
)

func TestTheBackEndIsSetInsideTheEnvironmentAndRepaired(t *testing.T) {
	w := newWorld(t)
	lock, err := w.Inspect.Stacks.Choices()[0].LoadLock()
	w.must(err)
	lock.Stack = "keras-pytorch"
	encoded, encodeErr := stored.Encode(lock)
	w.Inspect.Stacks, err = stack.LoadFrom(fstest.MapFS{
		"locks/keras-pytorch.linux-64.json": {Data: encoded},
		"stacks/keras-pytorch.toml":         {Data: []byte("framework = 'keras'\n[[variant]]\nlock = 'linux-64'\nplatform = 'linux-64'\ndevice = 'CPU'")},
	})
	w.must(encodeErr, err)
	w.pass(w.PlanSetup(t.Context(), SetupOptions{Name: "work"}))
	start := w.prefix + "/" + site + "/metalready-defaults.pth"
	w.must(os.Remove(start), os.Truncate(w.prefix+"/"+site+"/_metalready_defaults.py", 0))
	w.pass(w.PlanRepair(t.Context(), RepairOptions{}))
	line, lineErr := os.ReadFile(start)
	module, moduleErr := os.ReadFile(w.prefix + "/" + site + "/_metalready_defaults.py")
	w.must(errors.Join(lineErr, moduleErr))
	w.says([]string{string(line)}, "KERAS_BACKEND=torch PYTORCH_ENABLE_MPS_FALLBACK=1 KERAS_TORCH_DEVICE=cpu")
	w.says([]string{string(module)}, "def install(")
}

func TestWhatIsBuiltBesideHasTheirFrameworks(t *testing.T) {
	w := newWorld(t)
	var err error
	w.Inspect.Stacks, err = stack.Load()
	w.must(err)
	for want, packages := range map[string][]pyenv.Package{
		"pytorch":           {{Name: "torch", Version: "2.6.0"}, {Name: "keras", Version: "2.15.0"}},
		"mlx":               {{Name: "mlx", Version: "0.32.5"}},
		"keras-pytorch":     {{Name: "torch", Version: "2.6.0"}, {Name: "keras", Version: "3.8.0"}},
		"keras-mlx":         {{Name: "mlx", Version: "0.32.5"}, {Name: "keras", Version: "3.16.0"}},
		"tensorflow-keras2": {{Name: "torch", Version: "2.6.0"}, {Name: "keras", Version: "2.15.0"}, {Name: "tensorflow", Version: "2.15.0"}},
	} {
		for i := range packages {
			packages[i].Manager = pyenv.Pip
		}
		theirs := &pyenv.Env{Packages: packages}
		framework, err := inspect.FrameworkOf(theirs)
		if got, _ := w.nearestStack(theirs, framework); err != nil || got != want {
			t.Errorf("got %s, want %s (%v)", got, want, err)
		}
	}
	lock, err := stack.LoadLock("keras-pytorch.linux-64.json")
	w.must(err)
	if also := w.companionsIn(lock, "keras"); also != nil {
		t.Errorf("the back end counts as a further framework: %v", also)
	}
	if also := w.companionsIn(lock, "tensorflow"); !slices.Equal(also, []manifest.Companion{{Framework: "pytorch", Device: report.CPU}}) {
		t.Errorf("got %v", also)
	}
}
