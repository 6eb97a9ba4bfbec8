package gui

import (
	"context"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"metalready/probes/base/progress"
)

// wait shows what work that changes nothing is busy with, and lets the user cancel it.
func (u *ui) wait(message string, work func(context.Context) (then func())) {
	waiting, sink := u.waitingPage(u.page.step, message)
	u.show(waiting)
	u.background(func(ctx context.Context) func() { return work(progress.With(ctx, sink)) })
}

func (u *ui) waitingPage(at step, message string) (page, progress.Sink) {
	spinner, doing := widget.NewActivity(), clipped(muted(""))
	doing.Segments[0].(*widget.TextSegment).Style.Alignment = fyne.TextAlignCenter
	middle := container.NewVBox(sized(spinner, 36, 36), container.NewCenter(unwrapped(paragraph(message))), sized(doing, 520, 0))
	return page{step: at, enter: spinner.Start, leave: spinner.Stop, body: container.NewCenter(middle), back: widget.NewButton("Cancel", u.showHome)}, u.activityInto(doing)
}

// activityInto keeps a line saying what some work is busy with.
func (u *ui) activityInto(doing *widget.RichText) progress.Sink {
	events := &relay{post: u.post, deliver: func(events []progress.Event) {
		for _, event := range events {
			switch event := event.(type) {
			case progress.Activity:
				setText(doing, string(event))
			case progress.Stage:
				setText(doing, event.Title)
			case progress.Transfer:
				setText(doing, "downloading: "+event.String())
			}
		}
	}}
	return events.send
}

// loading gives a part of a page that is filled once it has been read.
func (u *ui) loading(message string, read func(context.Context) (build func() fyne.CanvasObject, err error)) fyne.CanvasObject {
	status := unwrapped(muted(message))
	body := container.NewStack(container.NewCenter(status))
	u.background(func(ctx context.Context) func() {
		build, err := read(ctx)
		for isBusy(err) && ctx.Err() == nil { // each try waits a second for the lock
			u.post(func() {
				setText(status, "It is being changed. This is shown when that is over.")
				body.Refresh()
			})
			build, err = read(ctx)
		}
		return func() {
			if err != nil {
				body.Objects[0] = scrolling(u.errorCard(err))
			} else {
				body.Objects[0] = build()
			}
			body.Refresh()
		}
	})
	return body
}
