package gui

import (
	"context"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/dialog"
	"fyne.io/fyne/v2/widget"

	"metalready/probes/base/lists"
	"metalready/probes/model/report"
)

const reportPart, outputPart, filesPart = 0, 1, 2

func (p *runPage) afterItsEnd() page {
	u, result := p.ui, p.run.Report
	p.console.setEnded()
	setText(p.since, "Started "+p.run.Started.Local().Format(time.DateTime)+" in "+filepath.Base(p.run.Env))
	shown := outcome{ui: u, result: result, run: p.run}
	files := filesOf(result)
	titles := []string{"Report", "Output", "Files"}
	parts := []fyne.CanvasObject{
		reportPart: scrolling(shown.cards()...),
		outputPart: container.NewBorder(p.console.losses, nil, nil, nil, p.console.content),
		filesPart:  u.filesPart(p.run.Project, files),
	}
	body := container.NewStack()
	var showPart func(int)
	current := reportPart
	showPart = func(at int) {
		current = at
		body.Objects = []fyne.CanvasObject{container.NewBorder(tabBar(titles, at, showPart), nil, nil, nil, parts[at])}
		body.Refresh()
	}
	if result.Verdict == report.Pass { // nothing needs doing, so what it printed matters most
		current = outputPart
	}
	showPart(current)

	top := container.NewVBox(p.title(u.menuButton("More", func() []*fyne.MenuItem { return p.moreItems(result) }), widget.NewButton("Delete…", p.askToDelete)), runBanner(p.run.State, result))
	ended := page{
		env: p.run.Env, run: p.run.ID, body: container.NewBorder(top, nil, nil, nil, body), back: widget.NewButton("Back", p.toProject),
		others:  []*widget.Button{widget.NewButton("Change and Run…", func() { u.showRunForm(p.run.Options) })},
		primary: shown.runAgain(),
		find: func() {
			showPart(outputPart)
			p.console.focusSearch()
		},
		arrows: func(key fyne.KeyName) {
			if next, moved := tabAfter(key, current, len(titles)); moved {
				showPart(next)
			} else if current == outputPart {
				p.console.scrollKey(key)
			}
		},
	}
	const wrongUsage = 2 // as argparse and most commands say it; the same words would fail again
	if result.Run != nil && result.Run.ExitStatus == wrongUsage {
		ended.primary, ended.others[0] = ended.others[0], ended.primary
	}
	if cures := shown.nextButtons(); len(cures) > 0 {
		ended.primary, ended.others = cures[0], append(ended.others, ended.primary)
	}
	ended.primary.Importance = widget.HighImportance
	return ended
}

func runBanner(state report.RunState, result *report.Report) fyne.CanvasObject {
	word := map[report.RunState]string{report.Stopped: "Stopped", report.Lost: "Cut off"}[state]
	if word == "" {
		return banner(result, flow{})
	}
	return verdictBanner(string(result.Verdict), word, inWindowWords(result.Summary))
}

// filesOf gives what a run wrote, and what was written for it.
func filesOf(result *report.Report) []string {
	if result.Run == nil {
		return result.Files
	}
	return lists.AppendNew(slices.Clone(result.Files), result.Run.Wrote...)
}

func (u *ui) filesPart(project string, files []string) fyne.CanvasObject {
	if len(files) == 0 {
		return scrolling(muted("It wrote no files in " + project + "."))
	}
	rows := lists.Map(files, func(path string) func() fyne.CanvasObject {
		return func() fyne.CanvasObject { return u.fileRow(strings.TrimPrefix(path, project+"/"), path) }
	})
	return scrolling(card(firstAndMore(rows, 20)))
}

func (p *runPage) moreItems(result *report.Report) []*fyne.MenuItem {
	u, run := p.ui, p.run
	saveOutput := func() {
		u.saveAs("output.txt", func(w io.Writer) error {
			_, err := io.WriteString(w, p.console.text())
			return err
		}, nil)
	}
	return []*fyne.MenuItem{
		fyne.NewMenuItem("Copy Its Command", func() { u.app.Clipboard().SetContent(run.Command) }),
		fyne.NewMenuItem("Save Its Output…", saveOutput),
		fyne.NewMenuItem("Export Bundle…", func() { u.showBundle(run.Env, result, func() { u.showRun(run.ID) }) }),
	}
}

func (p *runPage) askToDelete() {
	u, id := p.ui, p.run.ID
	words := sized(paragraph("Its output and its report are deleted. The files that it wrote stay where they are."), 400, 60)
	u.open(dialog.NewCustomConfirm("Delete this run?", "Delete", "Cancel", words, func(yes bool) {
		if !yes {
			return
		}
		u.wait("Deleting…", func(context.Context) func() {
			err := u.engine.Runs.Forget(id)
			return func() {
				if err == nil { // the next poll is up to a second away
					u.runs = slices.DeleteFunc(slices.Clone(u.runs), func(run report.KeptRun) bool { return run.ID == id })
				}
				p.toProject()
				u.showError(err)
			}
		})
	}, u.window))
}
