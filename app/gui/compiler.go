package gui

import (
	"metalready/probes/base/child"
	"metalready/probes/model/report"
)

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
