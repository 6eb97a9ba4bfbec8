package gui

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"metalready/probes/base/child"
	"metalready/probes/model/report"
)

// cureButtons is the way to a compiler, for a plan that has to do without one.
func (u *ui) cureButtons(finding report.Finding) fyne.CanvasObject {
	buttons := container.NewHBox()
	for _, cure := range finding.Cures {
		buttons.Add(widget.NewButton(cure.Label, u.perform(cure, "", flow{})))
	}
	return inset(buttons, 8, 6)
}

// installCompiler opens macOS's own dialog, which asks the user and then works by itself.
func (u *ui) installCompiler() {
	go func() {
		err := child.Launch([]string{"/usr/bin/xcode-select", "--install"}, "/")
		if err != nil {
			problem := report.NewProblem(report.NeedsCompiler, "Apple's installer could not be started", err.Error(),
				"If the tools have been installed meanwhile, try again. Otherwise run `xcode-select --install` in Terminal, which says why.")
			u.post(func() { u.showError(problem) })
		}
	}()
}
