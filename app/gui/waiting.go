package gui

import (
	"context"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"metalready/probes/base/progress"
)

// wait shows what a task that changes nothing is busy with, and lets the user cancel it.
func (u *ui) wait(message string, work func(context.Context) (then func())) {
	waiting, sink := u.waitingPage(u.page.step, message)
	u.show(waiting)
	u.background(func(ctx context.Context) func() { return work(progress.With(ctx, sink)) })
}

func (u *ui) waitingPage(at step, message string) (page, progress.Sink) {
	spinner, doing := widget.NewActivity(), clipped(muted(""))
	doing.Segments[0].(*widget.TextSegment).Style.Alignment = fyne.TextAlignCenter
	spinner.Start()
	middle := container.NewVBox(sized(spinner, 36, 36), container.NewCenter(unwrapped(paragraph(message))), sized(doing, 520, 0))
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
	return page{step: at, leave: spinner.Stop, body: container.NewCenter(middle), back: widget.NewButton("Cancel", u.showHome)}, events.send
}

// loading gives a part of a page that is filled once it has been read.
func (u *ui) loading(message string, read func(context.Context) (build func() fyne.CanvasObject, err error)) fyne.CanvasObject {
	body := container.NewStack(container.NewCenter(unwrapped(muted(message))))
	u.background(func(ctx context.Context) func() {
		build, err := read(ctx)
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
