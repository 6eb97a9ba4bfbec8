package gui

import (
	"bytes"
	"context"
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
		u.take(paths)
	}
}

// use is something that can be done with what was dropped.
type use struct {
	label, about string
	do           func()
}

// take works out what some files are, and asks if there is more than one thing to do with them.
func (u *ui) take(paths []string) {
	d := drop{ui: u, paths: paths, explain: u.page.drop}
	if d.explain == nil {
		d.explain = func(path string) { u.explainFile(path, inspect.ExplainOptions{}) }
	}
	if chosen := u.shelf.current(); chosen != nil {
		d.chosen = new(*chosen)
	}
	u.page.step = offPath
	u.wait("Looking at "+filepath.Base(paths[0])+"…", func(ctx context.Context) func() {
		uses := d.uses(ctx)
		return func() { u.offerUses(paths[0], uses) }
	})
}

func (u *ui) offerUses(path string, uses []use) {
	if len(uses) == 1 {
		uses[0].do()
		return
	}
	var offers []fyne.CanvasObject
	for _, use := range uses {
		offers = append(offers, offer(widget.NewButton(use.label, use.do), use.about))
	}
	u.show(page{title: "What would you like to do with " + filepath.Base(path) + "?", body: scrolling(card(offers...)), back: widget.NewButton("Cancel", u.showHome)})
}

// drop is some files, and where the user was when they came.
type drop struct {
	ui      *ui
	paths   []string
	chosen  *report.Env // nil if there is none
	explain func(path string)
}

func (d drop) uses(ctx context.Context) []use {
	u, paths, path, chosen := d.ui, d.paths, d.paths[0], d.chosen
	if options, is := asHandOver(ctx, path); is {
		return []use{{label: "Set It Up", do: func() { u.planRebuild(options) }}}
	}
	build := use{"Build an Environment", "Work out what it needs, and make an environment in which it runs.", func() { u.planProject(paths...) }}
	explain := use{"Explain Its Error", "Read it as the output of something that failed, and name the cause.", func() { d.explain(path) }}
	info, err := os.Stat(path)
	switch kind := strings.ToLower(filepath.Ext(path)); {
	case err != nil:
		return []use{explain}
	case info.IsDir():
		return u.usesOfFolder(ctx, path, build)
	case kind == ".py" || kind == ".ipynb":
		uses := []use{build}
		if chosen != nil && !isBare(*chosen) && len(paths) == 1 {
			run := func() { u.showRunForm(runs.Options{Env: chosen.Path, Program: path, Dir: filepath.Dir(path)}) }
			uses = []use{{"Run It…", "Run it in " + chosen.Name + " or another environment, and learn whether it used the GPU.", run}, build}
		}
		if kind == ".ipynb" && holdsAnError(ctx, path) {
			uses = append(uses, explain)
		}
		return uses
	case slices.Contains([]string{".toml", ".yml", ".yaml", ".lock", ".zip"}, kind):
		return []use{build}
	}
	// A log is a .txt too, so the content has to tell.
	readable := shareOfRequirements(ctx, path)
	if readable <= 0.5 {
		return []use{explain}
	}
	uses := []use{build}
	if chosen != nil && chosen.Managed {
		add := func() {
			u.add(chosen.Path, engine.AddOptions{Files: paths})
		}
		uses = append(uses, use{"Add Its Packages", "Add what it lists to " + chosen.Name + ".", add})
	}
	if readable <= 0.75 {
		uses = append(uses, explain)
	}
	return uses
}

func (u *ui) usesOfFolder(_ context.Context, path string, build use) []use {
	look := func(prefix string) use {
		return use{"Look at Its Environment", "It has one already, in " + prefix + ". See what state that is in.", func() { u.adopt(prefix) }}
	}
	if pyenv.IsEnv(path) {
		return []use{look(path)}
	}
	var uses []use
	for _, env := range u.engine.Inspect.Envs().Envs {
		if env.Project != nil && home.SameFolder(env.Project.Folder, path) {
			uses = append(uses, use{"Open Its Page", "It has the environment " + env.Name + " already. Run its code there.", func() { u.showProject(env.Path) }})
		}
	}
	uses = append(uses, build)
	for _, prefix := range pyenv.OfProject(u.engine.Inspect.System, u.engine.Inspect.UserHome, path) {
		uses = append(uses, look(prefix))
	}
	return uses
}

// adopt shows an environment's page, and lists it from now on if it is not in the usual places.
func (u *ui) adopt(prefix string) {
	known := slices.Clone(u.shelf.envs)
	u.wait("Reading its files…", func(context.Context) func() {
		at := slices.IndexFunc(known, func(env report.Env) bool { return home.SameFolder(env.Path, prefix) })
		if at >= 0 {
			return func() { u.showEnvironment(known[at].Path) }
		}
		found := inspect.Found(prefix)
		return func() {
			u.shelf.dropped, u.shelf.chosen, u.shelf.fresh = append(u.shelf.dropped, found), prefix, false
			u.showHome()
		}
	})
}

func holdsAnError(_ context.Context, notebook string) bool {
	text, _ := plainfile.Read(notebook, 64<<20)
	return bytes.Contains(text, []byte(`"ename"`))
}

// shareOfRequirements gives the share of a file's lines that pip would understand.
func shareOfRequirements(_ context.Context, path string) float64 {
	list, err := project.ReadList(path)
	if err != nil || len(list.Lines) == 0 {
		return 0
	}
	readable := slices.DeleteFunc(slices.Clone(list.Lines), func(line project.Line) bool { return line.Kind == project.Unreadable })
	return float64(len(readable)) / float64(len(list.Lines))
}
