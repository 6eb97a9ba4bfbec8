package gui

import (
	"context"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/dialog"
	"fyne.io/fyne/v2/widget"

	"metalready/app/engine"
	"metalready/app/job"
	"metalready/probes/model/report"
	"metalready/probes/pyenv"
)

// showPackages lists what is installed and why, with the ways to change it.
func (u *ui) showPackages(env string) {
	u.page.step = offPath
	u.wait("Reading its packages…", func(ctx context.Context) func() {
		listing, err := u.engine.Inspect.Packages(ctx, env)
		return func() {
			if err != nil {
				u.showResult(job.Failure(err), flow{})
				return
			}
			u.show(u.packagesPage(env, listing))
		}
	})
}

func (u *ui) packagesPage(env string, listing *report.Report) page {
	// The user's own come first.
	rank := map[report.Origin]int{report.Asked: 0, report.ByHand: 1, report.OfStack: 2, report.Needed: 3}
	all := slices.Clone(listing.Packages)
	slices.SortStableFunc(all, func(a, b report.Installed) int { return rank[a.Origin] - rank[b.Origin] })
	shown, options := all, engine.PackageOptions{Env: env}
	var chosen report.Installed
	upgrade := widget.NewButton("Upgrade", func() { u.upgrade(engine.UpgradeOptions{PackageOptions: options, Names: []string{chosen.Name}}) })
	uninstall := widget.NewButton("Uninstall", func() {
		u.planChange(flow{verb: "Uninstall", title: "Uninstalling"}, func(ctx context.Context) (*engine.Change, error) {
			return u.engine.PlanUninstall(ctx, engine.UninstallOptions{PackageOptions: options, Names: []string{chosen.Name}, Conda: chosen.Manager == pyenv.Conda})
		})
	})
	list := widget.NewList(func() int { return len(shown) }, newPackageRow, func(i widget.ListItemID, row fyne.CanvasObject) { row.(*packageRow).set(shown[i]) })
	list.OnSelected = func(i widget.ListItemID) {
		chosen = shown[i]
		upgrade.Enable()
		uninstall.Enable()
	}
	search := &widget.Entry{PlaceHolder: "Search the packages"}
	search.OnChanged = func(query string) {
		shown = slices.DeleteFunc(slices.Clone(all), func(p report.Installed) bool {
			return !strings.Contains(p.Name, strings.ToLower(strings.TrimSpace(query)))
		})
		list.UnselectAll()
		list.Refresh()
		upgrade.Disable()
		uninstall.Disable()
	}
	upgrade.Disable()
	uninstall.Disable()
	top := container.NewVBox(search)
	for _, finding := range listing.Findings {
		top.Add(notice("warn", finding.Title+". "+finding.Fix))
	}
	more := u.menuButton("More", func() []*fyne.MenuItem {
		return []*fyne.MenuItem{
			fyne.NewMenuItem("Add From a Requirements File…", func() {
				u.pickFile(func(path string) { u.add(engine.AddOptions{PackageOptions: options, Files: []string{path}}) })
			}),
			fyne.NewMenuItem("Upgrade All That You Asked For…", func() { u.upgrade(engine.UpgradeOptions{PackageOptions: options}) }),
			fyne.NewMenuItem("Upgrade to This Release's Pins…", func() { u.upgrade(engine.UpgradeOptions{PackageOptions: options, Pins: true}) }),
			fyne.NewMenuItem("Keep What Was Installed by Hand…", func() {
				u.planChange(flow{verb: "Keep", title: "Keeping"}, func(ctx context.Context) (*engine.Change, error) { return u.engine.PlanKeep(ctx, options) })
			}),
		}
	})
	return page{
		title: "Packages in " + listing.Env.Name, body: container.NewBorder(top, nil, nil, nil, list), back: widget.NewButton("Back", u.showHome),
		others: []*widget.Button{more, upgrade, uninstall}, primary: primary("Add…", func() { u.askForPackages(env) }),
	}
}

// packageRow is one package in the list, which reuses it for others while scrolling.
type packageRow struct {
	widget.BaseWidget
	name, version, why *widget.RichText
}

func newPackageRow() fyne.CanvasObject {
	r := &packageRow{name: paragraph(""), version: paragraph(""), why: muted("")}
	for _, text := range []*widget.RichText{r.name, r.version, r.why} {
		unwrapped(text).Truncation = fyne.TextTruncateEllipsis
	}
	r.ExtendBaseWidget(r)
	return r
}

func (r *packageRow) CreateRenderer() fyne.WidgetRenderer {
	return widget.NewSimpleRenderer(container.NewBorder(nil, nil, container.NewHBox(sized(r.name, 210, 0), sized(r.version, 110, 0)), nil, r.why))
}

func (r *packageRow) set(pkg report.Installed) {
	setText(r.name, pkg.Name)
	setText(r.version, pkg.Version)
	setText(r.why, pkg.Manager+", "+pkg.Why())
}

func (u *ui) askForPackages(env string) {
	entry, conda := &widget.Entry{PlaceHolder: "pandas scikit-learn"}, widget.NewCheck("From conda-forge", nil)
	form := dialog.NewForm("Add packages", "Continue", "Cancel", []*widget.FormItem{{Widget: sized(entry, 360, 0)}, {Widget: conda}}, func(ok bool) {
		if names := strings.Fields(strings.ReplaceAll(entry.Text, ", ", " ")); ok && len(names) > 0 {
			u.add(engine.AddOptions{PackageOptions: engine.PackageOptions{Env: env}, Requirements: names, Conda: conda.Checked})
		}
	}, u.window)
	entry.OnSubmitted = func(string) { form.Submit() }
	form.Show()
	u.window.Canvas().Focus(entry)
}

func (u *ui) add(options engine.AddOptions) {
	u.planChange(flow{verb: "Add", title: "Adding packages"}, func(ctx context.Context) (*engine.Change, error) { return u.engine.PlanAdd(ctx, options) })
}

func (u *ui) upgrade(options engine.UpgradeOptions) {
	u.planChange(flow{verb: "Upgrade", title: "Upgrading"}, func(ctx context.Context) (*engine.Change, error) { return u.engine.PlanUpgrade(ctx, options) })
}
