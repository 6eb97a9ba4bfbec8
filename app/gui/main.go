package gui

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"runtime/debug"
	"strings"
	"time"

	"fyne.io/fyne/v2"

	"metalready/app/engine"
	"metalready/assets"
	"metalready/probes/base/child"
	"metalready/probes/base/system"
)

const exitCouldNotRun = 3

// Main opens the window and gives the exit status once it has closed.
func Main(newEngine func() (*engine.Engine, error), newApp func(id string) fyne.App) (status int) {
	e, err := newEngine()
	if err != nil {
		fmt.Fprintln(os.Stderr, "MetalReady cannot start:", err)
		return exitCouldNotRun
	}
	if e.Inspect.System == system.Linux && os.Getenv("DISPLAY") == "" {
		return noWindow(e.Inspect.System, "there is no display")
	}
	crashed := watchForCrashes(e.Inspect.State)
	var u *ui
	reason := tryToOpen(func() {
		var box mailbox
		u = newUI(newApp(assets.AppID), e, e, box.post)
		box.deliverEachFrame(u.keys.followFocus)
		u.crashed = crashed
		u.start()
		u.window.Show()
		// The fonts are most of the heap, which by default may double before it is collected.
		u.oncePainted(func() { debug.SetGCPercent(30) })
	})
	if reason != "" {
		return noWindow(e.Inspect.System, reason)
	}
	u.app.Run()
	u.stopAndWait() // a signal ends the loop without asking the window
	return 0
}

// tryToOpen says why the window could not open, or "". Without a display or accelerated
// OpenGL, as in many virtual machines, Fyne logs an error, and GLFW may then panic.
func tryToOpen(open func()) (reason string) {
	var logged strings.Builder
	defer log.SetOutput(log.Writer())
	log.SetOutput(io.MultiWriter(log.Writer(), &logged))
	defer func() {
		cause := recover()
		switch text := logged.String(); {
		case strings.Contains(text, "failed to initialise GLFW"), strings.Contains(fmt.Sprintf("%T", cause), "glfw."):
			reason = "the display cannot be reached"
		case strings.Contains(text, "window creation error"):
			reason = "this display has no usable OpenGL"
		case cause != nil:
			panic(cause) // our own fault, which belongs in the crash file
		}
	}()
	open()
	return ""
}

func noWindow(on system.System, reason string) int {
	command := "metalready setup"
	if on == system.Mac {
		command = "/Applications/MetalReady.app/Contents/Helpers/metalready setup"
	}
	message := fmt.Sprintf("MetalReady cannot open its window: %s.\nThe command line does everything too. In a terminal, run: %s", reason, command)
	fmt.Fprintln(os.Stderr, message)
	if on == system.Mac { // nobody sees what an app started from Finder prints
		alert := []string{"-e", "on run argv", "-e", "display alert (item 1 of argv)", "-e", "end run", message}
		_ = child.Runner{}.Run(context.Background(), child.Command{Path: "/usr/bin/osascript", Args: alert, Dir: "/", Timeout: 10 * time.Minute})
	}
	return exitCouldNotRun
}
