package gui

import (
	"bytes"
	"context"
	"io"
	"path/filepath"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/dialog"

	"metalready/app/filepanel"
	"metalready/probes/base/lists"
	"metalready/probes/base/stored"
	"metalready/probes/base/system"
)

// saveAs asks where to save what write gives, and calls saved, unless that is nil, once the file is whole.
func (u *ui) saveAs(name string, write func(io.Writer) error, saved func()) {
	saveTo := func(path string) {
		var content bytes.Buffer
		if err := write(&content); err != nil {
			u.showError(err)
			return
		}
		u.aside(func(context.Context) func() {
			err := stored.WriteBytes(path, content.Bytes())
			return func() {
				u.showError(err)
				if err == nil && saved != nil {
					saved()
				}
			}
		})
	}
	drawn := func() {
		picker := dialog.NewFileSave(func(file fyne.URIWriteCloser, err error) {
			if u.showError(err); file != nil {
				file.Close()
				saveTo(file.URI().Path())
			}
		}, u.window)
		picker.SetFileName(name)
		u.showLarge(picker)
	}
	u.ask(filepanel.Request{Kind: filepanel.SaveFile, Prompt: "Save as", Name: name}, drawn, saveTo)
}

func (u *ui) pickFolder(then func(path string)) {
	drawn := func() {
		u.showLarge(dialog.NewFolderOpen(func(folder fyne.ListableURI, err error) {
			if u.showError(err); folder != nil {
				then(folder.Path())
			}
		}, u.window))
	}
	u.ask(filepanel.Request{Kind: filepanel.OpenFolder, Prompt: "Choose a folder"}, drawn, then)
}

func (u *ui) pickFile(then func(path string)) {
	drawn := func() {
		u.showLarge(dialog.NewFileOpen(func(file fyne.URIReadCloser, err error) {
			if u.showError(err); file != nil {
				file.Close()
				then(file.URI().Path())
			}
		}, u.window))
	}
	u.ask(filepanel.Request{Kind: filepanel.OpenFile, Prompt: "Choose a file"}, drawn, then)
}

// askToReplace asks about files of one folder.
func (u *ui) askToReplace(paths []string, replace func()) {
	names := lists.Map(paths, filepath.Base)
	text := "This folder already has " + strings.Join(names, " and ") + ", with other contents. What is replaced cannot be brought back."
	u.open(dialog.NewCustomConfirm("Replace what is there?", "Replace", "Cancel", sized(paragraph(text), 440, 70), func(yes bool) {
		if yes {
			replace()
		}
	}, u.window))
}

func (u *ui) showLarge(picker *dialog.FileDialog) {
	u.open(picker)
	picker.Resize(fyne.NewSize(760, 520))
}

// ask uses the system's panel on a Mac. Fyne's drawn dialog serves elsewhere, and if that fails.
func (u *ui) ask(request filepanel.Request, drawn func(), then func(path string)) {
	if u.engine.Inspect.System != system.Mac {
		drawn()
		return
	}
	// The panel is another program's, so this keeps the window from being used meanwhile.
	ctx, cancel := context.WithCancel(context.Background())
	waiting := dialog.NewCustom(request.Prompt, "Cancel", unwrapped(muted("Answer in the panel that has opened.")), u.window)
	waiting.SetOnClosed(cancel)
	u.open(waiting)
	go func() {
		path, err := filepanel.Ask(ctx, u.output, request)
		u.post(func() {
			cancelled := ctx.Err() != nil
			waiting.Hide()
			u.window.RequestFocus()
			switch {
			case cancelled:
			case err != nil:
				drawn()
			case path != "":
				then(path)
			}
		})
	}()
}
