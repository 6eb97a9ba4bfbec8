package gui

import (
	"io"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
)

// logView is a live, searchable log. Only a List stays smooth on long ones, since it
// draws just the rows in sight.
type logView struct {
	ui      *ui
	lines   []string
	limit   int    // if set, older lines than that many are let go
	query   string // in lower case
	rows    []logRow
	columns int

	list    *widget.List
	search  *field
	follow  *widget.Check
	content fyne.CanvasObject
}

// logRow is as much of a line that the search leaves as fits across the view.
type logRow struct{ line, from, to int32 }

func newLogView(u *ui) *logView {
	v := &logView{ui: u, columns: 80, search: u.newField("", "Search the log"), follow: widget.NewCheck("Follow", nil)}
	v.list = widget.NewList(func() int { return len(v.rows) }, newLogRow, func(row widget.ListItemID, object fyne.CanvasObject) {
		text := object.(*canvas.Text)
		text.Text, text.Color = v.text(row), theme.Color(theme.ColorNameForeground)
		text.Refresh()
	})
	v.list.HideSeparators = true
	v.list.OnSelected = func(widget.ListItemID) { v.follow.SetChecked(false) }
	v.follow.Checked, v.search.OnChanged = true, v.filter
	tools := container.NewHBox(v.follow,
		widget.NewButtonWithIcon("Copy", theme.ContentCopyIcon(), v.copyShown),
		widget.NewButtonWithIcon("Save…", theme.DocumentSaveIcon(), v.save))
	rows := container.NewBorder(container.NewBorder(nil, nil, nil, tools, v.search), nil, nil, nil, container.New(v, v.list))
	v.content = container.NewStack(newPanel(colorCard, 0xff, 10), inset(rows, 8, 8))
	return v
}

// MinSize and Layout make the view its list's layout, so that it learns how wide a row may be.
func (v *logView) MinSize([]fyne.CanvasObject) fyne.Size { return fyne.NewSize(0, 60) }

func (v *logView) Layout(_ []fyne.CanvasObject, size fyne.Size) {
	const sample = 100
	width := fyne.MeasureText(strings.Repeat("m", sample), theme.CaptionTextSize(), fyne.TextStyle{Monospace: true}).Width / sample
	if columns := max(20, int((size.Width-theme.ScrollBarSize())/width)); columns != v.columns {
		v.columns, v.rows = columns, v.rows[:0]
		v.wrap(0)
		defer v.list.Refresh()
	}
	v.list.Resize(size)
}

// newLogRow is bare text: a label's padding would double a log's height.
func newLogRow() fyne.CanvasObject {
	return &canvas.Text{TextSize: theme.CaptionTextSize(), TextStyle: fyne.TextStyle{Monospace: true}}
}

func (v *logView) text(row int) string {
	if row >= len(v.rows) {
		return ""
	}
	r := v.rows[row]
	return v.lines[r.line][r.from:r.to]
}

func (v *logView) append(lines ...string) {
	from := len(v.lines)
	if v.lines = append(v.lines, lines...); v.limit > 0 && len(v.lines) > 2*v.limit {
		v.lines, v.rows, from = slices.Clone(v.lines[len(v.lines)-v.limit:]), v.rows[:0], 0
	}
	v.wrap(from)
	v.list.Refresh()
	if v.follow.Checked {
		v.list.ScrollToBottom()
	}
}

func (v *logView) filter(query string) {
	v.query, v.rows = strings.ToLower(query), v.rows[:0]
	v.wrap(0)
	v.list.UnselectAll()
	v.list.ScrollTo(0) // ScrollToTop panics before the list is drawn
	v.list.Refresh()
}

// wrap adds the rows of the lines from that one on.
func (v *logView) wrap(first int) {
	for i, line := range v.lines[first:] {
		if v.query != "" && !strings.Contains(strings.ToLower(line), v.query) {
			continue
		}
		from, column := 0, 0
		for at := range line {
			if column++; column > v.columns {
				v.rows, from, column = append(v.rows, logRow{int32(first + i), int32(from), int32(at)}), at, 1
			}
		}
		v.rows = append(v.rows, logRow{int32(first + i), int32(from), int32(len(line))})
	}
}

func (v *logView) focusSearch() { v.ui.window.Canvas().Focus(v.search) }

// copyShown copies the lines that the search leaves.
func (v *logView) copyShown() {
	var text strings.Builder
	for _, row := range v.rows {
		if row.from == 0 {
			text.WriteString(v.lines[row.line] + "\n")
		}
	}
	v.ui.app.Clipboard().SetContent(text.String())
}

func (v *logView) save() {
	v.ui.saveAs("metalready.log", func(file io.Writer) error {
		_, err := io.WriteString(file, strings.Join(v.lines, "\n")+"\n")
		return err
	}, nil)
}
