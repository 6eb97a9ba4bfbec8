package diagnose

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"metalready/probes/machine"
	"metalready/probes/model/report"
	"metalready/probes/pyenv"
)

func TestDocumentedFaultsWarnOnlyWhereAReleaseWouldMendThem(t *testing.T) {
	for _, c := range []struct {
		torch, chip, macOS string
		want               report.Verdict // "" for no finding
	}{
		{"2.8.0", "Apple M4", "26.5", report.Warn},
		{"2.6.0", "Apple M4", "13.6", report.Pass},
		{"2.16.0", "Apple M1", "26.5", report.Pass},
		{"2.16.0", "Apple M4", "26.5", ""},
	} {
		s := newSynthetic(t)
		s.wheel("torch " + c.torch)
		m := machine.Machine{OS: machine.MacOS, Arch: machine.ARM64, Chip: c.chip, OSVersion: c.macOS}
		findings, _, err := Inspect(t.Context(), Request{Env: pyenv.Read(s.prefix), Machine: m, Chosen: true})
		require.NoError(t, err)
		var got report.Verdict
		for _, finding := range findings {
			if finding.ID == report.KnownSilentFaults {
				got = finding.Severity
			}
		}
		assert.Equal(t, c.want, got, "%+v", c)
	}
}
