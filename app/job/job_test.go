package job

import (
	"context"
	"testing"
	"testing/synctest"

	"metalready/probes/base/child"
	"metalready/probes/base/system"
)

func TestOnlyAMacIsKeptAwakeAndOnlyWhileItWorks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for on, want := range map[system.System]string{system.Mac: "/usr/bin/caffeinate", system.Linux: ""} {
			var running string
			stop := keepAwake(t.Context(), on, func(ctx context.Context, command child.Command) error {
				running = command.Path
				<-ctx.Done()
				running = ""
				return nil
			})
			if synctest.Wait(); running != want {
				t.Errorf("%s runs %q", on, running)
			}
			stop()
			if synctest.Wait(); running != "" {
				t.Errorf("%s still runs %q", on, running)
			}
		}
	})
}
