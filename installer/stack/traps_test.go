package stack

import (
	"testing"

	"metalready/probes/machine"
	"metalready/probes/traps"
)

func TestNoShippedLockIsATrapOnAMachineThatGetsIt(t *testing.T) {
	catalogue, err := Load()
	if err != nil {
		t.Fatal(err)
	}
	machines := []machine.Machine{machine.OfPlatform(machine.IntelLinux), {OS: machine.MacOS, Arch: machine.ARM64, OSVersion: "27.0"}}
	for _, version := range []string{"12.0", "12.1", "12.3", "12.5", "13.0", "13.7", "14.0", "14.8", "15.0", "15.7", "26.0", "26.2"} {
		machines = append(machines,
			machine.Machine{OS: machine.MacOS, Arch: machine.ARM64, OSVersion: version},
			machine.Machine{OS: machine.MacOS, Arch: machine.AMD64, OSVersion: version}, // 26 is the last for Intel
			machine.Machine{OS: machine.MacOS, Arch: machine.AMD64, OSVersion: version, GPUs: []machine.GPU{{Vendor: machine.AMD}}})
	}
	tried := map[string]bool{}
	for _, m := range machines {
		for _, stack := range catalogue {
			variant, _ := stack.Fit(m)
			if variant == nil {
				continue
			}
			choice := Choice{stack, variant}
			lock, err := choice.LoadLock()
			if err != nil {
				t.Fatal(err)
			}
			tried[choice.LockName()] = true
			setting := traps.Planned(lock, m.OSVersion)
			if !choice.Guard {
				setting.Guard = 0
			}
			for _, trap := range setting.Sprung() {
				t.Errorf("%s on macOS %s: %s", choice.LockName(), m.OSVersion, trap.Reason())
			}
		}
	}
	if len(tried) != len(catalogue.Choices()) {
		t.Errorf("%d of %d locks were tried", len(tried), len(catalogue.Choices()))
	}
}
