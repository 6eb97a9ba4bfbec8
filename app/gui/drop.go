package gui

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"metalready/app/engine"
	"metalready/probes/project"
	"metalready/probes/pyenv"
)

// dropped diagnoses an environment, builds one for a project, a lock or a pack, and explains anything else.
func (u *ui) dropped(_ fyne.Position, items []fyne.URI) {
	if len(items) == 0 || u.working {
		return
	}
	var paths []string
	for _, item := range items {
		paths = append(paths, item.Path())
	}
	switch info, err := os.Stat(paths[0]); {
	case u.droppedHandOver(paths[0]):
	case pyenv.IsEnv(paths[0]):
		u.diagnose(paths[0])
	case err == nil && info.IsDir():
		u.planProject(engine.ProjectOptions{Paths: paths[:1]})
	case isOfAProject(paths[0]):
		u.planProject(engine.ProjectOptions{Paths: paths})
	default:
		u.explainFile(paths[0])
	}
}

// isOfAProject goes by the content where the name does not tell, since a log is a .txt too.
func isOfAProject(path string) bool {
	if slices.Contains([]string{".py", ".ipynb", ".toml", ".yml", ".yaml", ".lock"}, strings.ToLower(filepath.Ext(path))) {
		return true
	}
	list, err := project.ReadList(path)
	if err != nil {
		return false
	}
	unreadable := len(slices.DeleteFunc(slices.Clone(list.Lines), func(line project.Line) bool { return line.Kind != project.Unreadable }))
	return 4*unreadable < len(list.Lines)
}
