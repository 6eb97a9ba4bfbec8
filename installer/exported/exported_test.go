package exported

import (
	"slices"
	"strings"
	"testing"

	"metalready/installer/stack"
	"metalready/probes/base/stored"
	"metalready/probes/machine"
	"metalready/probes/model/lockfile"
	"metalready/probes/model/manifest"
	"metalready/probes/model/spec"
	"metalready/probes/pyenv"
	"metalready/probes/workload"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var stacks = must(stack.Load())

// stateOf is the state that a built-in lock gives.
func stateOf(name string) *manifest.Manifest {
	lock := must(stack.LoadLock(name + ".json"))
	framework := must(workload.LoadFramework(stacks.Get(lock.Stack).Framework))
	return &manifest.Manifest{Framework: framework.ID, Lock: lock, Spec: new(stacks.SpecOf(lock, framework))}
}

func exportOf(name string) *Env {
	sealed := stateOf(name)
	return Of("work", sealed, sealed.Lock)
}

func mac(arch, version string, gpus ...machine.GPU) machine.Machine {
	return machine.Machine{OS: machine.MacOS, Arch: arch, OSVersion: version, GPUs: gpus}
}

func TestEveryStacksExportIsALockAndFitsItsOwnMachine(t *testing.T) {
	for _, choice := range stacks.Choices() {
		data := must(stored.Encode(exportOf(strings.TrimSuffix(choice.LockName(), ".json"))))
		must(lockfile.Parse(data))
		m := machine.OfPlatform(choice.Platform)
		if m.OSVersion = choice.MinOS; choice.GPUVendor != "" {
			m.GPUs = []machine.GPU{{Vendor: choice.GPUVendor}}
		}
		env := must(Parse(data))
		if got, obstacle := env.Fit(stacks, m); obstacle != "" || got[0].Variant != choice.Variant || env.RequireOwnHashes(stacks) != nil {
			t.Errorf("%s: %s", choice.LockName(), obstacle)
		}
	}
}

func TestAnotherKindOfMacCannotHaveTheSameFiles(t *testing.T) {
	move := func(name, version string) func(*Env) {
		return func(e *Env) { e.Find(pyenv.Pip, name).Version = version }
	}
	addPlugin := func(e *Env) {
		e.Wheels = append(e.Wheels, *exportOf("tensorflow-metal.osx-arm64").Find(pyenv.Pip, "tensorflow-metal"))
	}
	m4 := mac(machine.ARM64, "15.3.1")
	for _, c := range []struct {
		lock string
		edit func(*Env)
		on   machine.Machine
		want string
	}{
		{"tensorflow-metal.osx-arm64", nil, mac(machine.AMD64, "15.0"), "for Apple silicon"},
		{"pytorch.osx-arm64-15", nil, mac(machine.ARM64, "14.7"), "needs macOS 15.0"},
		{"pytorch.osx-arm64-12", nil, m4, ""},
		{"pytorch.osx-arm64-13", move("torch", "2.8.0"), mac(machine.ARM64, "13.6"), "release of PyTorch"},
		{"tensorflow-radeon.osx-64", nil, mac(machine.AMD64, "14.0"), "AMD GPU"},
		{"tensorflow-metal.osx-arm64", move("tensorflow", "2.19.0"), m4, ""},
		{"tensorflow-metal.osx-arm64", move("tensorflow", "2.20.0"), m4, "plug-in"},
		{"tensorflow-metal.osx-arm64", move("tensorflow-metal", "1.1.0"), m4, "plug-in"},
		{"tensorflow-cpu.osx-arm64", addPlugin, m4, "plug-in"},
		{"pytorch.osx-arm64-15", func(e *Env) {
			e.Wheels = append(e.Wheels, lockfile.File{Name: "tensorflow", Version: "2.21.0", File: "tensorflow-2.21.0-py3-none-any.whl"})
			addPlugin(e)
		}, m4, "release of TensorFlow"},
		{"tensorflow-metal.osx-arm64", func(e *Env) { e.Wheels[0].File = "a-1-py3-none-macosx_26_0_arm64.whl" }, m4, "does not run on macOS 15.3.1"},
	} {
		env := exportOf(c.lock)
		if c.edit != nil {
			c.edit(env)
		}
		if _, obstacle := env.Fit(stacks, c.on); !strings.Contains(obstacle, c.want) || (obstacle == "") != (c.want == "") {
			t.Errorf("%s gave %q, want %q", c.lock, obstacle, c.want)
		}
	}
}

func TestALockThatIsATrapOnThisMacIsNotTakenAsItIs(t *testing.T) {
	env := exportOf("pytorch.osx-arm64-15")
	env.Wheels = append(env.Wheels, lockfile.File{Name: "scipy", Version: "1.15.3", File: "scipy-1.15.3-py3-none-any.whl"})
	if _, obstacle := env.Fit(stacks, mac(machine.ARM64, "26.5")); obstacle != "" {
		t.Errorf("on macOS 26: %s", obstacle)
	}
	if _, obstacle := env.Fit(stacks, mac(machine.ARM64, "27.0")); !strings.Contains(obstacle, "SciPy 1.15") {
		t.Errorf("on macOS 27: %q", obstacle)
	}
	env.Wheels = append(env.Wheels, lockfile.File{Name: "torchaudio", Version: "0.13.1", File: "torchaudio-0.13.1-py3-none-any.whl"})
	_, asLock := env.Fit(stacks, mac(machine.ARM64, "26.5"))
	_, asPack := env.FitPacked(stacks, mac(machine.ARM64, "26.5"))
	if asLock == "" || asPack != "" {
		t.Errorf("a trap that is only a warning gave %q for a lock, and %q for a pack", asLock, asPack)
	}
}

func TestAStrangersLockIsRefusedForAnyOddField(t *testing.T) {
	ask := func(manager, name, line string, direct bool) func(*Env) {
		return func(e *Env) {
			e.Find(pyenv.Pip, "numpy").Built = true
			e.Spec.Asked = []spec.Request{{Manager: manager, Name: name, Line: line, Direct: direct}}
		}
	}
	for what, edit := range map[string]func(*Env){
		"format":             func(e *Env) { e.Format = 9 },
		"open-ended version": func(e *Env) { e.Added = []string{"six>=1.*"} },
		"conda's brackets": func(e *Env) {
			e.Spec.Asked = []spec.Request{{Manager: pyenv.Conda, Name: "x", Line: "x[url=y]"}}
		},
		"stack":               func(e *Env) { e.Stack = "a\x1b[2J" },
		"platform":            func(e *Env) { e.Platform = "../x" },
		"system":              func(e *Env) { e.MinOS = "12\nx" },
		"python":              func(e *Env) { e.Find(pyenv.Conda, "python").Version = "x" },
		"path":                func(e *Env) { e.Wheels[0].File = "../" + e.Wheels[0].File },
		"another wheel":       func(e *Env) { e.Wheels[0].File = e.Wheels[1].File },
		"another package":     func(e *Env) { e.Conda[0].File = e.Conda[1].File },
		"another subdir":      func(e *Env) { e.Conda[0].Subdir = "win-64" },
		"size":                func(e *Env) { e.Conda[0].Size = 1 << 62 },
		"added address":       func(e *Env) { e.Added = []string{"x @ https://host.test/x.whl"} },
		"added path":          func(e *Env) { e.Added = []string{"/"} },
		"limit":               func(e *Env) { e.Spec.Protected[0].Specifier = "==1\n--index-url=x" },
		"limit's name":        func(e *Env) { e.Spec.Protected[0].Name = "--pre" },
		"index":               func(e *Env) { e.Spec.Sources = []spec.Source{{Address: "file:///tmp"}} },
		"option":              ask(pyenv.Pip, "numpy", "-e numpy", false),
		"two lines":           ask(pyenv.Pip, "numpy", "numpy\n>1", false),
		"another name":        ask(pyenv.Pip, "numpy", "pandas", false),
		"hidden address":      ask(pyenv.Pip, "numpy", "numpy @ https://host.test/x.whl", false),
		"channel":             ask(pyenv.Conda, "x", "other::x", false),
		"manager":             ask("npm", "numpy", "numpy", false),
		"folder":              ask(pyenv.Pip, "numpy", "/tmp", true),
		"local address":       ask(pyenv.Pip, "numpy", "git+file:///tmp", true),
		"option of ssh":       ask(pyenv.Pip, "numpy", "git+ssh://-oX/y", true),
		"address, no package": ask(pyenv.Pip, "absent", "https://host.test/x.whl", true),
	} {
		env := exportOf("tensorflow-metal.osx-arm64")
		edit(env)
		if _, err := Parse(must(stored.Encode(env))); err == nil {
			t.Errorf("%s was accepted", what)
		}
	}
	env := exportOf("tensorflow-metal.osx-arm64")
	if env.Wheels[0].SHA256 = strings.Repeat("0", 64); env.RequireOwnHashes(stacks) == nil {
		t.Error("a known file with another hash was accepted")
	}
}

func TestAnExportHasNothingPrivate(t *testing.T) {
	sealed, secret := stateOf("mlx.linux-64"), "open"+"sesame"
	sealed.Spec.Project = &spec.Project{Folder: "/home/" + secret}
	sealed.Spec.Sources = []spec.Source{{Address: "https://" + secret + "@host.test/" + secret + "/simple?key=" + secret}, {Address: "/home/" + secret}}
	sealed.Spec.Variables = []string{"API_KEY=" + secret, "KERAS_BACKEND=torch"}
	for name, line := range map[string]string{"comm": "/home/" + secret, "jedi": "git+https://" + secret + "@host.test/jedi"} {
		sealed.Lock.Find(pyenv.Pip, name).Built = true
		*sealed.Spec = sealed.Spec.With(spec.Request{Manager: pyenv.Pip, Name: name, Line: line, Direct: true})
	}
	data := must(stored.Encode(Of("work", sealed, sealed.Lock)))
	if env := must(Parse(data)); strings.Contains(string(data), secret) || len(env.Spec.Asked) != 2 || len(env.Spec.Sources) != 2 || len(env.Spec.Variables) != 1 {
		t.Errorf("got %+v", env.Spec)
	}
}

func TestTheYAMLMarksWhatOnlySomePlatformsHave(t *testing.T) {
	for name, want := range map[string][]string{
		"tensorflow-metal.osx-arm64": {
			"tensorflow-metal==1.2.0 ; platform_machine == 'arm64'", "tensorflow==2.18.1 ; " + markers["osx-arm64 linux-64"], "tensorflow<=2.18.1 ; " + markers["osx-64"],
		},
		"tensorflow-radeon.osx-64": {"tensorflow-macos==2.12.0 ; sys_platform == 'darwin'", "tensorflow==2.12.0 ; sys_platform == 'linux'"},
		"mlx.osx-arm64-15":         {"mlx[cpu] ; sys_platform == 'linux'"},
		"pytorch.osx-arm64-15":     {"numpy<2 ; " + markers["osx-64"]},
	} {
		file := must(Portable(stateOf(name), &pyenv.Env{}, stacks))
		for _, line := range want {
			if !slices.Contains(file.Pip, line) || len(file.Conda) > 3 {
				t.Errorf("%s lacks %q: %q", name, line, file)
			}
		}
	}
}
