package gui

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"runtime"
	"strings"
	"time"

	"fyne.io/fyne/v2"

	"metalready/app/engine"
	"metalready/assets"
	"metalready/probes/child"
)

const exitCouldNotRun = 3

// Main opens the window and gives the exit status once it has closed.
func Main(newApp func(id string) fyne.App) (status int) {
	e, err := engine.New()
	if err != nil {
		fmt.Fprintln(os.Stderr, "MetalReady cannot start:", err)
		return exitCouldNotRun
	}
	if runtime.GOOS == "linux" && os.Getenv("DISPLAY") == "" {
		return noWindow("there is no display")
	}
	crashed := watchForCrashes(e.State)
	u := newUI(newApp(assets.AppID), e, e, fyne.Do)
	u.crashed = crashed
	u.start()
	if reason := u.open(); reason != "" {
		return noWindow(reason)
	}
	u.app.Run()
	u.stopAndWait() // a signal ends the loop without asking the window
	return 0
}

// open shows the window, or says why it cannot. Without accelerated OpenGL, as in many
// virtual machines, GLFW panics or Fyne logs an error and gives up.
func (u *ui) open() (reason string) {
	var logged strings.Builder
	log.SetOutput(io.MultiWriter(os.Stderr, &logged))
	defer log.SetOutput(os.Stderr)
	defer func() {
		if cause := recover(); cause != nil {
			reason = fmt.Sprint(cause)
		}
	}()
	u.window.Show()
	if text := logged.String(); strings.Contains(text, "window creation error") || strings.Contains(text, "failed to initialise GLFW") {
		return "this display has no usable OpenGL"
	}
	return ""
}

func noWindow(reason string) int {
	command := "metalready setup"
	if runtime.GOOS == "darwin" {
		command = "/Applications/MetalReady.app/Contents/Helpers/metalready setup"
	}
	message := fmt.Sprintf("MetalReady cannot open its window: %s.\nThe command line does everything too. In a terminal, run: %s", reason, command)
	fmt.Fprintln(os.Stderr, message)
	if runtime.GOOS == "darwin" { // nobody sees what an app started from Finder prints
		alert := []string{"-e", "on run argv", "-e", "display alert (item 1 of argv)", "-e", "end run", message}
		_ = child.Runner{}.Run(context.Background(), child.Command{Path: "/usr/bin/osascript", Args: alert, Dir: "/", Timeout: 10 * time.Minute})
	}
	return exitCouldNotRun
}
