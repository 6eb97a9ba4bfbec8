package engine

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"metalready/app/home"
	"metalready/probes/base/plainfile"
	"metalready/probes/base/stored"
	"metalready/probes/model/report"
)

// CommandPath is where the command line is installed. It needs no administrator.
func (e *Engine) CommandPath() string {
	return filepath.Join(e.UserHome, ".local", "bin", "metalready")
}

// InstallCommand installs the command line that ships with the window's program at app.
// It is copied, not linked: macOS may run a downloaded app from a path that vanishes.
func (e *Engine) InstallCommand(app string) error {
	shipped := filepath.Join(filepath.Dir(app), "..", "Helpers", "metalready")
	if !plainfile.Present(shipped) {
		shipped = filepath.Join(filepath.Dir(app), "metalready")
	}
	program, err := os.ReadFile(shipped)
	if err != nil || home.SameFolder(shipped, app) {
		return report.NewProblem(report.ProgramMissing, "This copy of MetalReady has no command line with it", shipped, "Download the app again.")
	}
	bases, err := e.State.Bases()
	if err != nil {
		return err
	}
	if err := stored.WriteBytes(e.CommandPath(), program); err != nil {
		return err
	}
	if err := os.Chmod(e.CommandPath(), 0o755); err != nil {
		return err
	}
	bases.Command = fmt.Sprintf("%x", sha256.Sum256(program))
	return stored.Write(e.State.BasesPath(), bases)
}
