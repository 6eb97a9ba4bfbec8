package gui

import (
	"errors"
	"io"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/dialog"
)

// saveAs asks where to save, and has write fill the file.
func (u *ui) saveAs(name string, write func(io.Writer) error) {
	picker := dialog.NewFileSave(func(file fyne.URIWriteCloser, err error) {
		if file != nil {
			err = errors.Join(write(file), file.Close())
		}
		u.showError(err)
	}, u.window)
	picker.SetFileName(name)
	showLarge(picker)
}

func showLarge(picker *dialog.FileDialog) {
	picker.Show()
	picker.Resize(fyne.NewSize(760, 520))
}

func (u *ui) pickFolder(then func(path string)) {
	showLarge(dialog.NewFolderOpen(func(folder fyne.ListableURI, err error) {
		if u.showError(err); folder != nil {
			then(folder.Path())
		}
	}, u.window))
}
