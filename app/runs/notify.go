package runs

import (
	"context"
	"os"
	"time"

	"metalready/probes/base/child"
	"metalready/probes/base/system"
)

// notify shows one of the system's notifications. The app may have been quit by now.
func notify(on system.System, run func(context.Context, child.Command) error, title, text string) {
	command := child.Command{Path: "/usr/bin/notify-send", Args: []string{"--app-name=MetalReady", "--", title, text}, Dir: "/", Env: os.Environ(), Timeout: 10 * time.Second}
	if on == system.Mac {
		const script = `display notification (item 3 of argv) with title (item 1 of argv) subtitle (item 2 of argv)`
		command.Path, command.Args = "/usr/bin/osascript", []string{"-e", "on run argv", "-e", script, "-e", "end run", "MetalReady", title, text}
	}
	_ = run(context.Background(), command) // the list of runs says it too
}
