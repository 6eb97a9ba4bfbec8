package stack

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"metalready/probes/faults"
	"metalready/probes/machine"
	"metalready/probes/model/report"
)

func TestTheFaultsKnowEachMacsLastPyTorch(t *testing.T) {
	stacks, err := Load()
	require.NoError(t, err)
	for i, variant := range stacks.Get("pytorch").Variants {
		if variant.Device != report.GPU {
			continue
		}
		m := machine.OfPlatform(variant.Platform)
		m.OSVersion = variant.MinOS
		lock, err := Choice{stacks.Get("pytorch"), &variant}.LoadLock()
		require.NoError(t, err)
		want := lock.Version("torch")
		if i == 0 { // the newest Macs have no last release
			want = ""
		}
		assert.Equal(t, want, faults.Setting{Framework: "pytorch", Machine: m}.LastRelease(), variant.Lock)
	}
}
