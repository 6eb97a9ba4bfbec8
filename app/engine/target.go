package engine

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"metalready/app/state"
	"metalready/probes/model/report"
	"metalready/probes/pyenv"
)

// target is the environment that a command is about.
type target struct {
	path   string
	record *state.Record // nil if the app did not make it
}

// ownRecord gives the record of a name, unless someone else's environment has taken its place.
func (e *Engine) ownRecord(name string) (*state.Record, error) {
	record, err := e.State.Record(name)
	if record != nil && record.Replaced() {
		return nil, nil
	}
	return record, err
}

// resolve finds an environment by name or path. "" is the one last set up.
func (e *Engine) resolve(env string) (target, error) {
	if record, err := e.ownRecord(env); err != nil {
		return target{}, err
	} else if record != nil {
		return target{record.Path, record}, nil
	}
	records, err := e.State.Records()
	if env == "" {
		for _, record := range records {
			if !record.Replaced() {
				return target{record.Path, record}, nil
			}
		}
		if err != nil {
			return target{}, err
		}
		return target{}, report.NewProblem(report.NoEnvironment, "No environment has been set up yet", "", "Set one up, or name another with --env.")
	}
	path, err := e.locate(env)
	if err != nil {
		return target{}, err
	}
	for _, record := range records {
		if (record.Path == path || sameFolder(record.Path, path)) && !record.Replaced() {
			return target{record.Path, record}, nil
		}
	}
	if !pyenv.IsEnv(path) {
		return target{}, report.BadRequest(fmt.Sprintf("There is no Python environment at or named %q", env), "Run `metalready envs` to see the ones that were found.")
	}
	return target{path: path}, nil
}

// locate turns a name or a path, which may be that of the environment's Python, into a prefix.
func (e *Engine) locate(env string) (string, error) {
	if rest, ok := strings.CutPrefix(env, "~/"); ok {
		env = filepath.Join(e.UserHome, rest)
	}
	if !strings.Contains(env, "/") && !pyenv.IsEnv(env) {
		for _, found := range e.discover() {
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

func sameFolder(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}
