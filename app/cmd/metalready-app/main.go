// Command metalready-app is MetalReady's window.
package main

import (
	"os"

	"fyne.io/fyne/v2/app"

	"metalready/app/engine"
	"metalready/app/gui"
)

func main() { os.Exit(gui.Main(engine.New, app.NewWithID)) }
