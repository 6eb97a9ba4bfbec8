package gui

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"metalready/app/engine"
	"metalready/probes/report"
)

// showHome lists the environments, or begins the guided path if there is none.
func (u *ui) showHome() {
	envs, err := u.engine.Managed()
	if err != nil {
		u.notices = append(u.notices, err.Error())
	}
	if len(envs) == 0 {
		u.showMachine()
		return
	}
	cards := u.takeNotices()
	for _, env := range envs {
		cards = append(cards, u.envCard(env))
	}
	u.log = nil
	u.show(page{title: "Environments", body: scrolling(cards...)})
}

func (u *ui) homeButton() *widget.Button {
	if envs, _ := u.engine.Managed(); len(envs) == 0 {
		return nil
	}
	return widget.NewButton("Back", u.showHome)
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

func (u *ui) envCard(env report.Env) fyne.CanvasObject {
	status := "note"
	if last := env.LastCheck; last != nil {
		status = string(last.Verdict)
		if last.OutOfDate != "" {
			status = "warn"
		}
	}
	name := styled(env.Name, theme.SizeNameSubHeadingText, theme.ColorNameForeground, true)
	buttons := container.NewHBox(
		widget.NewButton("Check", func() { u.check(engine.CheckOptions{Env: env.Path}) }),
		widget.NewButton("Repair environment", func() { u.repair(env.Path) }),
		u.menuButton("Open in", func() []*fyne.MenuItem { return u.openItems(env) }),
		u.menuButton("More", func() []*fyne.MenuItem { return u.moreItems(env) }),
	)
	return card(marked(status, tight(name, paragraph(env.Standing()), muted(env.Path))), buttons)
}
