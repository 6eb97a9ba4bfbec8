package gui

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"metalready/app/engine"
	"metalready/app/job"
	"metalready/probes/model/report"
	"metalready/probes/workload"
)

const whatTheAppDoes = "MetalReady sets up Python so that your machine-learning code trains on a Mac's GPU, runs it, and checks that its numbers are right."

// showMachine begins the guided path.
func (u *ui) showMachine() {
	u.page.step = stepMachine
	u.wait("Looking at the chip and the GPU…", func(context.Context) func() {
		survey, err := u.engine.Inspect.Survey("")
		frameworks, loadErr := workload.Frameworks()
		return func() {
			if err := cmp.Or(err, loadErr); err != nil {
				u.showResult(job.Failure(err), flow{})
				return
			}
			u.show(u.machinePage(survey, frameworks))
		}
	})
}

func (u *ui) machinePage(survey *report.Report, frameworks []*workload.Framework) page {
	body := append(u.takeNotices(), machineCard(survey))
	p := page{step: stepMachine, place: "New Environment", title: "New environment", back: widget.NewButton("Cancel", u.showHome)}
	if !u.shelf.hasOurs() { // it is the first screen, and nothing lies behind it
		p.title, p.back = "Welcome to MetalReady", nil
		p.others = []*widget.Button{widget.NewButton("Fix One I Have", u.showHome)}
		body = slices.Insert(body, 0, fyne.CanvasObject(paragraph(whatTheAppDoes)))
	}
	for _, finding := range survey.Findings {
		body = append(body, u.findingCard(finding, nil, flow{}))
	}
	if len(survey.Findings) == 0 {
		chosen := frameworks[0].ID
		body = append(body, u.projectCard(), frameworkPicker(survey.Stacks, frameworks, &chosen),
			disclosure("Why each choice does or does not suit this machine", func() fyne.CanvasObject { return choicesCard(survey.Stacks) }))
		p.primary = primary("Continue", func() { u.planSetup(engine.SetupOptions{Stack: chosen}) })
	}
	p.body = scrolling(body...)
	return p
}

func frameworkPicker(stacks []report.Stack, frameworks []*workload.Framework, chosen *string) fyne.CanvasObject {
	rows := tight()
	var radios []*widget.RadioGroup
	for _, framework := range frameworks {
		radio := &widget.RadioGroup{Options: []string{framework.Title}, Required: true}
		radio.OnChanged = func(string) {
			*chosen = framework.ID
			for _, other := range radios {
				if other != radio {
					other.Selected = ""
					other.Refresh()
				}
			}
		}
		if framework.ID == *chosen {
			radio.Selected = framework.Title
		}
		sentence := framework.Sentence
		ours := slices.DeleteFunc(slices.Clone(stacks), func(s report.Stack) bool { return s.Framework != framework.ID })
		switch best := slices.IndexFunc(ours, func(s report.Stack) bool { return s.Default }); {
		case best < 0:
			radio.Disable()
			sentence = "Not on this machine. " + ours[0].Reason
		case ours[best].Device == report.CPU:
			sentence = strings.TrimSpace(sentence + " On this machine: CPU only. " + ours[best].Unlock)
		}
		radios = append(radios, radio)
		rows.Add(container.NewBorder(nil, nil, sized(container.NewVBox(radio), 140, 56), nil, muted(sentence)))
	}
	return card(strong("What do you want to work with?"), rows)
}

func machineCard(survey *report.Report) fyne.CanvasObject {
	var pairs [][2]string
	for _, fact := range survey.Machine.Facts() {
		pairs = append(pairs, [2]string{fact.Label, fact.Value})
	}
	return card(facts(pairs...))
}

func choicesCard(stacks []report.Stack) fyne.CanvasObject {
	rows := container.NewVBox()
	for _, stack := range stacks {
		rows.Add(marked(map[bool]string{true: "pass", false: "note"}[stack.Suits], tight(strong(stack.Title), muted(strings.TrimSpace(stack.Reason+" "+stack.Unlock)))))
	}
	return card(rows)
}
