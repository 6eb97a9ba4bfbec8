package engine

import (
	"strings"
	"testing"

	"metalready/app/home"
	"metalready/app/job"
	"metalready/probes/base/system"
)

func TestAHomeWithASpaceGetsTheSystemsSharedFolder(t *testing.T) {
	for on, want := range map[system.System]string{system.Mac: "/Users/Shared/metalready-", system.Linux: "/var/tmp/metalready-"} {
		e := &Engine{Home: &home.Home{UserHome: "/Users/A B", Desk: job.Desk{System: on, State: "/Users/A B/.metalready"}}}
		if got := e.placeForBase(); !strings.HasPrefix(got, want) {
			t.Errorf("%s got %s", on, got)
		}
	}
}
