package home

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"metalready/app/state"
	"metalready/probes/base/lists"
	"metalready/probes/model/report"
	"metalready/probes/project"
	"metalready/probes/pyenv"
)

// aroundPath gives the environment of the nearest project that holds a file or folder. Its Path
// is "" if there is none. A folder where all kinds of things land, such as the home folder or
// Downloads, is no project: an environment that was built from a script there is for that script alone.
func (h *Home) aroundPath(path string) (Target, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return Target{}, nil //nolint:nilerr // a current folder that has been deleted is in no project
	}
	records := h.projectRecords()
	ofFile := slices.DeleteFunc(slices.Clone(records), func(record *state.Record) bool {
		return !slices.ContainsFunc(record.Project.Files, func(file string) bool { return SameFolder(file, path) })
	})
	if len(ofFile) > 0 {
		return h.chosenAmong(ofFile, path), nil
	}
	for folder := path; folder != "/"; folder = filepath.Dir(folder) {
		if project.HoldsAnything(folder) {
			continue
		}
		if t, err := h.ofProject(folder, records); t.Path != "" || err != nil {
			return t, err
		}
	}
	if real, err := filepath.EvalSymlinks(path); err == nil && real != path {
		return h.aroundPath(real)
	}
	return Target{}, nil
}

// projectRecords lists the environments that were built from projects, the one last set up first.
func (h *Home) projectRecords() []*state.Record {
	records, _ := h.State.Records() // one that cannot be read names no project
	return slices.DeleteFunc(records, func(record *state.Record) bool { return record.Project == nil || record.Replaced() })
}

// ofProject gives the environment that was built from a folder, or else one that another tool made for it.
func (h *Home) ofProject(folder string, records []*state.Record) (Target, error) {
	built := slices.DeleteFunc(slices.Clone(records), func(record *state.Record) bool { return !SameFolder(record.Project.Folder, folder) })
	if len(built) > 0 {
		return h.chosenAmong(built, folder), nil
	}
	if info, _ := os.Stat(folder); info == nil || !info.IsDir() {
		return Target{}, nil
	}
	switch envs := pyenv.OfProject(h.System, h.UserHome, folder); len(envs) {
	case 0:
		return Target{}, nil
	case 1:
		t := h.atPath(envs[0])
		t.Chosen = fmt.Sprintf("Using %s, the environment of the project in %s.", t.Argument(), folder)
		return t, nil
	default:
		return Target{}, severalEnvironments(folder, envs)
	}
}

func (h *Home) chosenAmong(records []*state.Record, place string) Target {
	t := Target{Path: records[0].Path, Record: records[0]}
	t.Chosen = fmt.Sprintf("Using %s, the environment of the project in %s.", t.Record.Name, place)
	if len(records) > 1 {
		t.rivals = lists.Map(records[1:], func(record *state.Record) string { return record.Name })
		t.Chosen += " It was set up after " + report.Few(t.rivals) + ", which --env can name."
	}
	return t
}

func severalEnvironments(folder string, envs []string) error {
	return report.BadRequest("The project in "+folder+" has several environments", "Name one with --env: "+strings.Join(envs, ", "))
}

// FindOursSurely is FindOurs for a command that cannot be taken back. It does not choose among a project's environments.
func (h *Home) FindOursSurely(env string) (*state.Record, error) {
	if t, err := h.Find(env); err == nil && t.rivals != nil {
		return nil, severalEnvironments(t.Record.Project.Folder, append([]string{t.Record.Name}, t.rivals...))
	}
	return h.FindOurs(env)
}
