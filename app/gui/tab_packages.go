package gui

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"metalready/app/engine"
	"metalready/app/state"
	"metalready/probes/model/report"
	"metalready/probes/pyenv"
)

// packagesTab lists what is installed and why, with the ways to change it.
func (u *ui) packagesTab(env report.Env) fyne.CanvasObject {
	return u.loading("Reading its packages…", func(ctx context.Context) (func() fyne.CanvasObject, error) {
		listing, err := u.engine.Inspect.Packages(ctx, env.Path)
		return func() fyne.CanvasObject { return u.packageList(env, listing.Packages) }, err
	})
}

func (u *ui) packageList(env report.Env, all []report.Installed) fyne.CanvasObject {
	// The user's own come first.
	rank := map[report.Origin]int{report.Asked: 0, report.ByHand: 1, report.OfStack: 2, report.Needed: 3}
	slices.SortStableFunc(all, func(a, b report.Installed) int { return rank[a.Origin] - rank[b.Origin] })
	shown := all
	var chosen report.Installed
	upgrade := widget.NewButton("Upgrade", func() { u.upgrade(env.Path, chosen.Name) })
	remove := widget.NewButton("Remove", func() { u.uninstall(env.Path, chosen) })
	list := widget.NewList(func() int { return len(shown) }, newPackageRow, func(i widget.ListItemID, row fyne.CanvasObject) { row.(*packageRow).set(shown[i]) })
	list.OnSelected = func(i widget.ListItemID) {
		chosen = shown[i]
		upgrade.Enable()
		remove.Enable()
	}
	search := u.newField("", "Search "+report.Count(len(all), "package"))
	search.OnChanged = func(query string) {
		shown = slices.DeleteFunc(slices.Clone(all), func(p report.Installed) bool {
			return !strings.Contains(p.Name, strings.ToLower(strings.TrimSpace(query)))
		})
		list.UnselectAll()
		list.Refresh()
		upgrade.Disable()
		remove.Disable()
	}
	upgrade.Disable()
	remove.Disable()
	u.page.find = func() { u.window.Canvas().Focus(search) }
	buttons, top := container.NewHBox(), container.NewVBox()
	if top.Add(container.NewBorder(nil, nil, nil, buttons, search)); env.Managed {
		buttons.Objects = []fyne.CanvasObject{widget.NewButton("Add…", func() { u.askForPackages(env.Path) }), upgrade, remove, u.menuButton("Whole List", u.wholeListItems(env.Path))}
	}
	if env.Managed && slices.ContainsFunc(all, func(p report.Installed) bool { return p.Origin == report.ByHand }) {
		top.Add(offer(widget.NewButton("Keep Them…", func() { u.keep(env.Path) }), "Some packages were installed by hand. Keep them, and they are part of every repair and export."))
	}
	return container.NewBorder(top, nil, nil, nil, list)
}

func (u *ui) wholeListItems(env string) func() []*fyne.MenuItem {
	return func() []*fyne.MenuItem {
		return []*fyne.MenuItem{
			fyne.NewMenuItem("Upgrade Every Package That You Asked For…", func() { u.upgradeAsked(env) }),
			fyne.NewMenuItem("Upgrade the Framework to Its Latest Tested Versions…", func() { u.change(report.Action{ID: report.ActionUpgrade}, env) }),
			fyne.NewMenuItem("Keep What Was Installed by Hand…", func() { u.keep(env) }),
		}
	}
}

// packageRow is one package in the list, which reuses it for others while scrolling.
type packageRow struct {
	widget.BaseWidget
	name, version, why *widget.RichText
}

func newPackageRow() fyne.CanvasObject {
	r := &packageRow{name: clipped(paragraph("")), version: clipped(paragraph("")), why: clipped(muted(""))}
	r.ExtendBaseWidget(r)
	return r
}

func (r *packageRow) CreateRenderer() fyne.WidgetRenderer {
	return widget.NewSimpleRenderer(container.NewBorder(nil, nil, container.NewHBox(sized(r.name, 190, 0), sized(r.version, 100, 0)), nil, r.why))
}

func (r *packageRow) set(pkg report.Installed) {
	setText(r.name, pkg.Name)
	setText(r.version, pkg.Version)
	setText(r.why, pkg.Why()+" ("+pkg.Manager+")")
}

func (u *ui) askForPackages(env string) {
	s := u.openSheet("Add packages to " + filepath.Base(env))
	names := u.newField("", "pandas scikit-learn")
	conda := widget.NewCheck("From conda-forge, which also has programs such as ffmpeg", func(bool) { s.outdate() })
	s.submit = func() {
		wanted := strings.Fields(strings.ReplaceAll(names.Text, ", ", " "))
		if len(wanted) > 0 {
			s.drive(u.adding(env, engine.AddOptions{Requirements: wanted, Conda: conda.Checked}))
		}
	}
	names.OnChanged = func(string) { s.outdate() }
	names.OnSubmitted = func(string) { press(s.ahead) }
	fromFile := widget.NewButton("From a Requirements File…", func() {
		s.close()
		u.pickFile(func(path string) { u.add(env, engine.AddOptions{Files: []string{path}}) })
	})
	fromFolder := widget.NewButton("From My Own Package's Folder…", func() {
		s.close()
		u.pickFolder(func(path string) { u.add(env, engine.AddOptions{Editable: []string{path}}) })
	})
	s.form.Objects = []fyne.CanvasObject{names, conda}
	s.idle = column(muted("Name them as you would for pip. You see what would change before anything does."), container.NewHBox(fromFile, fromFolder))
	s.outdate()
	u.window.Canvas().Focus(names)
}

func (u *ui) add(env string, options engine.AddOptions) { u.drive(u.adding(env, options)) }

func (u *ui) adding(env string, options engine.AddOptions) (flow, planning) {
	f := flowOf(report.ActionAdd)
	f.request = &state.Request{Env: env, Packages: options.Requirements, Conda: options.Conda, Files: options.Files, Editable: options.Editable}
	return f, func(ctx context.Context, choices engine.Choices) (*engine.Change, error) {
		chosen := options
		chosen.PackageOptions = choices.ForPackages(env)
		return u.engine.PlanAdd(ctx, chosen)
	}
}

func (u *ui) upgrade(env, name string) {
	u.openSheet("Upgrade " + name).drive(u.acting(flowOf(report.ActionUpgrade), report.Action{ID: report.ActionUpgrade, Packages: []string{name}}, env))
}

func (u *ui) upgradeAsked(env string) {
	u.drive(flowOf(report.ActionUpgrade), func(ctx context.Context, choices engine.Choices) (*engine.Change, error) {
		return u.engine.PlanUpgrade(ctx, engine.UpgradeOptions{PackageOptions: choices.ForPackages(env)})
	})
}

func (u *ui) uninstall(env string, pkg report.Installed) {
	f := flow{verb: "Remove", title: "Removing packages", takesIndex: true}
	u.openSheet("Remove "+pkg.Name).drive(f, func(ctx context.Context, choices engine.Choices) (*engine.Change, error) {
		options := engine.UninstallOptions{PackageOptions: choices.ForPackages(env), Names: []string{pkg.Name}, Conda: pkg.Manager == pyenv.Conda}
		return u.engine.PlanUninstall(ctx, options)
	})
}

func (u *ui) keep(env string) {
	f := flow{verb: "Keep", title: "Keeping", takesIndex: true}
	u.drive(f, func(ctx context.Context, choices engine.Choices) (*engine.Change, error) {
		return u.engine.PlanKeep(ctx, choices.ForPackages(env))
	})
}
