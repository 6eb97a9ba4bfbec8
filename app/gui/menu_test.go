package gui

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/Masterminds/semver/v3"
)

// Before 2.7.4, Fyne releases a Mac menu's separators once too often. The menu bar then crashes
// after it is set again, as it is for every tick that changes. No test on Linux runs that code.
func TestFyneSurvivesItsMenuBeingSetAgain(t *testing.T) {
	const linked = "{{if .Replace}}{{.Replace.Version}}{{else}}{{.Version}}{{end}}"
	output, err := exec.Command("go", "list", "-m", "-f", linked, "fyne.io/fyne/v2").Output()
	if err != nil {
		t.Fatal(err)
	}
	version, err := semver.NewVersion(strings.TrimSpace(string(output)))
	if err != nil || version.LessThan(semver.MustParse("2.7.4")) {
		t.Errorf("go.mod has Fyne %s: %v", output, err)
	}
}
