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
	"metalready/app/runs"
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
	page    page
	log     *logView
	noCheck bool // changes are not checked, until the app is next started
	lastRun runs.Options
	notices []string // shown once, on the next first screen
	crashed bool     // likewise

	running sync.WaitGroup
	cancel  context.CancelFunc // of the background task, if there is one
	working bool               // that task is a job, which must be cancelled, not abandoned
}

func newUI(app fyne.App, e *engine.Engine, w worker, post func(func())) *ui {
	app.SetIcon(fyne.NewStaticResource("icon.png", assets.Icon))
	u := &ui{app: app, window: app.NewWindow("MetalReady"), engine: e, worker: w, output: child.Runner{}.Output, post: post}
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

// start shows the first screen at once; recovery and probes follow in the background.
func (u *ui) start() {
	u.running.Go(u.engine.Inspect.Tidy)
	if !u.engine.Inspect.Interrupted() {
		u.showFirst()
		return
	}
	u.wait("Tidying up after an interrupted change…", func(ctx context.Context) func() {
		note, err := u.engine.Inspect.Recover(ctx)
		if err != nil {
			note = "An interrupted change could not be recovered: " + err.Error()
		}
		return func() {
			if note != "" {
				u.notices = append(u.notices, note)
			}
			u.showFirst()
		}
	})
}

// background runs work off the UI thread, then the function that it returns on it.
// Starting another task abandons this one.
func (u *ui) background(work func(context.Context) (then func())) {
	u.abandon()
	ctx, cancel := context.WithCancel(context.Background())
	abandoned := false
	u.cancel = func() {
		abandoned = !u.working
		cancel()
	}
	u.running.Go(func() {
		defer cancel()
		then := work(ctx)
		u.post(func() {
			if !abandoned {
				u.cancel, u.working = nil, false
				then()
			}
		})
	})
}

// aside runs short work off the UI thread, then the function that it returns on it. It leaves the
// page and its background task alone.
func (u *ui) aside(work func(context.Context) (then func())) {
	u.running.Go(func() { u.post(work(context.Background())) })
}

// abandon cancels the background task. A job still reports back; any other task does not.
func (u *ui) abandon() {
	if u.cancel != nil {
		u.cancel()
	}
}

func (u *ui) stopAndWait() {
	u.abandon()
	u.stopRefresh()
	u.running.Wait()
}

// whenIdle guards menu items, which stay reachable while a job runs.
func (u *ui) whenIdle(action func()) func() {
	return func() {
		if u.working {
			u.open(dialog.NewInformation("MetalReady is at work", "Wait for it to finish, or cancel it first.", u.window))
			return
		}
		action()
	}
}

func (u *ui) quit() {
	if !u.working {
		u.window.Close()
		return
	}
	ask := dialog.NewConfirm("Stop and quit?", "Nothing is left half-made, and finished downloads are kept.", func(stop bool) {
		if stop {
			u.abandon()
			u.stopRefresh()
			go func() {
				u.running.Wait()
				u.post(u.window.Close)
			}()
		}
	}, u.window)
	ask.SetConfirmText("Stop and Quit")
	ask.SetDismissText("Keep Working")
	u.open(ask)
}

// typedKey gives Return to the default button and Escape to the way back.
func (u *ui) typedKey(key *fyne.KeyEvent) {
	switch {
	case key.Name == fyne.KeyEscape:
		u.escape()
	case u.window.Canvas().Overlays().Top() != nil:
	case key.Name == fyne.KeyReturn || key.Name == fyne.KeyEnter:
		press(u.page.primary)
	case u.page.arrows != nil:
		u.page.arrows(key.Name)
	}
}

func (u *ui) escape() {
	switch {
	case u.window.Canvas().Overlays().Top() == nil:
		u.window.Canvas().Unfocus()
		press(u.page.back)
	case u.dialog != nil:
		u.dialog.Hide()
	}
}

func (u *ui) open(d dialog.Dialog) {
	u.dialog = d
	d.Show()
}

func (u *ui) showError(err error) {
	if err != nil {
		finding := job.Failure(err).Findings[0]
		u.open(dialog.NewCustom(finding.Title, "OK", sized(paragraph(finding.Evidence+"\n"+finding.Fix), 440, 90), u.window))
	}
}
