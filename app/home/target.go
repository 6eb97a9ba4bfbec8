package home

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"metalready/app/state"
	"metalready/probes/model/report"
	"metalready/probes/pyenv"
)

// Target is the environment that a command is about.
type Target struct {
	Path   string
	Record *state.Record // nil if the app did not make it
	// Chosen says, in a sentence, that a project's folder decided it. Otherwise it is "".
	Chosen string

	rivals []string // the project's other environments
}

// OwnRecord gives the record of a name, unless someone else's environment has taken its place.
func (h *Home) OwnRecord(name string) (*state.Record, error) {
	record, err := h.State.Record(name)
	if record != nil && record.Replaced() {
		return nil, nil
	}
	return record, err
}

// Find finds an environment by its name, its path or its project's folder. "" is that of the
// project around the current folder, or else the one last set up.
func (h *Home) Find(env string) (Target, error) { return h.FindFor(env, ".") }

// FindFor is Find for a program, whose own project comes before the current folder's. path is the program's file, or its folder.
func (h *Home) FindFor(env, path string) (Target, error) {
	if env != "" {
		return h.find(env)
	}
	for _, place := range slices.Compact([]string{path, "."}) {
		if t, err := h.aroundPath(place); t.Path != "" || err != nil {
			return t, err
		}
	}
	t, err := h.lastSetUp()
	if problem, ok := errors.AsType[*report.Problem](err); ok && problem.ID == report.NoEnvironment {
		if here, err := h.find("."); err == nil {
			return here, nil
		}
	}
	return t, err
}

func (h *Home) lastSetUp() (Target, error) {
	records, err := h.State.Records()
	for _, record := range records {
		if !record.Replaced() {
			return Target{Path: record.Path, Record: record}, nil
		}
	}
	if err != nil {
		return Target{}, err
	}
	return Target{}, report.NewProblem(report.NoEnvironment, "No environment has been set up yet", "", "Set one up, or name another with --env.")
}

func (h *Home) find(env string) (Target, error) {
	if record, err := h.OwnRecord(env); err != nil {
		return Target{}, err
	} else if record != nil {
		return Target{Path: record.Path, Record: record}, nil
	}
	path, err := h.locate(env)
	if err != nil {
		return Target{}, err
	}
	if t := h.atPath(path); t.Record != nil || pyenv.IsEnv(path) {
		return t, nil
	}
	t, err := h.ofProject(path, h.projectRecords())
	if t.Path == "" && err == nil && env == "." {
		t, err = h.aroundPath(path)
	}
	if t.Path == "" && err == nil {
		err = report.BadRequest(fmt.Sprintf("There is no Python environment at or named %q", env), "Run `metalready envs` to see the ones that were found.")
	}
	return t, err
}

// atPath gives the environment in a folder its record, if it has one.
func (h *Home) atPath(path string) Target {
	records, _ := h.State.Records()
	for _, record := range records {
		if (record.Path == path || SameFolder(record.Path, path)) && !record.Replaced() {
			return Target{Path: record.Path, Record: record}
		}
	}
	return Target{Path: path}
}

// locate turns a name or a path into a folder. The path may be that of an environment's Python.
func (h *Home) locate(env string) (string, error) {
	if rest, ok := strings.CutPrefix(env, "~/"); ok {
		env = filepath.Join(h.UserHome, rest)
	}
	if !strings.Contains(env, "/") && !pyenv.IsEnv(env) {
		for _, found := range h.Discover() {
			if filepath.Base(found.Prefix) == env {
				return found.Prefix, nil
			}
		}
	}
	path, err := filepath.Abs(env)
	if filepath.Base(filepath.Dir(path)) == "bin" && strings.HasPrefix(filepath.Base(path), "python") {
		path = filepath.Dir(filepath.Dir(path))
	}
	return path, err
}

// SameFolder reports whether two paths lead to one place.
func SameFolder(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

// FindOurs is Find for commands that need an environment that the app made.
func (h *Home) FindOurs(env string) (*state.Record, error) {
	t, err := h.Find(env)
	switch {
	case err != nil || t.Record != nil:
	case env == "" && t.Chosen != "":
		err = report.NewProblem(report.NotOurs, "MetalReady did not make this project's environment, and never changes it", t.Path,
			"Build one of MetalReady's with `metalready setup --project .`, or name another with --env.")
	case h.OwnBase(t.Path) != "":
		err = report.NewProblem(report.NotOurs, BaseIsNoEnvironment, t.Path, UseAnEnvironment)
	default:
		err = report.NewProblem(report.NotOurs, "MetalReady did not make this environment, and never changes it", t.Path,
			"Repair builds a working environment beside it.")
	}
	return t.Record, err
}

func (h *Home) Discover() []pyenv.Found {
	var ours []string
	if bases, err := h.State.Bases(); err == nil {
		for _, base := range bases.Made {
			ours = append(ours, base.Path)
		}
	}
	return pyenv.Discover(h.System, h.UserHome, ours...)
}

// Argument is what --env takes for the environment.
func (t Target) Argument() string {
	if t.Record != nil {
		return t.Record.Name
	}
	return t.Path
}
