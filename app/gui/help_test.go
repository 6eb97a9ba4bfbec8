package gui

import (
	"testing"

	"fyne.io/fyne/v2/test"
	"fyne.io/fyne/v2/widget"

	"metalready/docs"
)

func TestHelpShowsTheGuideAndFollowsItsLinks(t *testing.T) {
	d := newDriver(t, nil)
	before := len(d.app.Driver().AllWindows())
	d.showGuide()
	d.showGuide()
	windows := d.app.Driver().AllWindows()
	if len(windows) != before+1 {
		t.Fatalf("%d windows opened", len(windows)-before)
	}
	help := &driver{ui: &ui{window: windows[before]}, t: t}
	help.see("Fix what broke")
	help.see("pbpaste | metalready explain") // from a table
	for _, object := range test.LaidOutObjects(help.window.Content()) {
		if link, ok := object.(*widget.Hyperlink); ok && link.Text == "the window" {
			link.OnTapped()
		}
	}
	help.see("What a drop does")
	help.tap("Back")
	help.see("Fix what broke")
}

func TestEveryPageOfTheManualCanBeShown(t *testing.T) {
	test.NewTempApp(t)
	pages, _ := docs.Pages.ReadDir(".")
	for _, page := range pages {
		m := &manual{name: page.Name()}
		m.read()
		if len(m.anchors) == 0 {
			t.Errorf("%s shows no heading", page.Name())
		}
	}
}
