package traps

import (
	"slices"
	"strings"
	"testing"

	"metalready/probes/machine"
	"metalready/probes/model/report"
	"metalready/probes/pep508"
)

func TestEveryTrapIsWhole(t *testing.T) {
	for _, trap := range All() {
		if trap.Title == "" || trap.Fix == "" || trap.Severity != report.Fail && trap.Severity != report.Warn {
			t.Errorf("%s is incomplete", trap.ID)
		}
		var named []string
		for _, line := range slices.Concat(trap.When, trap.Avoid) {
			requirement, err := pep508.Parse(strings.TrimPrefix(line, "!"))
			_, badVersion := pep508.Allows(requirement.Specifier, "1")
			if err != nil || badVersion != nil {
				t.Errorf("%s: %q can never hold", trap.ID, line)
			}
			if len(named) >= len(trap.When) && !slices.Contains(named, requirement.Name) {
				t.Errorf("%s: %q is no way out of it", trap.ID, line)
			}
			named = append(named, requirement.Name)
		}
		curedOtherwise := slices.Contains(named, "guard") || trap.Fix == "Update macOS."
		if len(trap.Avoid) == 0 && !curedOtherwise {
			t.Errorf("%s has no way out for the resolver", trap.ID)
		}
	}
}

func TestTheCureSuitsThePython(t *testing.T) {
	for python, want := range map[string]string{"3.10.20": "scipy<1.15", "3.10": "scipy<1.15", "3.11.9": "scipy>=1.16"} {
		setting := Setting{Versions: map[string]string{"scipy": "1.15.3"}, Python: python, Platform: machine.AppleSiliconMac, MacOS: "27.0"}
		if sprung := setting.Sprung(); len(sprung) != 1 || !strings.Contains(sprung[0].Fix, want) {
			t.Errorf("Python %s: %+v", python, sprung)
		}
	}
}
