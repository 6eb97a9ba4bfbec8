package gui

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/test"
	"fyne.io/fyne/v2/widget"

	"metalready/app/engine"
	"metalready/app/inspect"
	"metalready/probes/base/progress"
	"metalready/probes/model/report"
)

// scripted stands in for the minutes of installing and training. Planning stays real.
type scripted func(context.Context, progress.Sink) (*report.Report, error)

func (s scripted) Apply(ctx context.Context, _ *engine.Change, sink progress.Sink) (*report.Report, error) {
	return s(ctx, sink)
}

func (s scripted) Check(ctx context.Context, _ inspect.CheckOptions, sink progress.Sink) (*report.Report, error) {
	return s(ctx, sink)
}

// driver plays the user, and the UI thread's loop.
type driver struct {
	*ui
	t     testing.TB
	queue chan func()
}

func newDriver(t testing.TB, w worker) *driver {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("METALREADY_HOME", "")
	e, err := engine.New()
	if err != nil {
		t.Fatal(err)
	}
	d := &driver{t: t, queue: make(chan func(), 1000)}
	if w == nil {
		w = e
	}
	d.ui = newUI(test.NewTempApp(t), e, w, func(f func()) { d.queue <- f })
	t.Cleanup(d.stopAndWait)
	return d
}

func (d *driver) objects() []fyne.CanvasObject {
	if dialog := d.window.Canvas().Overlays().Top(); dialog != nil {
		return test.LaidOutObjects(dialog)
	}
	return test.LaidOutObjects(d.window.Content())
}

func (d *driver) text() string {
	var text []string
	for _, object := range d.objects() {
		switch object := object.(type) {
		case *widget.RichText:
			text = append(text, object.String())
		case *consoleView:
			text = append(text, object.console.text())
		case *canvas.Text:
			if object.TextStyle.Monospace { // the log; other texts are parts of the above
				text = append(text, object.Text)
			}
		}
	}
	return strings.Join(text, "\n")
}

// until runs the loop until something holds.
func (d *driver) until(what string, holds func() bool) {
	d.t.Helper()
	deadline := time.After(time.Minute)
	for !holds() {
		select {
		case f := <-d.queue:
			f()
		case <-deadline:
			d.t.Fatalf("the window never showed %q, only:\n%s", what, d.text())
		}
	}
}

func (d *driver) see(text string) {
	d.t.Helper()
	d.until(text, func() bool { return strings.Contains(d.text(), text) })
}

func (d *driver) tap(label string) {
	d.t.Helper()
	d.until(label, func() bool {
		return slices.ContainsFunc(d.objects(), func(object fyne.CanvasObject) bool {
			button, ok := object.(*widget.Button)
			if ok = ok && button.Text == label && !button.Disabled(); ok {
				test.Tap(button)
			}
			return ok
		})
	})
}

func (d *driver) pick(option string) {
	d.t.Helper()
	d.until(option, func() bool {
		return slices.ContainsFunc(d.objects(), func(object fyne.CanvasObject) bool {
			picker, ok := object.(*widget.Select)
			if ok = ok && slices.Contains(picker.Options, option); ok {
				picker.SetSelected(option)
			}
			return ok
		})
	})
}

// tick taps a tick box, and says whether it was ticked before.
func (d *driver) tick(label string) (was bool) {
	d.t.Helper()
	d.until(label, func() bool {
		for _, object := range d.objects() {
			if box, ok := object.(*widget.Check); ok && box.Text == label {
				was = box.Checked
				test.Tap(box)
				return true
			}
		}
		return false
	})
	return was
}

// key routes a key as Fyne's window does, with a frame before and after it.
func (d *driver) key(name fyne.KeyName) {
	canvas := d.window.Canvas()
	d.keys.followFocus()
	tabbable, _ := canvas.Focused().(fyne.Tabbable)
	switch focused := canvas.Focused(); {
	case name == fyne.KeyTab && (tabbable == nil || !tabbable.AcceptsTab()):
		canvas.FocusNext()
	case focused != nil:
		focused.TypedKey(&fyne.KeyEvent{Name: name})
	default:
		canvas.OnTypedKey()(&fyne.KeyEvent{Name: name})
	}
	d.keys.followFocus()
}

func (d *driver) install() {
	d.t.Helper()
	d.start()
	d.tap("Continue")
	d.see("to download")
	d.tap("Install")
}
