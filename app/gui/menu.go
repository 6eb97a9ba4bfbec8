package gui

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/dialog"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/theme"

	"metalready/app/engine"
	"metalready/assets"
	"metalready/probes/model/report"
)

// place is somewhere to go, from the File menu, and from the sidebar if it has an icon.
type place struct {
	label string
	icon  fyne.Resource
	key   fyne.KeyName
	open  func()
}

const (
	explainPlace = "Explain an Error"
	cleanPlace   = "Free Disk Space"
)

func (u *ui) places() []place {
	return []place{
		{"Environments", nil, fyne.Key1, u.showHome},
		{"New Environment", theme.ContentAddIcon(), fyne.KeyN, u.showMachine},
		{"Open a File…", nil, fyne.KeyO, func() { u.pickFile(func(path string) { u.take([]string{path}) }) }},
		{"Open a Folder…", nil, fyne.KeyD, func() { u.pickFolder(func(path string) { u.take([]string{path}) }) }},
		{explainPlace, theme.QuestionIcon(), fyne.Key2, u.showExplain},
		{"Export Bundle", nil, fyne.KeyE, func() { u.showBundle("", nil, u.showHome) }},
		{cleanPlace, theme.StorageIcon(), fyne.KeyK, func() {
			u.page.env, u.page.place = "", cleanPlace
			u.clean(engine.CleanOptions{})
		}},
	}
}

// environmentMenu acts on the chosen environment.
func (u *ui) environmentMenu() *fyne.Menu {
	item := func(label string, key fyne.KeyName, action func(env string)) *fyne.MenuItem {
		return menuItem(label, key, func() {
			if env := u.shelf.current(); env == nil || isBare(*env) {
				u.showError(report.BadRequest("No environment with a framework is chosen", "Choose one in the sidebar, or make a new one."))
			} else {
				action(env.Path)
			}
		})
	}
	action := func(id string) func(string) {
		return func(env string) { u.perform(report.Action{ID: id}, env, flow{})() }
	}
	checking := fyne.NewMenuItem("Check After Each Change", func() {
		u.noCheck = !u.noCheck
		u.window.SetMainMenu(u.menu())
	})
	checking.Checked = !u.noCheck
	return fyne.NewMenu("Environment",
		item("Run Your Code…", fyne.KeyR, u.askWhatToRun),
		item("Add Packages…", fyne.KeyP, u.askForPackages),
		item("Check", fyne.KeyT, action(report.ActionCheck)),
		item("Repair…", fyne.KeyI, action(report.ActionRepair)),
		item("Undo Last Change…", fyne.KeyU, u.undo),
		fyne.NewMenuItemSeparator(), checking,
	)
}

func menuItem(label string, key fyne.KeyName, action func()) *fyne.MenuItem {
	item := fyne.NewMenuItem(label, action)
	item.Shortcut = &desktop.CustomShortcut{KeyName: key, Modifier: fyne.KeyModifierShortcutDefault}
	return item
}

func (u *ui) menu() *fyne.MainMenu {
	file := fyne.NewMenu("File")
	for _, place := range u.places() {
		file.Items = append(file.Items, menuItem(place.label, place.key, place.open))
	}
	quit := menuItem("Quit", fyne.KeyQ, u.quit)
	quit.IsQuit = true
	file.Items = append(file.Items, fyne.NewMenuItemSeparator(),
		fyne.NewMenuItem("Look at Another Mac…", func() { u.askForRecording(u.showOtherMac) }),
		fyne.NewMenuItem("Delete Only the Downloads…", func() { u.clean(engine.CleanOptions{Downloads: true}) }),
		fyne.NewMenuItem("Install Command Line Tool", u.installCommand),
		fyne.NewMenuItem("Remove Everything…", func() { u.remove("") }),
		fyne.NewMenuItemSeparator(), menuItem("Close Window", fyne.KeyW, u.quit), quit)

	withLog := func(action func(*logView)) func() {
		return func() {
			if u.log != nil {
				action(u.log)
			}
		}
	}
	log := fyne.NewMenu("Log",
		menuItem("Find", fyne.KeyF, func() {
			if u.page.find != nil {
				u.page.find()
			} else {
				withLog((*logView).focusSearch)()
			}
		}),
		menuItem("Copy Log", fyne.KeyL, withLog((*logView).copyShown)),
		menuItem("Save Log…", fyne.KeyS, withLog((*logView).save)),
	)
	// macOS moves an item with exactly the label About to the app's own menu.
	help := fyne.NewMenu("Help", fyne.NewMenuItem("MetalReady Guide", u.showGuide), fyne.NewMenuItem("About", func() {
		u.open(dialog.NewInformation("MetalReady "+assets.Version, "Sets up, checks and repairs GPU machine learning on a Mac.", u.window))
	}))
	return fyne.NewMainMenu(file, u.environmentMenu(), log, u.appearanceMenu(), help)
}

func (u *ui) appearanceMenu() *fyne.Menu {
	menu := fyne.NewMenu("View")
	for _, appearance := range appearances {
		item := fyne.NewMenuItem(appearance+" Appearance", func() {
			u.app.Preferences().SetString(appearanceKey, appearance)
			u.applyAppearance()
			u.window.SetMainMenu(u.menu())
		})
		item.Checked = appearance == u.app.Preferences().StringWithFallback(appearanceKey, appearances[0])
		menu.Items = append(menu.Items, item)
	}
	return menu
}
