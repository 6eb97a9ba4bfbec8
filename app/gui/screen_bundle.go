package gui

import (
	"context"
	"strings"

	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"metalready/app/bundle"
	"metalready/app/job"
	"metalready/probes/model/report"
)

// showBundle lets the user read a bundle before saving it. shown is the result that they came from.
func (u *ui) showBundle(env string, shown *report.Report, back func()) {
	u.page.step = offPath
	u.wait("Collecting, and removing names and secrets…", func(ctx context.Context) func() {
		b, err := u.engine.Inspect.Bundle(ctx, env, shown)
		return func() {
			if err != nil {
				u.showResult(job.Failure(err), flow{})
				return
			}
			u.show(u.bundlePage(b, b, back))
		}
	})
}

// addRunOutput shows the bundle again, with what the user's programs printed.
func (u *ui) addRunOutput(plain *bundle.Bundle, back func()) {
	u.wait("Adding what your programs printed…", func(context.Context) func() {
		b, err := plain.WithRunOutput()
		return func() {
			if err != nil {
				u.showResult(job.Failure(err), flow{})
				return
			}
			u.show(u.bundlePage(b, plain, back))
		}
	})
}

// bundlePage shows b, which is plain until the user ticks the programs' output.
func (u *ui) bundlePage(b, plain *bundle.Bundle, back func()) page {
	reader := newLogView(u)
	reader.follow.Checked, reader.search.PlaceHolder = false, "Search this file"
	reader.follow.Hide()
	picker := &widget.Select{}
	for _, file := range b.Files {
		picker.Options = append(picker.Options, file.Name)
	}
	picker.OnChanged = func(string) {
		reader.lines = strings.Split(b.Files[picker.SelectedIndex()].Text, "\n")
		reader.filter(reader.search.Text)
	}
	picker.SetSelectedIndex(0)
	status := paragraph("Names, home paths, serial numbers and passwords are removed. Read any file before you save it. Nothing is uploaded.")
	output := &widget.Check{Text: "Include what my programs printed, which may hold data and passwords", Checked: b != plain}
	output.OnChanged = func(ticked bool) {
		if ticked {
			u.addRunOutput(plain, back)
		} else {
			u.show(u.bundlePage(plain, plain, back))
		}
	}
	save := func() {
		u.saveAs("metalready.zip", b.WriteZip, func() {
			setText(status, "Saved. Paste the summary where you ask for help, and attach the zip.")
		})
	}
	return page{
		title: "Diagnostic bundle", body: container.NewBorder(container.NewVBox(status, output, picker), nil, nil, nil, reader.content),
		back: widget.NewButton("Back", back), primary: primary("Save Bundle…", save),
		others: []*widget.Button{widget.NewButton("Copy Summary", func() { u.app.Clipboard().SetContent(b.Files[0].Text) })},
	}
}
