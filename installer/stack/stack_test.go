package stack

import (
	"errors"
	"regexp"
	"strings"
	"testing"

	"metalready/probes/machine"
	"metalready/probes/model/report"
	"metalready/probes/pep508"
	"metalready/probes/workload"
)

func catalogue(t *testing.T) Catalogue {
	t.Helper()
	c, err := Load()
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func mac(arch, version string, vendors ...string) machine.Machine {
	m := machine.Machine{OS: machine.MacOS, Arch: arch, OSVersion: version}
	for _, vendor := range vendors {
		m.GPUs = append(m.GPUs, machine.GPU{Vendor: vendor})
	}
	return m
}

func TestSyntheticMachinesGetTheirStacks(t *testing.T) {
	rosetta := mac("arm64", "15.6")
	rosetta.Translated = new(true)
	linux := machine.Machine{OS: machine.Linux, Arch: "x86_64", OSVersion: "6.1", GPUs: []machine.GPU{{Vendor: machine.AMD}}}
	for _, c := range []struct {
		wanted     string
		m          machine.Machine
		lock, pins string
	}{
		{"", mac("arm64", "12.1"), "tensorflow-metal.osx-arm64.json", "tensorflow 2.18.1, tensorflow-metal 1.2.0"},
		{"tensorflow", rosetta, "tensorflow-metal.osx-arm64.json", "python 3.12"},
		{"", mac("arm64", "12.0.1"), "tensorflow-cpu.osx-arm64.json", "tensorflow 2.18.1, keras"},
		{"tensorflow-keras2", mac("arm64", "27.0"), "tensorflow-keras2.osx-arm64.json", "tensorflow-metal 1.1.0, keras 2."},
		{"", mac("x86_64", "13.0", "intel", "amd"), "tensorflow-radeon.osx-64.json", "tensorflow-macos 2.12.0, tensorflow-metal 0.8.0"},
		{"", mac("", "12.7.6", "amd"), "tensorflow-radeon-legacy.osx-64.json", "tensorflow-macos 2.10.0, tensorflow-metal 0.6.0"},
		{"", mac("x86_64", "15.7", "intel"), "tensorflow-cpu.osx-64.json", "tensorflow 2.16.2"},
		{"", mac("x86_64", "15.7", "virtual"), "tensorflow-cpu.osx-64.json", "numpy 1."},
		{"pytorch", mac("arm64", "26.1"), "pytorch.osx-arm64-15.json", "torch 2.16.0, torchvision 0."},
		{"pytorch", mac("arm64", "14.7"), "pytorch.osx-arm64-14.json", "torch 2.14.1"},
		{"pytorch", mac("arm64", "13.7"), "pytorch.osx-arm64-13.json", "torch 2.6.0"},
		{"pytorch", mac("arm64", "12.3"), "pytorch.osx-arm64-12.json", "torch 2.4.1"},
		{"pytorch", mac("x86_64", "14.0", "amd"), "pytorch.osx-64-radeon.json", "torch 2.2.2, torchvision 0.17.2, numpy 1."},
		{"pytorch", mac("x86_64", "14.0", "intel"), "pytorch.osx-64.json", "torch 2.2.2"},
		{"mlx", mac("arm64", "26.1"), "mlx.osx-arm64-15.json", "mlx 0."},
		{"mlx", mac("arm64", "27.0"), "mlx.osx-arm64-26.json", "mlx 0."},
		{"keras", mac("arm64", "26.1"), "keras-pytorch.osx-arm64-15.json", "keras 3.16.0, torch 2.16.0"},
		{"keras-pytorch", mac("arm64", "12.3"), "keras-pytorch.osx-arm64-12.json", "keras 3.15.1, torch 2.4.1"},
		{"keras-pytorch", mac("x86_64", "14.0", "amd"), "keras-pytorch.osx-64.json", "keras 3.11.3, torch 2.2.2"},
		{"keras-mlx", mac("arm64", "14.7"), "keras-mlx.osx-arm64-14.json", "keras-mlx 3.16.0, mlx 0.32.5"},
		{"jax", mac("arm64", "26.1"), "jax.osx-arm64.json", "jax 0.12.1"},
		{"jax", mac("x86_64", "14.0", "amd"), "jax.osx-64.json", "jax 0.4.38"},
		{"jax-mps", mac("arm64", "14.0"), "jax-mps.osx-arm64.json", "jax 0.11.1, jaxlib 0.11.1, jax-mps 0.11.1"},
		{"keras-jax", linux, "keras-jax.linux-64.json", "keras 3.16.0, jax 0.12.1"},
		{"", linux, "tensorflow-cpu.linux-64.json", "tensorflow 2.18.1"},
	} {
		choice, err := catalogue(t).Choose(c.wanted, c.m)
		if err != nil || choice.LockName() != c.lock {
			t.Errorf("%+v: got %v, %v", c, choice, err)
			continue
		}
		lock, _ := choice.LoadLock()
		if pins := report.List(choice.Pins(lock)); !strings.Contains(pins, c.pins) {
			t.Errorf("%s pins %s, want %s", c.lock, pins, c.pins)
		}
	}
}

func TestUnsuitedMachinesAreToldWhy(t *testing.T) {
	noAVX := mac("x86_64", "12.7", "amd")
	noAVX.AVX = new(false)
	for reason, m := range map[string]machine.Machine{
		"needs macOS 12.0 or later, and this Mac has 11.6": mac("arm64", "11.6"),
		"AVX":                noAVX,
		"not Linux on arm64": {OS: machine.Linux, Arch: "arm64"},
		"unknown":            {},
	} {
		_, err := catalogue(t).Choose("", m)
		if problem, ok := errors.AsType[*report.Problem](err); !ok || problem.Usage || !strings.Contains(problem.Evidence, reason) {
			t.Errorf("got %v, want %q", err, reason)
		}
	}
}

func TestOtherMacsAreToldWhyNotMLX(t *testing.T) {
	for reason, m := range map[string]machine.Machine{"needs macOS 14.0": mac("arm64", "13.6"), "only for Apple silicon": mac("x86_64", "15.0", "amd")} {
		if _, err := catalogue(t).Choose("mlx", m); err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("got %v, want %q", err, reason)
		}
	}
}

var macTag = regexp.MustCompile(`macosx_(\d+)_(\d+)_(\w+?)[.]`)

func TestEveryRecipeAgreesWithItsLock(t *testing.T) {
	c := catalogue(t)
	for _, choice := range c.Choices() {
		t.Run(choice.LockName(), func(t *testing.T) {
			lock, err := choice.LoadLock()
			framework, frameworkErr := workload.LoadFramework(choice.Framework)
			if err := errors.Join(err, frameworkErr); err != nil {
				t.Fatal(err)
			}
			if !strings.HasPrefix(choice.ID, choice.Framework) || choice.Why == "" || choice.DiskMB == 0 {
				t.Error("the recipe is incomplete")
			}
			if lock.Stack != choice.ID || lock.Platform != choice.Platform || lock.MinOS != choice.MinOS || lock.UV == nil {
				t.Error("the lock is for something else: run make locks")
			}
			if choice.Platform == machine.IntelLinux && choice.Device != report.CPU {
				t.Error("Linux claims a GPU")
			}
			for i, id := range choice.Fallbacks {
				if c.Get(id) == nil || i == 0 && c.Get(id).Framework != choice.Framework {
					t.Errorf("the fallback %s is unknown, or is the first and leaves the user's framework", id)
				}
			}
			if beneath := framework.Beneath(choice.ID); !beneath.LockedIn(lock) {
				t.Errorf("the lock lacks %s, or no back end names this stack", beneath.Title)
			}
			for _, line := range append([]string{"pip", "ipykernel"}, choice.PyPI...) {
				pin, _ := pep508.Parse(line)
				if version := lock.Version(pin.Name); version == "" || !pep508.Meets(version, pin.Specifier) {
					t.Errorf("the lock has %q for %s: run make locks", version, line)
				}
			}
			oldest := mac("", choice.MinOS)
			foreign := map[string]string{machine.AppleSiliconMac: "x86_64", machine.IntelMac: "arm64"}[choice.Platform]
			for _, wheel := range append(lock.Wheels, *lock.UV) {
				tag := macTag.FindStringSubmatch(wheel.File)
				if !strings.HasSuffix(wheel.File, ".whl") || tag != nil && (oldest.OlderThan(tag[1]+"."+tag[2]) || tag[3] == foreign && !strings.Contains(wheel.File, "universal2")) {
					t.Errorf("%s does not fit", wheel.File)
				}
			}
		})
	}
}

func TestAnUpdateThatUnlocksTheGPUIsNamed(t *testing.T) {
	for _, c := range []struct {
		framework string
		m         machine.Machine
		want      string
	}{
		{"tensorflow", mac("x86_64", "12.0.1", "amd"), "12.5"},
		{"tensorflow", mac("x86_64", "12.4", "intel", "amd"), "12.5"},
		{"pytorch", mac("x86_64", "12.2", "amd"), "12.3"},
		{"tensorflow", mac("arm64", "12.0.1"), "12.1"},
		{"tensorflow", mac("x86_64", "12.5", "amd"), ""},
		{"tensorflow", mac("x86_64", "12.4", "intel"), ""},
	} {
		if got := catalogue(t).Unlocks(c.framework, c.m); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestEveryStackWithTheMetalPluginIsGuarded(t *testing.T) {
	for _, choice := range catalogue(t).Choices() {
		if lock, _ := choice.LoadLock(); choice.Guard != (lock.Version("tensorflow-metal") != "") {
			t.Errorf("%s: guard is %v", choice.LockName(), choice.Guard)
		}
	}
}

func TestABackEndIsProtectedLikeAFramework(t *testing.T) {
	keras, _ := workload.LoadFramework("keras")
	for name, want := range map[string][]string{"keras-pytorch.linux-64.json": {"keras", "torch"}, "keras-mlx.osx-arm64-15.json": {"keras", "keras-mlx", "mlx", "mlx-metal"}} {
		lock, err := LoadLock(name)
		if err != nil {
			t.Fatal(err)
		}
		s := catalogue(t).SpecOf(lock, keras)
		for _, pkg := range want {
			if _, protected := s.Limit(pkg); !protected {
				t.Errorf("%s leaves %s free to move", name, pkg)
			}
		}
	}
}
