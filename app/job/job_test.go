package job

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"

	"metalready/app/state"
	"metalready/probes/base/child"
	"metalready/probes/base/progress"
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

func TestLogsAreMadePrivateAndOtherFilesLeft(t *testing.T) {
	desk := Desk{State: state.Dir(t.TempDir())}
	fresh := openLog(desk.State.Logs(), RunOperation+" train.py", progress.Discard)
	fresh.close()
	if info, err := os.Stat(fresh.path); err != nil || info.Mode() != 0o600 || !IsLogOfRun(fresh.path) {
		t.Errorf("%s is not a run's private log: %v", fresh.path, err)
	}
	for name, want := range map[string]os.FileMode{"20260101-000000.000-setup.log": 0o600, "theirs.log": 0o644} {
		path := filepath.Join(desk.State.Logs(), name)
		if err := errors.Join(os.WriteFile(path, nil, 0o644), os.Chmod(path, 0o644)); err != nil {
			t.Fatal(err)
		}
		_, err := desk.Recover(t.Context())
		if info, _ := os.Stat(path); err != nil || info.Mode() != want {
			t.Errorf("%s has the mode %v: %v", name, info.Mode(), err)
		}
	}
}
