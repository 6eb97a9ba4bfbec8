package faults

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"metalready/probes/machine"
	"metalready/probes/pep508"
)

func mac(chip, macOS string) machine.Machine {
	return machine.Machine{OS: machine.MacOS, Arch: machine.ARM64, Chip: chip, OSVersion: macOS}
}

func ids(faults []Fault) (names []string) {
	for _, fault := range faults {
		names = append(names, fault.ID)
	}
	return names
}

func TestEveryFaultIsWhole(t *testing.T) {
	seen := map[string]bool{}
	for _, f := range builtIn().Fault {
		assert.False(t, seen[f.ID], f.ID)
		seen[f.ID] = true
		for _, field := range []any{f.Framework, f.Title, f.Trigger, f.Operators, f.Finding, f.WayRound, f.Sources} {
			assert.NotEmpty(t, field, f.ID)
		}
		assert.True(t, pep508.IsSpecifier(f.MacOS), f.ID)
		assert.Equal(t, f.FirstFixed != "", f.fixedIn("99"), f.ID)
		assert.False(t, f.fixedIn(f.FirstBad), f.ID)
	}
}

func TestLookupHeedsReleaseSystemAndChip(t *testing.T) {
	for _, c := range []struct {
		operator, release string
		machine           machine.Machine
		want              []string
	}{
		{"aten::normal_.default", "2.6.0", mac("Apple M2", "14.6.1"), []string{"strided-draws"}},
		{"normal_", "2.6.0", mac("Apple M2", "15.0"), nil},
		{"normal_", "2.10.0", mac("Apple M2", "14.6.1"), nil},
		{"normal_", "2.6.0+cpu", machine.OfPlatform(machine.IntelLinux), []string{"strided-draws"}},
		{"aten.bmm.out", "2.16.0", mac("Apple M1 Pro", "26.6"), []string{"long-batched-products"}},
		{"bmm", "2.16.0", mac("Apple M4", "26.6"), nil},
		{"bmm", "2.2.2", machine.OfPlatform(machine.IntelMac), nil},
		{"scaled_dot_product_attention", "2.7.1", mac("Apple M4", "26.6"), nil},
		{"scaled_dot_product_attention", "2.8.0", mac("Apple M4", "26.6"), []string{"strided-attention"}},
		{"lstm", "2.13.0", mac("Apple M4", "26.6"), []string{"lstm-dropout-gradient"}},
	} {
		assert.Equal(t, c.want, ids(Setting{"pytorch", c.release, c.machine}.Lookup(c.operator)), "%+v", c)
	}
}

func TestOnlyAReleaseThatTheMacCanHaveMends(t *testing.T) {
	clamp := Setting{Framework: "pytorch"}.Lookup("clamp")[0]
	assert.Equal(t, "2.10.0", Setting{"pytorch", "2.6.0", mac("Apple M1", "14.2")}.MendedBy(clamp))
	assert.Empty(t, Setting{"pytorch", "2.6.0", mac("Apple M1", "13.6")}.MendedBy(clamp))
	assert.Empty(t, Setting{"pytorch", "2.2.2", machine.OfPlatform(machine.IntelMac)}.MendedBy(clamp))
	assert.Empty(t, Setting{"pytorch", "2.12.1", mac("Apple M1", "26.0")}.MendedBy(clamp), "it is past the fix")
}
