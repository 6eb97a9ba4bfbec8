package gui

import (
	"fmt"
	"os"

	"fyne.io/fyne/v2"

	"metalready/app/engine"
)

// AppID is the bundle identifier. A test holds FyneApp.toml to it.
const AppID = "app.metalready.MetalReady"

// Main opens the window and gives the exit status once it has closed.
func Main(newApp func(id string) fyne.App) int {
	e, err := engine.New()
	if err != nil {
		fmt.Fprintln(os.Stderr, "MetalReady cannot start:", err)
		return 3
	}
	u := newUI(newApp(AppID), e, e, fyne.Do)
	u.start()
	u.window.ShowAndRun()
	u.stopAndWait() // a signal ends the loop without asking the window
	return 0
}
