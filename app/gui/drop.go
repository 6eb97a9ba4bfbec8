package gui

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"

	"metalready/app/engine"
	"metalready/app/home"
	"metalready/app/inspect"
	"metalready/app/runs"
	"metalready/probes/base/plainfile"
	"metalready/probes/model/report"
	"metalready/probes/project"
	"metalready/probes/pyenv"
)

func (u *ui) dropped(_ fyne.Position, items []fyne.URI) {
	var paths []string
	for _, item := range items {
		paths = append(paths, item.Path())
	}
	if len(paths) > 0 {
		u.whenIdle(func() { u.take(paths) })()
	}
}

// use is something that can be done with what was dropped.
type use struct {
	label, about string
	do           func()
}

// take works out what some files are, and asks if there is more than one thing to do with them.
func (u *ui) take(paths []string) {
	if u.droppedHandOver(paths[0]) {
		return
	}
	uses := u.usesOf(paths)
	if len(uses) == 1 {
		uses[0].do()
		return
	}
	var offers []fyne.CanvasObject
	for _, use := range uses {
		offers = append(offers, offer(widget.NewButton(use.label, use.do), use.about))
	}
	u.show(page{title: "What would you like to do with " + filepath.Base(paths[0]) + "?", body: scrolling(card(offers...)), back: widget.NewButton("Cancel", u.showHome)})
}

func (u *ui) usesOf(paths []string) []use {
	path, chosen := paths[0], u.shelf.current()
	build := use{"Build an Environment", "Work out what it needs, and make an environment in which it runs.", func() { u.planProject(engine.ProjectOptions{Paths: paths}) }}
	read := u.page.drop
	if read == nil {
		read = func(path string) { u.explainFile(path, inspect.ExplainOptions{}) }
	}
	explain := use{"Explain Its Error", "Read it as the output of something that failed, and name the cause.", func() { read(path) }}
	info, err := os.Stat(path)
	switch kind := strings.ToLower(filepath.Ext(path)); {
	case err != nil:
		return []use{explain}
	case info.IsDir():
		return u.usesOfFolder(path, build)
	case kind == ".py" || kind == ".ipynb":
		uses := []use{build}
		if chosen != nil && !isBare(*chosen) && len(paths) == 1 {
			run := func() { u.showRunForm(runs.Options{Env: chosen.Path, Program: path}) }
			uses = []use{{"Run It…", "Run it in " + chosen.Name + " or another environment, and learn whether it used the GPU.", run}, build}
		}
		if kind == ".ipynb" && holdsAnError(path) {
			uses = append(uses, explain)
		}
		return uses
	case slices.Contains([]string{".toml", ".yml", ".yaml", ".lock"}, kind):
		return []use{build}
	}
	// A log is a .txt too, so the content has to tell.
	readable := shareOfRequirements(path)
	if readable <= 0.5 {
		return []use{explain}
	}
	uses := []use{build}
	if chosen != nil && chosen.Managed {
		add := func() {
			u.add(engine.AddOptions{PackageOptions: u.packageOptions(chosen.Path), Files: paths})
		}
		uses = append(uses, use{"Add Its Packages", "Add what it lists to " + chosen.Name + ".", add})
	}
	if readable <= 0.75 {
		uses = append(uses, explain)
	}
	return uses
}

func (u *ui) usesOfFolder(path string, build use) []use {
	look := func(prefix string) use {
		return use{"Look at Its Environment", "It has one already, in " + prefix + ". See what state that is in.", func() { u.adopt(prefix) }}
	}
	if pyenv.IsEnv(path) {
		return []use{look(path)}
	}
	uses := []use{build}
	for _, prefix := range pyenv.OfProject(u.engine.Inspect.System, u.engine.Inspect.UserHome, path) {
		uses = append(uses, look(prefix))
	}
	return uses
}

// adopt shows an environment's page, and lists it from now on if it is not in the usual places.
func (u *ui) adopt(prefix string) {
	if at := slices.IndexFunc(u.shelf.envs, func(env report.Env) bool { return home.SameFolder(env.Path, prefix) }); at >= 0 {
		prefix = u.shelf.envs[at].Path
	} else {
		u.shelf.dropped = append(u.shelf.dropped, inspect.Found(prefix))
	}
	u.shelf.chosen = prefix
	u.showHome()
}

func holdsAnError(notebook string) bool {
	text, _ := plainfile.Read(notebook, 64<<20)
	return bytes.Contains(text, []byte(`"ename"`))
}

// shareOfRequirements gives the share of a file's lines that pip would understand.
func shareOfRequirements(path string) float64 {
	list, err := project.ReadList(path)
	if err != nil || len(list.Lines) == 0 {
		return 0
	}
	readable := slices.DeleteFunc(slices.Clone(list.Lines), func(line project.Line) bool { return line.Kind == project.Unreadable })
	return float64(len(readable)) / float64(len(list.Lines))
}
