package gui

import (
	"context"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"metalready/app/inspect"
	"metalready/probes/model/report"
)

// showExplain takes a log from the clipboard or a file. It has no text field, because
// one takes seconds for each thousand lines.
func (u *ui) showExplain() {
	centred := func(text *widget.RichText) fyne.CanvasObject { return container.NewCenter(unwrapped(text)) }
	target := container.NewStack(newPanel(colorCard, 0xff, 10), container.NewCenter(container.NewVBox(
		sized(widget.NewIcon(theme.NewColoredResource(theme.FileTextIcon(), colorMuted)), 64, 64),
		centred(strong("Copy the whole error and paste it here, or drop a file on this window")),
		centred(muted("Logs, notebooks and crash reports all work. Nothing leaves this machine.")),
	)))
	choose := widget.NewButton("Choose File…", func() { u.pickFile(u.explainFile) })
	u.show(page{title: "Explain an error", body: target, others: []*widget.Button{choose}, primary: primary("Paste", u.explainClipboard), paste: u.explainClipboard})
}

func (u *ui) explainClipboard() {
	log := u.app.Clipboard().Content()
	u.look("Reading…", func(ctx context.Context) (*report.Report, error) {
		return u.engine.Inspect.Explain(ctx, strings.NewReader(log), inspect.ExplainOptions{})
	})
}

func (u *ui) explainFile(path string) {
	u.look("Reading…", func(ctx context.Context) (*report.Report, error) {
		return u.engine.Inspect.ExplainFile(ctx, path, inspect.ExplainOptions{})
	})
}

// dropped takes a folder for an environment, and a file for a log.
