// Command emptywindow is what the launch benchmark compares the app with.
package main

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/app"
)

func main() {
	window := app.NewWithID("app.metalready.empty").NewWindow("Empty")
	window.Resize(fyne.NewSize(960, 680))
	window.ShowAndRun()
}
