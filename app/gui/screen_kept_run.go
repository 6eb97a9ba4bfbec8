package gui

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"metalready/app/runs"
	"metalready/probes/model/report"
)

// showRun shows the page of a run, whether it goes on or has ended. Leaving the page never stops the run.
func (u *ui) showRun(id string) {
	u.page.step = offPath
	u.wait("Opening…", func(context.Context) func() {
		kept, err := u.engine.Runs.Open(id)
		if err != nil {
			return u.thenShow(nil, err)
		}
		return func() { newRunPage(u, kept).show() }
	})
}

// runPage is one run: its console while it goes on, and its report beside that afterwards.
type runPage struct {
	ui      *ui
	run     *runs.Kept
	console *console

	since  *widget.RichText
	gauges *loadGauges
	alerts *fyne.Container
	told   []string // what alerts holds

	typed []string // waits for the program, of which the first is on its way
}

func newRunPage(u *ui, run *runs.Kept) *runPage {
	return &runPage{ui: u, run: run, console: newConsole(u), since: clipped(muted("")), gauges: newLoadGauges(), alerts: container.NewVBox()}
}

func (p *runPage) show() {
	u, id := p.ui, p.run.ID
	u.log, u.shelf.chosen = nil, p.run.Env
	wasRunning := p.run.State == report.Running
	if wasRunning {
		p.console.onInput = p.send
		u.show(p.whileRunning())
	} else {
		u.show(p.afterItsEnd())
	}
	u.background(func(ctx context.Context) func() {
		following, stop := context.WithCancel(ctx)
		defer stop()
		if wasRunning {
			u.running.Go(func() { p.pollLive(following, id) })
		}
		if err := u.engine.Runs.Follow(ctx, id, p.console); err != nil || !wasRunning {
			return func() { u.showError(err) }
		}
		ended, err := u.engine.Runs.Open(id)
		if err != nil {
			return u.thenShow(nil, err)
		}
		return func() {
			p.run = ended
			u.draw(p.afterItsEnd())
		}
	})
}

func (p *runPage) title(buttons ...fyne.CanvasObject) fyne.CanvasObject {
	words := tight(clipped(heading(runTitle(p.run.KeptRun))), p.since)
	return container.NewBorder(nil, nil, nil, container.NewCenter(container.NewHBox(buttons...)), words)
}

func (p *runPage) whileRunning() page {
	u, id := p.ui, p.run.ID
	stop := widget.NewButton("Stop", nil)
	stop.OnTapped = func() {
		stop.SetText("Stopping…")
		stop.Disable()
		u.aside(func(ctx context.Context) func() {
			err := u.engine.Runs.Stop(ctx, id)
			return func() {
				u.showError(err)
				stop.SetText("Stop")
				stop.Enable()
			}
		})
	}
	p.showLive(runs.Live{})
	top := container.NewVBox(p.title(), p.gauges.content, p.alerts, p.console.losses)
	return page{
		env: p.run.Env, run: id, body: container.NewBorder(top, nil, nil, nil, p.console.content), find: p.console.focusSearch,
		back: widget.NewButton("Back", p.toProject), others: []*widget.Button{stop}, arrows: p.console.scrollKey,
	}
}

func (p *runPage) toProject() { p.ui.showProject(p.run.Env) }

func (p *runPage) pollLive(ctx context.Context, id string) {
	ticks := time.NewTicker(time.Second)
	defer ticks.Stop()
	for ctx.Err() == nil {
		live := p.ui.engine.Runs.Live(id)
		p.ui.post(func() {
			if ctx.Err() == nil {
				p.showLive(live)
			}
		})
		select {
		case <-ticks.C:
		case <-ctx.Done():
		}
	}
}

func (p *runPage) showLive(live runs.Live) {
	lasted := time.Since(p.run.Started).Round(time.Second)
	setText(p.since, "Running for "+lasted.String()+" in "+filepath.Base(p.run.Env)+". It goes on if you leave this page or quit.")
	grew := p.gauges.set(live.Loads)
	if sentences := alertsOf(live); !slices.Equal(sentences, p.told) {
		p.told, p.alerts.Objects, grew = sentences, nil, true
		status := "warn"
		if len(live.Alerts) > 0 {
			status = "fail"
		}
		p.alerts.Add(notice(status, summaryOfAlerts(sentences)))
	}
	if grew {
		p.ui.window.Content().Refresh()
	}
}

// alertsOf gives the wrong numbers that were found, or else the lines that will not work.
func alertsOf(live runs.Live) []string {
	if len(live.Alerts) > 0 {
		return live.Alerts
	}
	var sentences []string
	for _, finding := range live.Ahead {
		sentences = append(sentences, finding.Title+". "+finding.Evidence)
	}
	return sentences
}

// summaryOfAlerts keeps them from crowding out the console.
func summaryOfAlerts(sentences []string) string {
	if len(sentences) < 2 {
		return strings.Join(sentences, "")
	}
	return sentences[0] + " (" + report.Count(len(sentences)-1, "other") + " will be in the report.)"
}

// send types to the program one text at a time, so that lines arrive in their order.
func (p *runPage) send(text string) {
	p.typed = append(p.typed, text)
	if len(p.typed) == 1 {
		p.sendFirst()
	}
}

func (p *runPage) sendFirst() {
	u, id, text := p.ui, p.run.ID, p.typed[0]
	u.aside(func(context.Context) func() {
		err := u.engine.Runs.Type(id, text)
		return func() {
			u.showError(err)
			p.typed = p.typed[1:]
			if len(p.typed) > 0 {
				p.sendFirst()
			}
		}
	})
}
