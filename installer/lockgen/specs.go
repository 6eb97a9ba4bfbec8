package lockgen

import (
	"maps"
	"slices"

	"metalready/installer/miniforge"
	"metalready/installer/stack"
	"metalready/probes/machine"
)

// oldestMacOS is the oldest system that the app itself runs on.
const oldestMacOS = "12.0"

// Specs lists every lock: Miniforge's bases and the bare Pythons, then each variant of each stack.
func Specs() ([]Spec, error) {
	release, err := miniforge.LoadRelease()
	if err != nil {
		return nil, err
	}
	var specs []Spec
	for _, platform := range slices.Sorted(maps.Keys(release.SHA256)) {
		spec := Spec{Name: miniforge.LockName(platform), Stack: "miniforge", Platform: platform, Conda: release.Conda, DiskBytes: release.DiskBytes}
		if platform != machine.IntelLinux {
			spec.MinOS = oldestMacOS
		}
		specs = append(specs, spec)
		for _, python := range stack.Pythons() {
			spec.Name, spec.Stack, spec.Conda = stack.PythonLockName(python, platform), "python", stack.PythonPins(python)
			specs = append(specs, spec)
		}
	}
	catalogue, err := stack.Load()
	for _, c := range catalogue.Choices() {
		specs = append(specs, Spec{
			Name: c.LockName(), Stack: c.ID, Platform: c.Platform, MinOS: c.MinOS, MinGlibc: c.MinGlibc, Conda: c.Conda, PyPI: c.PyPI, DiskBytes: c.DiskMB * 1e6,
		})
	}
	return specs, err
}
