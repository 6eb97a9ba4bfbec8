//go:build long

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"metalready/probes/model/report"
	"metalready/probes/sharedtest"
)

// Each side plans with an empty cache, and then again. uv gets the wheels that the plan chose, as pins.
// PROJECTS may name more folders, in the form of PATH.
func BenchmarkPlanAProject(b *testing.B) {
	u := newUser(b)
	u.run(b, 0, "setup", "--yes", "--no-check", "--stack", "mlx") // brings Miniforge and uv
	b.Run("sample", func(b *testing.B) { comparePlanning(b, u, sharedtest.Path(b, "projects", "cuda-freeze")) })
	for _, size := range []struct {
		name  string
		every int
	}{{"tenth-of-a-freeze", 10}, {"whole-freeze", 1}} {
		b.Run(size.name, func(b *testing.B) {
			u.write(b, size.name+"/requirements.txt", linesOfFreeze(b, size.every))
			comparePlanning(b, u, filepath.Join(u.home, size.name))
		})
	}
	for _, folder := range filepath.SplitList(os.Getenv("PROJECTS")) {
		b.Run("own-"+filepath.Base(folder), func(b *testing.B) { comparePlanning(b, u, folder) })
	}
}

// linesOfFreeze takes lines at even steps from a public project's Linux freeze, and its framework.
func linesOfFreeze(b *testing.B, every int) (taken string) {
	found := sharedtest.Further("projects/absolute-zero/requirements.txt")
	if len(found) == 0 {
		b.Skip("it needs ../shared/projects/absolute-zero")
	}
	freeze, err := os.ReadFile(found[0])
	must(b, err)
	for i, line := range strings.Split(string(freeze), "\n") {
		if i%every == 0 || strings.HasPrefix(line, "torch==") {
			taken += line + "\n"
		}
	}
	return taken
}

func comparePlanning(b *testing.B, u user, folder string) {
	s := sides{}
	plan := func() *report.Plan {
		return u.run(b, 0, "setup", "--dry-run", "--project", folder, "--from", sharedtest.Path(b, "recordings", "m4-mini")).Plan
	}
	first := plan()
	var pins string
	for _, line := range first.Requirements {
		if line.Version != "" && !strings.Contains(strings.Join(first.Steps, " "), " "+line.Name+"==") {
			pins += line.Name + "==" + line.Version + "\n"
		}
	}
	u.write(b, "translated.txt", pins)
	compile := func() {
		u.with("UV_NATIVE_TLS=true", "MACOSX_DEPLOYMENT_TARGET=26.0").exec(b, sharedtest.Root()+"/.tools/python/bin/uv", "pip", "compile", "translated.txt", "--quiet",
			"--cache-dir", "uv-cache", "--python", u.home+"/miniforge3/bin/python", "--python-platform", "aarch64-apple-darwin", "--python-version", first.Pins[0].Version)
	}
	for range benchRounds {
		u.exec(b, "rm", "-rf", "uv-cache", ".metalready/store/index-memo", ".metalready/store/conda-index")
		s.time("plan", func() { plan() })
		s.time("uv", compile)
		s.time("plan-again", func() { plan() })
		s.time("uv-again", compile)
	}
	s.report(b, "plan", "uv")
	s.report(b, "plan-again", "uv-again")
}
