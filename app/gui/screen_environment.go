package gui

import (
	"context"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"metalready/probes/base/lists"
	"metalready/probes/model/report"
)

// showFirst opens on the guided path until there is an environment of ours. It reads next to
// nothing, so that the window is there at once.
func (u *ui) showFirst() {
	if u.shelf.envs, u.shelf.listed = u.engine.Inspect.Named(), false; len(u.shelf.envs) == 0 {
		u.showMachine()
	} else {
		u.showChosen()
	}
	u.oncePainted(u.refresh)
}

// oncePainted keeps work from competing with the drawing of what was just shown. What is posted
// runs just before a frame, so the second post runs after one.
func (u *ui) oncePainted(do func()) { u.post(func() { u.post(do) }) }

// showHome goes back to the environment that was last in view. After a job it waits for a new list,
// so that no old verdict is shown.
func (u *ui) showHome() {
	if u.shelf.fresh {
		u.showEnvironment(u.shelf.chosen)
		return
	}
	u.page.step = offPath
	u.wait("Looking at the environments…", func(context.Context) func() {
		envs := u.engine.Inspect.Envs().Envs
		return func() {
			u.shelf.set(envs)
			u.showEnvironment(u.shelf.chosen)
		}
	})
}

func (u *ui) showEnvironment(path string) {
	u.shelf.chosen = path
	u.showChosen()
	if u.shelf.listed {
		u.examineChosen()
	}
}

// tab is a part of an environment's page.
type tab struct {
	title string
	body  func(report.Env) fyne.CanvasObject
}

func (u *ui) tabsOf(env report.Env) []tab {
	first, packages, checks := tab{"Runs", u.runsTab}, tab{"Packages", u.packagesTab}, tab{"Checks", u.checksTab}
	if env.Project != nil {
		first.title = "Project and runs"
	}
	switch {
	case isBare(env):
		return []tab{packages}
	case !env.Managed:
		return []tab{first, packages, checks}
	}
	return []tab{first, packages, checks, {"History", u.historyTab}}
}

func (u *ui) showProject(env string) {
	u.shelf.chosen, u.shelf.tab = env, projectTab
	u.showHome()
}

func (u *ui) showTab(index int) {
	u.shelf.tab = index
	u.showChosen()
}

func (u *ui) showChosen() {
	u.log = nil
	if u.shelf.current() == nil {
		about := muted("No Python environment was found. Make a new one, or drop the folder of one on this window.")
		u.show(page{place: "Environments", title: "Environments", body: scrolling(append(u.takeNotices(), about)...), primary: primary("New Environment", u.showMachine)})
		return
	}
	env := *u.shelf.current()
	tabs := u.tabsOf(env)
	u.shelf.chosen, u.shelf.tab = env.Path, min(u.shelf.tab, len(tabs)-1)
	notices, verdict, body, next := column(), container.NewStack(), container.NewStack(), primary("", nil)
	where := clipped(muted(""))
	p := page{env: env.Path, primary: next, others: u.alwaysOffered(env), arrows: func(key fyne.KeyName) { u.moveBy(key, len(tabs)) }}
	var shown standing
	p.shelfChanged = func() {
		at := u.shelf.find(env.Path)
		if at < 0 { // it was removed from outside
			u.showChosen()
			return
		}
		now := u.shelf.envs[at]
		setText(where, strings.TrimSuffix(now.Path+"  ·  "+report.List(now.Packages), "  ·  "))
		added := u.takeNotices()
		if s := u.shelf.standingOf(now); s.sentence != shown.sentence || added != nil {
			shown, verdict.Objects, notices.Objects = s, []fyne.CanvasObject{verdictBanner(s.status, s.word, s.sentence)}, append(notices.Objects, added...)
			next.Text, next.OnTapped = s.next.Label, u.perform(s.next, env.Path, flow{})
			for _, other := range p.others {
				other.Hidden = other.Text == next.Text
			}
			if u.page.body == p.body {
				u.window.Content().Refresh()
			}
		}
	}
	title := container.NewBorder(nil, nil, nil, container.NewCenter(u.menusOf(env)), tight(clipped(heading(env.Name)), where))
	titles := lists.Map(tabs, func(t tab) string { return t.title })
	p.body = container.NewBorder(container.NewVBox(title, notices, verdict, tabBar(titles, u.shelf.tab, u.showTab)), nil, nil, nil, body)
	p.shelfChanged()
	u.show(p)
	fill := func() {
		if u.page.body == p.body {
			body.Add(tabs[u.shelf.tab].body(env)) // after show, which would abandon what the tab starts
			body.Refresh()
		}
	}
	if u.shelf.listed {
		fill()
	} else {
		u.oncePainted(fill)
	}
}

func (u *ui) alwaysOffered(env report.Env) []*widget.Button {
	if isBare(env) {
		return nil
	}
	return []*widget.Button{
		widget.NewButton("Export Bundle…", func() { u.showBundle(env.Path, nil, u.showHome) }),
		u.actionButton(report.ActionRepair, env.Path),
	}
}

func (u *ui) menusOf(env report.Env) fyne.CanvasObject {
	menus := container.NewHBox()
	if env.Managed {
		menus.Add(u.menuButton("Open in", func() []*fyne.MenuItem { return u.openItems(env) }))
		menus.Add(u.menuButton("More", func() []*fyne.MenuItem { return u.moreItems(*u.shelf.current()) }))
	}
	return menus
}

// tabBar is made of buttons, which unlike Fyne's tabs can be reached by keyboard.
func tabBar(titles []string, shown int, show func(int)) fyne.CanvasObject {
	bar := container.NewHBox()
	for i, title := range titles {
		mark := newPanel(theme.ColorNamePrimary, 0xff, 1)
		button := &widget.Button{Text: title, Importance: widget.LowImportance, OnTapped: func() { show(i) }}
		mark.Hidden = i != shown
		bar.Add(container.New(layout.NewCustomPaddedVBoxLayout(0), button, sized(mark, 0, 3)))
	}
	return container.New(layout.NewCustomPaddedVBoxLayout(0), bar, widget.NewSeparator())
}

func (u *ui) moveBy(key fyne.KeyName, tabs int) {
	if by := map[fyne.KeyName]int{fyne.KeyUp: -1, fyne.KeyDown: 1}[key]; by != 0 {
		u.sidebar.step(by)
	} else if next, moved := tabAfter(key, u.shelf.tab, tabs); moved {
		u.showTab(next)
	}
}

// tabAfter gives the tab that an arrow key leads to.
func tabAfter(key fyne.KeyName, shown, tabs int) (next int, moved bool) {
	by := map[fyne.KeyName]int{fyne.KeyLeft: -1, fyne.KeyRight: 1}[key]
	return (shown + tabs + by) % tabs, by != 0
}

func (u *ui) takeNotices() (shown []fyne.CanvasObject) {
	for _, text := range u.notices {
		shown = append(shown, notice("warn", text))
	}
	if u.crashed {
		export := widget.NewButton("Export Bundle…", func() { u.showBundle("", nil, u.showHome) })
		text := paragraph("MetalReady crashed the last time it ran. A diagnostic bundle holds the details.")
		shown = append(shown, tinted(theme.ColorNameWarning, container.NewBorder(nil, nil, nil, export, marked("warn", text))))
	}
	u.notices, u.crashed = nil, false
	return shown
}
