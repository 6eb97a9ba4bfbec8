package engine

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"
	"time"

	"metalready/app/home"
	"metalready/app/state"
	"metalready/installer/handoff"
	"metalready/probes/base/child"
	"metalready/probes/base/plainfile"
	"metalready/probes/base/stored"
	"metalready/probes/model/report"
	"metalready/probes/pyenv"
)

// The programs that an environment can be opened in.
const (
	Terminal = "terminal"
	Jupyter  = "jupyter"
	VSCode   = "vscode"
)

// OpenOptions says what to open, and where.
type OpenOptions struct {
	Env, Program string
	Folder       string // by default its project's, else the home folder
	// Here makes the current folder the default, unless that lies outside the environment's project.
	Here bool
}

// PlanOpen gives the change that must come before Open, or nil if there is none.
func (e *Engine) PlanOpen(ctx context.Context, options OpenOptions) (*Change, error) {
	record, err := e.FindOurs(options.Env)
	if err != nil || options.Program != Jupyter {
		return nil, err
	}
	if env, err := home.Read(ctx, record.Path); err != nil || env.Version("jupyterlab") != "" {
		return nil, err
	}
	return e.PlanAdd(ctx, AddOptions{PackageOptions: PackageOptions{Env: record.Path}, Requirements: []string{"jupyterlab"}})
}

// Launcher writes the script or workspace that opens an environment, and gives its path.
func (e *Engine) Launcher(options OpenOptions) (string, error) {
	record, err := e.FindOurs(options.Env)
	if err != nil {
		return "", err
	}
	folder, err := filepath.Abs(cmp.Or(options.Folder, e.folderToOpen(record, options.Here)))
	if info, statErr := os.Stat(folder); err != nil || statErr != nil || !info.IsDir() {
		return "", report.BadRequest(folder+" is not a folder", "Name the folder that holds your work.")
	}
	for _, needed := range []string{pyenv.Interpreter(record.Path), filepath.Join(record.Base, "bin", "conda")} {
		if _, err := os.Stat(needed); err != nil {
			return "", report.NewProblem(report.PythonMissing, "The environment is broken", needed+" is missing", "Repair the environment.")
		}
	}
	launcher := handoff.Launcher{Dir: e.launchersOf(record), Base: record.Base, Prefix: record.Path, Folder: folder}
	return map[string]func() (string, error){Terminal: launcher.Shell, Jupyter: launcher.Jupyter, VSCode: launcher.Workspace}[options.Program]()
}

func (e *Engine) folderToOpen(record *state.Record, here bool) string {
	hasProject := record.Project != nil && plainfile.Present(record.Project.Folder)
	current, _ := os.Getwd()
	switch {
	case here && (!hasProject || plainfile.Within(record.Project.Folder, current)):
		return "."
	case hasProject:
		return record.Project.Folder
	}
	return e.UserHome
}

func (e *Engine) launchersOf(record *state.Record) string {
	return filepath.Join(e.State.Launchers(), strings.ToLower(record.Name))
}

// Open opens an environment in a new window of another program.
func (e *Engine) Open(options OpenOptions) (*report.Report, error) {
	file, err := e.Launcher(options)
	if err != nil {
		return nil, err
	}
	argv, err := handoff.InTerminal(e.Machine().OS, file)
	if options.Program == VSCode {
		argv, err = handoff.InEditor(e.Machine().OS, e.UserHome, file)
	}
	if err != nil {
		return nil, err
	}
	result := report.New(report.Pass, "Opened.")
	result.Files = []string{file}
	return result, child.Launch(argv, e.UserHome)
}

// registerKernel writes the kernel, unless it is in order: the user may have added to it.
func (e *Engine) registerKernel(record *state.Record) error {
	if e.Inspect.KernelFindings(record) == nil {
		return nil
	}
	path := filepath.Join(record.Kernel, "kernel.json")
	if info, err := os.Lstat(path); err == nil && info.Size() > 0 { // they may have edited it
		if err := os.Rename(path, path+time.Now().Format(".before-20060102-150405.000000")); err != nil {
			return err
		}
	}
	return stored.WriteBytes(path, handoff.KernelFile(record.Name, record.Path))
}
