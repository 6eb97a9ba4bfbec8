package engine

import (
	"cmp"
	"os"
	"path/filepath"

	"metalready/probes/base/stored"
	"metalready/probes/model/report"
	"metalready/probes/pyenv"
)

// CommandPath is where the command line is installed. It needs no administrator.
func (e *Engine) CommandPath() string {
	return filepath.Join(e.UserHome, ".local", "bin", "metalready")
}

// InstallCommand installs the command line that ships with the window's program at app.
// It is copied, not linked: macOS may run a downloaded app from a path that vanishes.
func (e *Engine) InstallCommand(app string) error {
	shipped := filepath.Join(filepath.Dir(app), "..", "Helpers", "metalready")
	if !present(shipped) {
		shipped = filepath.Join(filepath.Dir(app), "metalready")
	}
	program, err := os.ReadFile(shipped)
	if err != nil || sameFolder(shipped, app) {
		return report.NewProblem(report.ProgramMissing, "This copy of MetalReady has no command line with it", shipped, "Download the app again.")
	}
	bases, err := e.State.Bases()
	if err != nil {
		return err
	}
	if err := cmp.Or(stored.WriteBytes(e.CommandPath(), program), os.Chmod(e.CommandPath(), 0o755)); err != nil {
		return err
	}
	bases.Command, err = pyenv.HashFile(e.CommandPath())
	return cmp.Or(err, stored.Write(e.State.BasesPath(), bases))
}
