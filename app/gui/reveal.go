package gui

import (
	"context"
	"os"
	"path/filepath"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"metalready/probes/base/child"
	"metalready/probes/base/system"
	"metalready/probes/model/report"
)

func (u *ui) revealLabel() string {
	if u.engine.Inspect.System == system.Mac {
		return "Show in Finder"
	}
	return "Show in Folder"
}

// revealCommand shows a file among its neighbours, and never opens it.
func revealCommand(on system.System, path string) []string {
	if on == system.Mac {
		return []string{"/usr/bin/open", "-R", path}
	}
	return []string{"xdg-open", filepath.Dir(path)}
}

func (u *ui) reveal(path string) {
	u.aside(func(context.Context) func() {
		_, err := os.Lstat(path)
		if err == nil {
			err = child.Launch(revealCommand(u.engine.Inspect.System, path), "/")
		}
		return func() {
			if err != nil {
				u.showError(report.BadRequest(filepath.Base(path)+" cannot be shown", err.Error()))
			}
		}
	})
}

func (u *ui) revealButton(path string) *widget.Button {
	return widget.NewButton(u.revealLabel(), func() { u.reveal(path) })
}

func (u *ui) fileRow(name, path string) fyne.CanvasObject {
	return container.NewBorder(nil, nil, nil, container.NewCenter(u.revealButton(path)), code(name))
}
