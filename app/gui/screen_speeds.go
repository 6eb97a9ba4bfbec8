package gui

import (
	"fmt"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"metalready/probes/model/report"
)

// showSpeeds charts the environments' last checks, which all train the same model.
func (u *ui) showSpeeds() {
	envs, _ := u.engine.Inspect.Managed()
	// The speed of wrong numbers is no speed.
	envs = slices.DeleteFunc(envs, func(env report.Env) bool {
		return env.LastCheck == nil || env.LastCheck.Verdict == report.Fail || env.LastCheck.ImagesPerSecond == 0
	})
	fastest := 0.0
	for _, env := range envs {
		fastest = max(fastest, env.LastCheck.ImagesPerSecond)
	}
	rows := []fyne.CanvasObject{muted("Images a second that each environment trained ResNet50 on, in its last check.")}
	for _, env := range envs {
		speed := env.LastCheck.ImagesPerSecond
		bar := &widget.ProgressBar{Max: fastest, Value: speed, TextFormatter: func() string { return "" }}
		name, figure := sized(strong(env.Name), 180, 0), sized(unwrapped(paragraph(fmt.Sprintf("%.0f", speed))), 60, 0)
		rows = append(rows, container.NewBorder(nil, nil, name, figure, container.New(thinLine{}, bar)))
	}
	if len(envs) == 0 {
		rows = append(rows, paragraph("No environment has passed a check yet."))
	}
	u.show(page{title: "Speeds", body: scrolling(card(rows...)), back: widget.NewButton("Back", u.showHome)})
}
