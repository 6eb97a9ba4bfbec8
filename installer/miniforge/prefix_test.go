package miniforge

import (
	"strings"
	"testing"

	"metalready/probes/base/system"
)

func TestEachSystemHasItsLongestBase(t *testing.T) {
	for on, longest := range map[system.System]int{system.Linux: 114, system.Mac: 201} {
		path := "/" + strings.Repeat("a", longest-1)
		if !safeOn(on, path) || safeOn(on, path+"a") || safeOn(on, path[:longest-1]+"é") {
			t.Errorf("%s should take %d bytes and no more", on, longest)
		}
	}
}
