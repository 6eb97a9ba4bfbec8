// Command window opens the real window on the rehearsed default stack, in an empty home
// folder. See `make rehearse-window`.
package main

import (
	"context"
	"log"
	"os"
	"path/filepath"
	"strings"

	"fyne.io/fyne/v2/app"

	"metalready/app/e2e/rehearsal"
	"metalready/app/gui"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: window FOLDER")
	}
	stage := rehearsal.Stage{Dir: os.Args[1]}
	home := filepath.Join(stage.Dir, "home")
	if _, err := os.Stat(home); err != nil {
		if err := stage.Add(context.Background(), "tensorflow-metal", rehearsal.Default, rehearsal.WithoutConvolution); err != nil {
			log.Fatal(err)
		}
		if err := os.Mkdir(home, 0o755); err != nil {
			log.Fatal(err)
		}
	}
	for _, entry := range append(stage.Environ(), "HOME="+home, "METALREADY_HOME=") {
		name, value, _ := strings.Cut(entry, "=")
		os.Setenv(name, value)
	}
	os.Exit(gui.Main(rehearsal.NewEngine, app.NewWithID))
}
