package gui

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"metalready/probes/base/progress"
	"metalready/probes/model/report"
)

// activity is the sidebar's list of tasks and runs: those that go on, and those whose end the user has not seen.
type activity struct {
	ui        *ui
	lastLines map[string]string // of the running runs' output, by id
	rows      []*activityRow
	box       *fyne.Container
	scroll    *container.Scroll
	content   *fyne.Container
}

// doing is what a row says.
type doing struct {
	name, status string
	look         string   // a status for its icon; "" while it goes on
	fraction     *float64 // nil where it is not known
	inView       bool
	open, resume func()
}

func newActivity(u *ui) *activity {
	a := &activity{ui: u, box: container.New(layout.NewCustomPaddedVBoxLayout(0))}
	a.scroll = container.NewVScroll(a.box)
	a.content = container.NewVBox(widget.NewSeparator(), a.scroll)
	a.content.Hide()
	return a
}

func (a *activity) list() (all []doing) {
	for _, t := range a.ui.tasks {
		all = append(all, t.doing())
	}
	for _, run := range slices.Backward(a.ui.runs) {
		if run.State == report.Running || slices.Contains(a.ui.unseen, run.ID) {
			all = append(all, a.doingOf(run))
		}
	}
	return all
}

func (a *activity) marksThePage() bool {
	return slices.ContainsFunc(a.list(), func(d doing) bool { return d.inView })
}

func (t *task) doing() doing {
	d := doing{name: cmp.Or(t.name, t.title), status: t.status, inView: t.inView(), open: t.open}
	switch t.phase {
	case working:
		d.fraction = &t.fraction
	case replanning:
		d.status = "Planning"
	case questioning:
		d.status, d.look = "Needs your answer", "warn"
	case finished:
		d.status, d.look = t.title+" "+t.status, t.verdict
	case interrupted:
		d.status, d.look, d.resume = "Not finished", "warn", t.resume
	}
	return d
}

// percentOfBar finds how far a bar such as tqdm's has come.
var percentOfBar = regexp.MustCompile(`\b(100|\d{1,2})%\|`)

func (a *activity) doingOf(run report.KeptRun) doing {
	d := doing{name: run.Name(), inView: a.ui.page.run == run.ID, open: func() { a.ui.showRun(run.ID) }}
	if run.State != report.Running {
		d.status, d.look = cmp.Or(run.Summary, "It has ended"), cmp.Or(string(run.Verdict), "note")
		return d
	}
	d.status = progress.Clock(time.Since(run.Started)) + " in " + filepath.Base(run.Env)
	if match := percentOfBar.FindStringSubmatch(a.lastLines[run.ID]); match != nil {
		percent, _ := strconv.ParseFloat(match[1], 64)
		d.fraction = new(percent / 100)
	}
	return d
}

// refresh reuses the rows, so that one keeps the focus while its progress changes.
func (a *activity) refresh() {
	const rowsInSight = 4.5 // the half shows that there are more
	all := a.list()
	for i, d := range all {
		if i == len(a.rows) {
			a.rows = append(a.rows, newActivityRow())
		}
		a.rows[i].set(d)
	}
	if len(all) == len(a.box.Objects) {
		return
	}
	a.box.Objects = nil
	for _, row := range a.rows[:len(all)] {
		a.box.Objects = append(a.box.Objects, row.content)
	}
	a.content.Hidden = len(all) == 0
	a.scroll.SetMinSize(fyne.NewSize(0, activityRowHeight*min(rowsInSight, float32(len(all)))))
	a.ui.sidebar.content.Refresh()
}

const activityRowHeight = 54

type activityRow struct {
	open, resume *widget.Button
	mark         *panel
	icon         *widget.Icon
	name, status *widget.RichText
	bar          *widget.ProgressBar
	content      fyne.CanvasObject
}

func newActivityRow() *activityRow {
	r := &activityRow{
		open: &widget.Button{Importance: widget.LowImportance}, resume: &widget.Button{Text: "Resume"},
		mark: newPanel(theme.ColorNamePrimary, 0x38, 7), icon: widget.NewIcon(nil),
		name: clipped(strong("")), status: clipped(styled("", theme.SizeNameCaptionText, colorMuted, false)),
		bar: &widget.ProgressBar{Max: 1, TextFormatter: func() string { return "" }},
	}
	words := container.New(layout.NewCustomPaddedVBoxLayout(-14), r.name, r.status)
	line := container.NewBorder(nil, nil, inset(r.icon, 0, 3), container.NewCenter(r.resume), words)
	r.content = sized(container.NewStack(r.open, r.mark, container.New(underline{}, r.bar), line), 0, activityRowHeight)
	return r
}

func (r *activityRow) set(d doing) {
	r.open.OnTapped, r.resume.OnTapped = d.open, d.resume
	r.mark.Hidden, r.resume.Hidden, r.bar.Hidden = !d.inView, d.resume == nil, d.fraction == nil
	r.icon.Resource = theme.NewPrimaryThemedResource(theme.MediaPlayIcon())
	if d.look != "" {
		_, r.icon.Resource = look(d.look)
	}
	if d.fraction != nil {
		r.bar.Value = *d.fraction
	}
	r.name.Segments[0].(*widget.TextSegment).Text = d.name
	r.status.Segments[0].(*widget.TextSegment).Text = d.status
	r.content.Refresh()
}

// underline lays a progress bar out along the bottom of a row, beneath its words.
type underline struct{}

func (underline) MinSize([]fyne.CanvasObject) fyne.Size { return fyne.Size{} }

func (underline) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	const left, right, thickness = 36, 10, 4
	objects[0].Move(fyne.NewPos(left, size.Height-2*thickness))
	objects[0].Resize(fyne.NewSize(size.Width-left-right, thickness))
}
