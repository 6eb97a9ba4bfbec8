package gui

import (
	"cmp"
	"context"
	"path/filepath"
	"strconv"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"
	"github.com/dustin/go-humanize"

	"metalready/app/runs"
	"metalready/probes/base/plainfile"
	"metalready/probes/model/report"
	"metalready/probes/project"
)

// projectTab is the place of runsTab among an environment's tabs.
const projectTab = 0

// runsTab shows what an environment's project has to run, and then what was run.
func (u *ui) runsTab(env report.Env) fyne.CanvasObject {
	kept := container.NewStack(u.runsCard(env))
	u.page.onRuns = func() {
		kept.Objects = []fyne.CanvasObject{u.runsCard(env)}
		u.window.Content().Refresh()
	}
	if env.Project == nil {
		about := "Run a script, a notebook or any command here, and learn whether it used the GPU. You can also drop a file on this window."
		return scrolling(card(offer(u.actionButton(report.ActionRun, env.Path), about)), kept)
	}
	return u.loading("Reading the project…", func(context.Context) (func() fyne.CanvasObject, error) {
		if !plainfile.Present(env.Project.Folder) {
			gone := "Its project is no longer in " + env.Project.Folder + ". If it has moved, drop its folder on this window."
			return func() fyne.CanvasObject { return scrolling(notice("warn", gone), kept) }, nil
		}
		entries := project.Entries(env.Project.Folder)
		return func() fyne.CanvasObject { return scrolling(u.entriesCard(env, entries), kept) }, nil
	})
}

func (u *ui) entriesCard(env report.Env, entries []project.Entry) fyne.CanvasObject {
	folder := env.Project.Folder
	sync := widget.NewButton("Apply Its Changes…", func() { u.change(report.Action{ID: report.ActionSync}, env.Path) })
	top := container.NewBorder(nil, nil, nil, container.NewHBox(u.revealButton(folder), sync), clipped(strong(filepath.Base(folder))))
	if len(entries) == 0 {
		return card(top, offer(u.actionButton(report.ActionRun, env.Path), "No script, notebook or README command was found in it."))
	}
	parts := []fyne.CanvasObject{top}
	for _, kind := range []project.EntryKind{project.ReadmeEntry, project.ScriptEntry, project.NotebookEntry} {
		var rows []func() fyne.CanvasObject
		for _, entry := range entries {
			if entry.Kind == kind {
				rows = append(rows, func() fyne.CanvasObject { return u.entryRow(env, entry) })
			}
		}
		if rows != nil {
			parts = append(parts, firstAndMore(rows, 3))
		}
	}
	other := &widget.Button{Text: "Another Command…", Importance: widget.LowImportance, OnTapped: func() { u.askWhatToRun(env.Path) }}
	return card(append(parts, container.NewHBox(other))...)
}

func (u *ui) entryRow(env report.Env, entry project.Entry) fyne.CanvasObject {
	// Code that needs one of these cannot run here without it, so they start ticked.
	redirect := &widget.Check{Text: redirectLabel, Checked: entry.NeedsCUDA}
	asTF1 := &widget.Check{Text: tf1Label, Checked: entry.NeedsTF1}
	options := func() runs.Options {
		return runs.Options{
			Env: env.Path, Program: entry.Program, Args: entry.Args, Dir: entry.Dir,
			CUDAAsMPS: redirect.Checked, TF1: asTF1.Checked,
		}
	}
	buttons := container.NewHBox()
	if entry.Placeholders {
		buttons.Add(widget.NewButton("Fill In and Run…", func() { u.showRunForm(options()) }))
	} else {
		buttons.Add(widget.NewButton("Arguments…", func() { u.showRunForm(options()) }))
		buttons.Add(sized(u.runButton("Run", options), 64, 0))
	}
	kind := map[project.EntryKind]string{project.ReadmeEntry: "README", project.ScriptEntry: "Script", project.NotebookEntry: "Notebook"}[entry.Kind]
	words := tight(paragraph(entry.Label))
	for _, box := range []*widget.Check{redirect, asTF1} {
		if box.Checked {
			words.Add(container.NewHBox(box))
		}
	}
	return container.NewBorder(widget.NewSeparator(), nil, sized(unwrapped(muted(kind)), 80, 0), container.NewCenter(buttons), words)
}

func (u *ui) runsCard(env report.Env) fyne.CanvasObject {
	var rows []func() fyne.CanvasObject
	for _, run := range u.runs {
		if run.Env == env.Path {
			rows = append(rows, func() fyne.CanvasObject { return u.runRow(run) })
		}
	}
	if len(rows) == 0 {
		return card(tight(strong("Runs"), muted("Each run is kept here, with its output and its report.")))
	}
	return card(strong("Runs"), firstAndMore(rows, 10))
}

// runTitle is a run's command, without the folder that it ran in.
func runTitle(run report.KeptRun) string {
	oneLine := strings.Join(strings.Fields(cmp.Or(run.Command, run.Program)), " ")
	return strings.ReplaceAll(oneLine, run.Folder+"/", "")
}

func (u *ui) runRow(run report.KeptRun) fyne.CanvasObject {
	about := humanize.Time(run.Started) + ": " + inWindowWords(run.Summary)
	if run.State == report.Running {
		about = "Running since " + run.Started.Local().Format("Mon 15:04")
	}
	words := marked(string(run.Verdict), tight(clipped(paragraph(runTitle(run))), clipped(muted(about))))
	open := widget.NewButton("Open", func() { u.showRun(run.ID) })
	return container.NewBorder(widget.NewSeparator(), nil, nil, container.NewCenter(sized(open, 64, 0)), words)
}

// firstAndMore builds only the first rows of a list until the user asks for more, since each takes a moment to lay out.
func firstAndMore(rows []func() fyne.CanvasObject, atFirst int) fyne.CanvasObject {
	const atOnce = 30
	list := container.NewVBox()
	for _, build := range rows[:min(len(rows), atFirst)] {
		list.Add(build())
	}
	if len(rows) > atFirst {
		rest := rows[atFirst:]
		list.Add(disclosure(strconv.Itoa(len(rest))+" more", func() fyne.CanvasObject { return firstAndMore(rest, atOnce) }))
	}
	return list
}
