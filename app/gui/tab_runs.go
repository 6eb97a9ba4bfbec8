package gui

import (
	"path/filepath"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"
	"github.com/dustin/go-humanize"

	"metalready/app/runs"
	"metalready/probes/model/report"
)

// runsTab shows what an environment was built from, and what was run in it.
func (u *ui) runsTab(env report.Env) fyne.CanvasObject {
	offers := []fyne.CanvasObject{offer(u.actionButton(report.ActionRun, env.Path),
		"Run a script or a notebook here, and learn whether it used the GPU. You can also drop it on this window.")}
	if env.Project != nil {
		offers = append(offers, offer(widget.NewButton("Apply Its Changes…", func() { u.change(report.Action{ID: report.ActionSync}, env.Path) }),
			"Built from the project in "+env.Project.Folder+". If what that needs changes, the environment can follow."))
	}
	cards := []fyne.CanvasObject{card(offers...)}
	for _, past := range slices.Backward(env.Runs) {
		again := widget.NewButton("Run Again…", func() { u.showRunForm(runs.Options{Env: env.Path, Program: past.Program, Module: past.Module}) })
		words := tight(strong(filepath.Base(past.Program)+", "+humanize.Time(past.Time)), muted(past.Summary))
		cards = append(cards, card(container.NewBorder(nil, nil, nil, container.NewCenter(again), marked(string(past.Verdict), words))))
	}
	return scrolling(cards...)
}
