package gui

import (
	"os"
	"runtime/debug"

	"metalready/app/state"
)

// watchForCrashes sends a panic to a file, since it leaves no macOS crash report. It
// reports whether the last run left one, which then becomes the one that bundles hold.
func watchForCrashes(dir state.Dir) (crashed bool) {
	pending := dir.Crash() + ".new"
	if info, err := os.Stat(pending); err == nil && info.Size() > 0 {
		crashed = os.Rename(pending, dir.Crash()) == nil
	}
	_ = os.MkdirAll(string(dir), 0o755)
	if file, err := os.OpenFile(pending, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err == nil {
		_ = debug.SetCrashOutput(file, debug.CrashOptions{}) // the app works without it
		file.Close()
	}
	return crashed
}
