//go:build long

package e2e

import (
	"slices"
	"strings"
	"testing"

	"metalready/probes/base/lists"
	"metalready/probes/faults"
	"metalready/probes/model/report"
)

// testKnownFaults has one quick check meet every documented fault, and another none.
func (i installed) testKnownFaults(t *testing.T) {
	documented := faults.Of("pytorch")
	ids := lists.Map(documented, func(f faults.Fault) string { return f.ID })
	rows := func(result *report.Report, right bool) (names []string) {
		for _, m := range checkNamed(t, result, "numerics").Measurements {
			if slices.Contains(ids, m.Operation) && m.OK() == right {
				names = append(names, m.Operation)
			}
		}
		return names
	}
	i.inject(t, "torch_small_model")

	i.switchFaults(t)
	sound := i.checkOnMPS(t)
	if requireFindings(t, sound, report.Pass); !slices.Equal(rows(sound, true), ids) {
		t.Errorf("a sound device got %s", checkNamed(t, sound, "numerics").Detail)
	}

	i.switchFaults(t, ids...)
	t.Cleanup(func() { i.switchFaults(t) })
	faulty := i.checkOnMPS(t)
	if wrong := rows(faulty, false); faulty.Verdict != report.Warn || !slices.Equal(wrong, ids) {
		t.Errorf("got %s, with only these wrong: %q", faulty.Verdict, wrong)
	}
	for _, fault := range documented {
		isTold := func(f report.Finding) bool { return f.Title == fault.Title && strings.Contains(f.Fix, fault.WayRound) }
		if !slices.ContainsFunc(faulty.Findings, isTold) {
			t.Errorf("no finding tells of %s", fault.ID)
		}
	}
}
