// Package miniforge finds a usable Miniforge, or installs one.
package miniforge

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"time"

	"metalready/probes/base/child"
	"metalready/probes/machine"
	"metalready/probes/network"
	"metalready/probes/pep508"
	"metalready/probes/pyenv"
)

// oldestConda is the first release that checks SHA-256 in an explicit list.
const oldestConda = "24.9"

// noHome is a home folder that has no settings, and that nobody can put any into.
const noHome = "/var/empty"

// Base is a working Miniforge.
type Base struct {
	Prefix string
	Tool   string // its mamba, or its conda where mamba 2 is absent or broken
}

// Python is the base's own interpreter, which has pip.
func (b Base) Python() string { return pyenv.Interpreter(b.Prefix) }

// At gives the base at prefix from its files alone. It may not work; Inspect finds that out.
func At(prefix string) Base {
	base := Base{Prefix: prefix, Tool: filepath.Join(prefix, "bin", "conda")}
	if pkg := pyenv.ReadCondaPackage(prefix, "mamba"); pkg != nil && pep508.Meets(pkg.Version, ">=2") {
		base.Tool = filepath.Join(prefix, "bin", "mamba")
	}
	return base
}

// Candidates lists the installations of conda in their usual places, likeliest first.
func Candidates(userHome string) []string {
	candidates := pyenv.CondaBases(userHome)
	onPath, _ := exec.LookPath("conda")
	for _, conda := range []string{os.Getenv("CONDA_EXE"), onPath} {
		if real, err := filepath.EvalSymlinks(conda); err == nil && filepath.IsAbs(real) {
			candidates = append(candidates, filepath.Dir(filepath.Dir(real)))
		}
	}
	return candidates
}

var fromConda = regexp.MustCompile(`(^|/)conda-forge(/|$)`)

// Inspect gives the base at prefix, or an error that completes "It is left alone, because ...".
// It runs nothing until the files show a native, recent Miniforge. The user's own settings play no
// part. Where those of the base or the system stop conda, the error is a *report.Problem.
func Inspect(ctx context.Context, run child.Runner, prefix, platform string) (Base, error) {
	conda, python := pyenv.ReadCondaPackage(prefix, "conda"), pyenv.ReadCondaPackage(prefix, "python")
	switch {
	case conda == nil || python == nil:
		return Base{}, errors.New("it is not a complete conda installation")
	case python.Subdir != platform:
		return Base{}, fmt.Errorf("it is built for %s", machine.PlatformName(python.Subdir))
	case !fromConda.MatchString(conda.Channel) || pyenv.ReadCondaPackage(prefix, "conda-anaconda-tos") != nil:
		return Base{}, errors.New("it is Anaconda or Miniconda, not Miniforge")
	case !pep508.Meets(conda.Version, ">="+oldestConda):
		return Base{}, fmt.Errorf("its conda %s is older than %s and cannot check SHA-256", conda.Version, oldestConda)
	case !SafeForPrefix(prefix):
		return Base{}, errors.New("its path has a space or a quote, which conda cannot work with")
	}
	base := Base{Prefix: prefix, Tool: filepath.Join(prefix, "bin", "conda")}
	run.Log = nil
	try := func(path string, args ...string) error {
		env := network.WithoutCondarc(noHome)
		return run.Run(ctx, child.Command{Path: path, Args: args, Dir: "/", Env: env, Timeout: time.Minute})
	}
	pip := make(chan error, 1)
	go func() { pip <- try(base.Python(), "-c", "import pip, ssl") }()
	condaErr := try(base.Tool, "--version")
	var mistake error
	if failure, ok := errors.AsType[*child.Error](condaErr); ok {
		if mistake = network.BlameCondarc(prefix, failure.Tail); mistake != nil {
			condaErr = nil
		}
	}
	if failure, ok := errors.AsType[*child.Error](errors.Join(condaErr, <-pip)); ok {
		return Base{}, fmt.Errorf("it is broken: its %s %s", filepath.Base(failure.Program), failure.Ending())
	}
	if mamba := At(prefix).Tool; mamba != base.Tool && try(mamba, "--version") == nil {
		base.Tool = mamba // which can link without any settings
	} else if mistake != nil {
		return Base{}, mistake
	}
	return base, context.Cause(ctx)
}
