package gui

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/dialog"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/theme"

	"metalready/app/engine"
	"metalready/assets"
)

// place is somewhere to go, from the sidebar and from the File menu.
type place struct {
	label string
	icon  fyne.Resource
	key   fyne.KeyName
	open  func()
}

func (u *ui) places() []place {
	return []place{
		{"Environments", theme.HomeIcon(), fyne.Key1, u.showHome},
		{"New Environment", theme.ContentAddIcon(), fyne.KeyN, u.showMachine},
		{"Explain an Error", theme.QuestionIcon(), fyne.Key2, u.showExplain},
		{"Export Bundle", theme.UploadIcon(), fyne.KeyE, func() { u.showBundle("", nil, u.showHome) }},
		{"Free Disk Space", theme.StorageIcon(), fyne.KeyK, func() { u.clean(engine.CleanOptions{}) }},
	}
}

func menuItem(label string, key fyne.KeyName, action func()) *fyne.MenuItem {
	item := fyne.NewMenuItem(label, action)
	item.Shortcut = &desktop.CustomShortcut{KeyName: key, Modifier: fyne.KeyModifierShortcutDefault}
	return item
}

func (u *ui) menu() *fyne.MainMenu {
	file := fyne.NewMenu("File")
	for _, place := range u.places() {
		file.Items = append(file.Items, menuItem(place.label, place.key, u.whenIdle(place.open)))
	}
	quit := menuItem("Quit", fyne.KeyQ, u.quit)
	quit.IsQuit = true
	file.Items = append(file.Items, fyne.NewMenuItemSeparator(),
		fyne.NewMenuItem("Install Command Line Tool", u.whenIdle(u.installCommand)),
		fyne.NewMenuItem("Remove Everything…", u.whenIdle(func() { u.remove("") })),
		fyne.NewMenuItemSeparator(), menuItem("Close Window", fyne.KeyW, u.quit), quit)

	withLog := func(action func(*logView)) func() {
		return func() {
			if u.log != nil {
				action(u.log)
			}
		}
	}
	log := fyne.NewMenu("Log",
		menuItem("Find in Log", fyne.KeyF, withLog((*logView).focusSearch)),
		menuItem("Copy Log", fyne.KeyL, withLog((*logView).copyShown)),
		menuItem("Save Log…", fyne.KeyS, withLog((*logView).save)),
	)
	// macOS moves an item with exactly this label to the app's own menu.
	help := fyne.NewMenu("Help", fyne.NewMenuItem("About", func() {
		dialog.ShowInformation("MetalReady "+assets.Version, "Sets up, checks and repairs GPU machine learning on a Mac.", u.window)
	}))
	return fyne.NewMainMenu(file, log, u.appearanceMenu(), help)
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
