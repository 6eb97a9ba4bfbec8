package gui

import (
	"context"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"metalready/app/inspect"
	"metalready/probes/model/report"
)

// showFirst opens on the guided path until there is an environment of ours.
func (u *ui) showFirst() {
	if envs, _ := u.engine.Inspect.Managed(); len(envs) == 0 {
		u.showMachine()
	} else {
		u.showEnvironments(envs)
	}
}

func (u *ui) showHome() {
	envs, _ := u.engine.Inspect.Managed()
	u.showEnvironments(envs)
}

// showEnvironments shows the app's own at once, and the others when they have been found.
func (u *ui) showEnvironments(envs []report.Env) {
	list := widget.NewList(func() int { return len(envs) }, func() fyne.CanvasObject { return newEnvRow(u) },
		func(i widget.ListItemID, row fyne.CanvasObject) { row.(*envRow).set(envs[i]) })
	list.HideSeparators = true
	list.OnSelected = func(widget.ListItemID) { list.UnselectAll() }
	notices := column(u.takeNotices()...)
	u.log = nil
	u.show(page{
		title: "Environments", body: container.NewBorder(notices, nil, nil, nil, list),
		others: []*widget.Button{
			widget.NewButton("Compare Speeds", u.showSpeeds),
			widget.NewButton("Diagnose a Folder…", func() { u.pickFolder(u.diagnose) }),
			primary("New Environment", u.showMachine),
		},
	})
	u.background(func(context.Context) func() {
		found := u.engine.Inspect.Envs()
		return func() {
			envs = found.Envs
			for _, note := range found.Notes {
				notices.Add(notice("note", note))
			}
			list.Refresh()
			if len(found.Notes) > 0 {
				u.window.Content().Refresh()
			}
		}
	})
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

// envRow is one environment in the list, which reuses it for others while scrolling.
type envRow struct {
	widget.BaseWidget
	env                   report.Env
	icon                  *widget.Icon
	name, standing, where *widget.RichText
	open, more            *widget.Button
	content               fyne.CanvasObject
}

func newEnvRow(u *ui) *envRow {
	r := &envRow{icon: widget.NewIcon(nil), name: strong(""), standing: paragraph(""), where: muted("")}
	for _, text := range []*widget.RichText{r.name, r.standing, r.where} {
		unwrapped(text).Truncation = fyne.TextTruncateEllipsis
	}
	r.open = u.menuButton("Open in", func() []*fyne.MenuItem { return u.openItems(r.env) })
	r.more = u.menuButton("More", func() []*fyne.MenuItem { return u.moreItems(r.env) })
	buttons := container.NewHBox(
		widget.NewButton("Check", func() { u.check(inspect.CheckOptions{Env: r.env.Path}) }),
		widget.NewButton("Diagnose", func() { u.diagnose(r.env.Path) }),
		widget.NewButton("Repair environment", func() { u.repair(r.env.Path) }),
		r.open, r.more,
	)
	words := container.NewBorder(nil, nil, container.NewVBox(inset(r.icon, 5, 0)), nil, tight(r.name, r.standing, r.where))
	r.content = inset(card(words, inset(buttons, 2, 28)), 2, 0)
	r.ExtendBaseWidget(r)
	return r
}

func (r *envRow) CreateRenderer() fyne.WidgetRenderer { return widget.NewSimpleRenderer(r.content) }

func (r *envRow) set(env report.Env) {
	status, standing := "note", env.Standing()
	switch last := env.LastCheck; {
	case !env.Managed:
		standing = "Found through " + env.Source + ". MetalReady never changes it."
	case env.Project != nil && env.Project.Changed:
		status, standing = "warn", "What its project needs has changed. Apply that from More."
	case last != nil && last.OutOfDate != "":
		status = "warn"
	case last != nil:
		status = string(last.Verdict)
	}
	_, icon := look(status)
	r.env, r.open.Hidden, r.more.Hidden = env, !env.Managed, !env.Managed
	r.icon.Resource = icon
	for text, value := range map[*widget.RichText]string{
		r.name: env.Name, r.standing: standing, r.where: strings.TrimSuffix(env.Path+"  ·  "+report.List(env.Packages), "  ·  "),
	} {
		text.Segments[0].(*widget.TextSegment).Text = value
	}
	r.content.Refresh()
}
