package watch

import (
	"testing"

	"metalready/probes/base/system"
)

func TestARunFromFinderGetsWhatATerminalWouldGive(t *testing.T) {
	hasHomebrew := func(path string) bool { return path == "/opt/homebrew/bin" }
	a := activate(system.Mac, "/env", []string{"PATH=/usr/bin:/bin"}, hasHomebrew)
	if a.variables["PATH"] != "/env/bin:/opt/homebrew/bin:/usr/bin:/bin" || a.variables["LANG"] != "en_US.UTF-8" {
		t.Error(a.variables)
	}
	a = activate(system.Mac, "/env", []string{"PATH=/bin:/opt/homebrew/bin", "LC_ALL=de_DE"}, hasHomebrew)
	if a.variables["PATH"] != "/env/bin:/bin:/opt/homebrew/bin" || a.variables["LANG"] != "" {
		t.Error(a.variables)
	}
}
