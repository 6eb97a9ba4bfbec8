// Package gui is the window: passive screens, and one controller that runs the engine.
package gui

import (
	"context"
	"sync"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/dialog"

	"metalready/app/engine"
	"metalready/app/filepanel"
	"metalready/app/inspect"
	"metalready/app/job"
	"metalready/assets"
	"metalready/probes/base/child"
	"metalready/probes/base/progress"
	"metalready/probes/model/report"
)

// worker is the part of the engine that takes minutes or needs an installed environment, which tests of faults replace.
type worker interface {
	Apply(context.Context, *engine.Change, progress.Sink) (*report.Report, error)
	Check(context.Context, inspect.CheckOptions, progress.Sink) (*report.Report, error)
}

// ui is the controller. Its fields belong to the UI thread. Only a function that takes a context
// runs off that thread, and no other may call the engine or touch the disk.
type ui struct {
	app    fyne.App
	window fyne.Window
	engine *engine.Engine
	worker worker
	output filepanel.Output // runs the system's file panels
	// post runs a function on the UI thread. It is the only way back from a goroutine.
	post func(func())

	shelf   shelf
	runs    []report.KeptRun // the newest first
	sidebar *sidebar
	dialog  dialog.Dialog // the one that Escape closes
	sheet   *sheet        // nil unless one is open
	keys    *keyRelay
	page    page
	log     *logView
	noCheck bool     // changes are not checked, until the app is next started
	notices []string // shown once, on the next first screen
	crashed bool     // likewise

	tasks  []*task  // those that the sidebar lists, the oldest first
	unseen []string // the ids of the runs that ended while the user was elsewhere

	running sync.WaitGroup
	cancel  context.CancelFunc // of the page's background work, if it has any
	lasting context.Context    // ends when the app quits
	stop    context.CancelFunc
}

func newUI(app fyne.App, e *engine.Engine, w worker, post func(func())) *ui {
	app.SetIcon(fyne.NewStaticResource("icon.png", assets.Icon))
	u := &ui{app: app, window: app.NewWindow("MetalReady"), engine: e, worker: w, output: child.Runner{}.Output, post: post}
	u.lasting, u.stop = context.WithCancel(context.Background())
	u.keys = newKeyRelay(u)
	u.applyAppearance()
	u.shelf.doctor, u.sidebar = map[string]*report.Report{}, newSidebar(u)
	u.shelf.checked = map[string]*report.LastCheck{}
	app.Lifecycle().SetOnEnteredForeground(func() { u.post(u.cameBack) })
	u.window.Resize(fyne.NewSize(960, 680))
	u.window.SetMaster()
	u.window.SetMainMenu(u.menu())
	u.window.SetCloseIntercept(u.quit)
	u.window.Canvas().SetOnTypedKey(u.typedKey)
	u.window.Canvas().AddShortcut(&fyne.ShortcutPaste{}, func(fyne.Shortcut) {
		if u.page.paste != nil {
			u.page.paste()
		}
	})
	u.window.SetOnDropped(u.dropped)
	return u
}

// background runs work off the UI thread, then the function that it returns on it. The work is
// the page's: leaving that, or starting other work, abandons it. What outlasts a page is a task.
func (u *ui) background(work func(context.Context) (then func())) {
	u.abandon()
	ctx, cancel := context.WithCancel(u.lasting)
	abandoned := false
	u.cancel = func() {
		abandoned = true
		cancel()
	}
	u.running.Go(func() {
		defer cancel()
		then := work(ctx)
		u.post(func() {
			if !abandoned {
				u.cancel = nil
				then()
			}
		})
	})
}

// aside runs short work off the UI thread, then the function that it returns on it. It leaves the
// page and its background work alone.
func (u *ui) aside(work func(context.Context) (then func())) {
	u.running.Go(func() { u.post(work(context.Background())) })
}

// abandon cancels the page's background work, which then does not report back.
func (u *ui) abandon() {
	if u.cancel != nil {
		u.cancel()
	}
}

func (u *ui) open(d dialog.Dialog) {
	u.dialog = d
	d.Show()
	u.keys.join(u.window.Canvas().Overlays().Top())
}

func (u *ui) showError(err error) {
	if err != nil {
		finding := job.Failure(err).Findings[0]
		u.open(dialog.NewCustom(finding.Title, "OK", sized(paragraph(finding.Evidence+"\n"+inWindowWords(finding.Fix)), 440, 90), u.window))
	}
}
