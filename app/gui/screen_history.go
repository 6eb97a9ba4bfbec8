package gui

import (
	"slices"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"

	"metalready/app/job"
	"metalready/probes/model/report"
)

// showHistory lists an environment's changes, the newest first.
func (u *ui) showHistory(env string) {
	listing, err := u.engine.Inspect.History(env)
	if err != nil {
		u.showResult(job.Failure(err), flow{})
		return
	}
	var cards []fyne.CanvasObject
	for _, event := range slices.Backward(listing.History) {
		words := tight(strong(event.Summary), muted(event.Time.Local().Format(time.DateTime)))
		for _, line := range report.DescribeMoves(event.Moves) {
			words.Add(paragraph(line))
		}
		cards = append(cards, card(words))
	}
	undo := widget.NewButton("Undo Last Change…", func() { u.undo(env) })
	if !listing.Env.CanUndo {
		undo.Disable()
	}
	u.show(page{title: "History of " + listing.Env.Name, body: scrolling(cards...), back: widget.NewButton("Back", u.showHome), others: []*widget.Button{undo}})
}
