package gui

import (
	"cmp"
	"context"
	"errors"
	"os"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/dialog"
	"fyne.io/fyne/v2/widget"

	"metalready/app/engine"
	"metalready/probes/model/report"
	"metalready/probes/pyenv"
)

// useCard leads from a result into real work.
func (u *ui) useCard(env report.Env) fyne.CanvasObject {
	buttons := container.NewHBox(unwrapped(strong("Use it in")))
	for _, item := range u.openItems(env) {
		buttons.Add(widget.NewButton(item.Label, item.Action))
	}
	return card(buttons, u.copyable(env.Activate))
}

func (u *ui) openItems(env report.Env) []*fyne.MenuItem {
	options := func(program string) engine.OpenOptions { return engine.OpenOptions{Env: env.Path, Program: program} }
	return []*fyne.MenuItem{
		fyne.NewMenuItem("Terminal", func() { u.openIn(options(engine.Terminal)) }),
		fyne.NewMenuItem("JupyterLab", func() { u.openIn(options(engine.Jupyter)) }),
		fyne.NewMenuItem("VS Code", func() { // on the home folder, it would search all of it
			if env.Project != nil {
				u.openIn(options(engine.VSCode))
				return
			}
			u.pickFolder(func(folder string) {
				u.openIn(engine.OpenOptions{Env: env.Path, Program: engine.VSCode, Folder: folder})
			})
		}),
		fyne.NewMenuItem("PyCharm…", func() { u.showInterpreter(env.Path) }),
	}
}

// showInterpreter gives what PyCharm and other editors ask for.
func (u *ui) showInterpreter(env string) {
	u.aside(func(context.Context) func() {
		python := pyenv.Interpreter(env)
		return func() {
			how := paragraph("In PyCharm's settings, choose Add Interpreter → Add Local Interpreter, select an existing one, and paste this path.")
			u.open(dialog.NewCustom("Its Python interpreter", "OK", sized(container.NewVBox(how, u.copyable(python)), 480, 120), u.window))
		}
	})
}

// moreItems are what has no place on one of the page's tabs.
func (u *ui) moreItems(env report.Env) []*fyne.MenuItem {
	items := []*fyne.MenuItem{
		fyne.NewMenuItem("Rename…", func() { u.askForName(env) }),
		fyne.NewMenuItem(u.revealLabel(), func() { u.reveal(env.Path) }),
		fyne.NewMenuItemSeparator(),
		fyne.NewMenuItem("Export Its List of Packages…", func() { u.export(env.Path) }),
		fyne.NewMenuItem("Export a Pack That Installs Offline…", func() { u.exportPack(env, "") }),
		fyne.NewMenuItem("Export a Pack for Another Mac…", func() { u.askForRecording(func(folder string) { u.exportPack(env, folder) }) }),
		fyne.NewMenuItem("Copy the Command That Activates It", func() { u.app.Clipboard().SetContent(env.Activate) }),
	}
	if env.Guard != nil {
		guard := fyne.NewMenuItem("Guard Against the Plug-in's Wrong Numbers", func() { u.switchGuard(env.Path, !*env.Guard) })
		guard.Checked, items = *env.Guard, append(items, guard)
	}
	return append(items, fyne.NewMenuItemSeparator(), fyne.NewMenuItem("Delete This Environment…", func() { u.remove(env.Path) }))
}

// openIn opens an environment in another program, after installing that if need be.
func (u *ui) openIn(options engine.OpenOptions) {
	from, ready := u.page, report.New(report.Pass, "Nothing has to be installed.")
	f := flow{verb: "Install and Open", title: "Installing JupyterLab"}
	f.end = func(f flow, result *report.Report, err error) {
		if result == ready {
			u.launch(options, from)
			return
		}
		u.showOutcome(f, result, err)
		if err == nil && result.Verdict != report.Fail {
			u.launch(options, u.page)
		}
	}
	u.drive(f, func(ctx context.Context, _ engine.Choices) (*engine.Change, error) {
		first, err := u.engine.PlanOpen(ctx, options)
		return cmp.Or(first, &engine.Change{Report: ready}), err
	})
}

func (u *ui) launch(options engine.OpenOptions, from page) {
	u.wait("Opening…", func(context.Context) func() {
		_, err := u.engine.Open(options)
		return func() {
			u.goBack(from)
			u.showError(err)
		}
	})
}

func (u *ui) export(env string) {
	u.pickFolder(func(folder string) { u.exportTo(engine.ExportOptions{Env: env, Out: folder}) })
}

// exportTo writes a list of packages or a pack, and asks before it replaces a file.
func (u *ui) exportTo(options engine.ExportOptions) {
	from := u.page
	f := flow{verb: "Export", title: "Exporting"}
	f.end = func(f flow, result *report.Report, err error) {
		inTheWay, exists := errors.AsType[*engine.WouldReplaceError](err)
		if !exists {
			u.showOutcome(f, result, err)
			return
		}
		u.goBack(from)
		u.askToReplace(inTheWay.Paths, func() {
			replacing := options
			replacing.Replace = true
			u.exportTo(replacing)
		})
	}
	u.drive(f, func(ctx context.Context, _ engine.Choices) (*engine.Change, error) {
		return u.engine.PlanExport(ctx, options)
	})
}

// remove removes one environment, or with "" everything.
func (u *ui) remove(env string) {
	u.drive(flow{verb: "Remove", title: "Removing", destroys: true}, func(ctx context.Context, _ engine.Choices) (*engine.Change, error) {
		if env == "" {
			return u.engine.PlanRemoveAll(ctx)
		}
		return u.engine.PlanRemove(ctx, env)
	})
}

func (u *ui) installCommand() {
	u.aside(func(context.Context) func() {
		self, err := os.Executable()
		if err == nil {
			err = u.engine.InstallCommand(self)
		}
		if err != nil {
			return func() { u.showError(err) }
		}
		where := "It is at " + u.engine.CommandPath() + ". If a terminal does not find it, add this line to ~/.zshrc:"
		return func() {
			text := container.NewVBox(paragraph(where), u.copyable(`export PATH="$HOME/.local/bin:$PATH"`))
			u.open(dialog.NewCustom("The command line is installed", "OK", sized(text, 460, 110), u.window))
		}
	})
}
