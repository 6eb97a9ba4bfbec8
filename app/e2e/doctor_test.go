//go:build long

package e2e

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"metalready/probes/model/report"
)

func TestHealthyEnvironmentsGetNoAlarm(t *testing.T) {
	i := sharedSetup(t)
	stranger := newUser(t)
	for _, result := range []*report.Report{
		i.run(t, 0, "doctor", "--deep"),
		stranger.run(t, 0, "doctor", "--deep", "--env", i.prefix),
		i.run(t, 0, "doctor", "--deep", "--env", "miniforge3"),
	} {
		if len(result.Findings) > 0 {
			t.Errorf("%s: %+v", result.Env.Path, result.Findings)
		}
	}
}

func TestRepairBuildsBesideSomeoneElsesEnvironment(t *testing.T) {
	i := sharedSetup(t)
	i.exec(t, i.python, "-m", "venv", "--without-pip", "venv-metal")
	theirs := i.home + "/venv-metal"
	// Their metadata is enough: nothing there is run.
	for _, pkg := range [][2]string{{"tensorflow", "2.13.0"}, {"keras", "2.13.1"}, {"numpy", "2.0.2"}, {"humanize", "4.9.0"}, {"scipy", "1.4.1"}, {"pywin32", "0.0.0"}} {
		i.write(t, theirs+"/lib/python3.12/site-packages/"+pkg[0]+"-"+pkg[1]+".dist-info/METADATA", "Name: "+pkg[0]+"\nVersion: "+pkg[1]+"\n")
	}
	before := snapshot(t, theirs)
	if !slices.ContainsFunc(i.run(t, 0, "envs").Envs, func(env report.Env) bool { return env.Path == theirs && len(env.Packages) == 2 }) {
		t.Error("it was not found")
	}
	result := i.run(t, 0, "repair", "--env", "venv-metal", "--yes", "--no-check")
	defer i.run(t, 0, "remove", "--yes", result.Env.Name)
	notes := strings.Join(result.Notes, "\n")
	if result.Before[0].ID != "numpy2-abi" || result.Env.Stack != "tensorflow-keras2" || !strings.Contains(notes, "pywin32 0.0.0 was not carried over") || !strings.Contains(notes, "scipy is now") {
		t.Errorf("got %+v, %+v, %s", result.Before, result.Env, notes)
	}
	if got := i.exec(t, result.Env.Path+"/bin/python", "-c", "import humanize, scipy; print(humanize.__version__)"); got != "4.9.0" || !maps.Equal(before, snapshot(t, theirs)) {
		t.Errorf("humanize is %s, or their environment changed", got)
	}
}
