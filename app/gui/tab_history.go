package gui

import (
	"context"
	"slices"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"
	"github.com/dustin/go-humanize"

	"metalready/app/engine"
	"metalready/probes/model/report"
)

// historyTab lists an environment's changes, the newest first.
func (u *ui) historyTab(env report.Env) fyne.CanvasObject {
	return u.loading("Reading its history…", func(context.Context) (func() fyne.CanvasObject, error) {
		listing, err := u.engine.Inspect.History(env.Path)
		return func() fyne.CanvasObject { return u.historyCards(env, listing) }, err
	})
}

func (u *ui) historyCards(env report.Env, listing *report.Report) fyne.CanvasObject {
	disk := muted("Measuring its size…")
	u.background(func(context.Context) func() {
		present, kept := u.engine.Inspect.Disk(env.Path)
		return func() {
			setText(disk, "On disk: "+humanize.Bytes(uint64(present))+", and "+humanize.Bytes(uint64(kept))+" kept for Undo.")
		}
	})
	undo := widget.NewButton("Undo Last Change…", func() { u.undo(env.Path) })
	if !listing.Env.CanUndo {
		undo.Disable()
	}
	free := widget.NewButton("Free Disk Space…", func() { u.clean(engine.CleanOptions{States: true}) })
	cards := []fyne.CanvasObject{container.NewBorder(nil, nil, nil, container.NewCenter(container.NewHBox(free, undo)), disk)}
	for _, event := range slices.Backward(listing.History) {
		words := tight(container.NewBorder(nil, nil, nil, unwrapped(muted(event.Time.Local().Format(time.DateTime))), strong(event.Summary)))
		for _, line := range report.DescribeMoves(event.Moves) {
			words.Add(paragraph(line))
		}
		if !event.CanReturn {
			cards = append(cards, card(words))
			continue
		}
		back := widget.NewButton("Go Back to This…", func() { u.returnTo(env.Path, event.Number) })
		cards = append(cards, card(words, container.NewHBox(back)))
	}
	return scrolling(cards...)
}
