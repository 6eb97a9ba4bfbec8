package gui

import (
	"context"
	"fmt"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"metalready/app/inspect"
	"metalready/probes/model/report"
)

// checksTab shows the last check, the speeds, and the checks that can be run.
func (u *ui) checksTab(env report.Env) fyne.CanvasObject {
	return u.loading("Reading its last check…", func(context.Context) (func() fyne.CanvasObject, error) {
		checks := u.engine.Inspect.LastChecks(env.Path)
		return func() fyne.CanvasObject { return u.checkCards(env, checks) }, nil
	})
}

func (u *ui) checkCards(env report.Env, checks []report.Check) fyne.CanvasObject {
	check := func(label string, options inspect.CheckOptions) *widget.Button {
		options.Env = env.Path
		return widget.NewButton(label, func() { u.check(options) })
	}
	onOne := u.menuButton("Check Only On", func() []*fyne.MenuItem {
		return []*fyne.MenuItem{
			fyne.NewMenuItem("The GPU", check("", inspect.CheckOptions{Device: report.GPU}).OnTapped),
			fyne.NewMenuItem("The CPU", check("", inspect.CheckOptions{Device: report.CPU}).OnTapped),
		}
	})
	var cards []fyne.CanvasObject
	if len(checks) > 0 {
		cards = append(cards, muted(env.Standing()), matrix(checks))
	}
	cards = append(cards, card(
		offer(check("Quick Check", inspect.CheckOptions{}), "Trains ResNet50 for a few steps, and compares the numbers with the right ones. It takes about a minute."),
		offer(check("What Can It Train?", inspect.CheckOptions{All: true}), "Tries the kinds of model that often fail on a Mac, and times the GPU against the CPU."),
		offer(check("Full Training Run", inspect.CheckOptions{Full: true}), "Trains Apple's sample model on real pictures for five epochs. It downloads 169 MB."),
		offer(onOne, "Shows whether a fault is the GPU's."),
		offer(u.actionButton(report.ActionDoctor, env.Path), "Reads every file for damage and for versions that do not fit. It runs nothing."),
	))
	if speeds := speedsCard(u.shelf.envs); speeds != nil {
		cards = append(cards, speeds)
	}
	return scrolling(cards...)
}

// speedsCard charts the environments' last checks, which all train the same model. It is nil without any.
func speedsCard(envs []report.Env) fyne.CanvasObject {
	// The speed of wrong numbers is no speed.
	envs = slices.DeleteFunc(slices.Clone(envs), func(env report.Env) bool {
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
		return nil
	}
	return card(rows...)
}
