package miniforge

import (
	"errors"
	"os"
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

func TestALinkDoesNotShortenAPath(t *testing.T) {
	dir := t.TempDir()
	long := dir + "/" + strings.Repeat("a", 201)
	if err := errors.Join(os.Mkdir(long, 0o755), os.Symlink(long, dir+"/home")); err != nil {
		t.Fatal(err)
	}
	if !safeOn(system.Mac, dir+"/plain/miniforge3") || safeOn(system.Mac, dir+"/home/miniforge3") {
		t.Error("only the plain path should do")
	}
}
