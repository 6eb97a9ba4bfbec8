package gui

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"

	"metalready/probes/base/progress"
	"metalready/probes/model/report"
)

// untilReleased works until the channel is closed, and then passes.
func untilReleased(release chan struct{}) scripted {
	return func(ctx context.Context, sink progress.Sink) (*report.Report, error) {
		sink(progress.Transfer{Done: 25, Total: 100})
		select {
		case <-release:
			return trained("It trains."), nil
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// openActivity taps the sidebar's row that says something.
func (d *driver) openActivity(status string) {
	d.t.Helper()
	d.until(status, func() bool {
		activity := d.sidebar.activity
		at := slices.IndexFunc(activity.list(), func(row doing) bool { return strings.Contains(row.status, status) })
		if at >= 0 {
			test.Tap(activity.rows[at].open)
		}
		return at >= 0
	})
}

func TestAnInstallGoesOnBehindAndNeverTakesThePage(t *testing.T) {
	release := make(chan struct{})
	d := newDriver(t, untilReleased(release))
	d.install()
	d.until("its progress", func() bool { return len(d.tasks) == 1 && d.sidebar.activity.rows[0].bar.Value == 0.25 })
	d.tap("Explain an Error")
	close(release)
	d.see("Installing finished")
	if d.page.place != explainPlace || strings.Contains(d.text(), "It trains.") {
		t.Errorf("its end took the page:\n%s", d.text())
	}
	d.openActivity("finished")
	d.see("It trains.")
	if len(d.tasks) > 0 {
		t.Error("a result that was seen is still in the sidebar")
	}
	d.until("no install to resume", func() bool { return d.engine.State.Installs() == nil })
}

func TestAnInstallThatWasQuitIsResumedWithoutASecondYes(t *testing.T) {
	release := make(chan struct{})
	d := newDriver(t, untilReleased(release))
	d.install()
	d.until("a note of the install", func() bool { return len(d.tasks) == 1 && d.tasks[0].resumable })
	name := d.tasks[0].name
	d.quit()
	d.see("You can resume it")
	d.tap("Stop and Quit")
	d.relaunch()

	d.tap("Resume")
	d.until("the work", func() bool { return len(d.tasks) == 1 && d.tasks[0].phase == working })
	if d.tasks[0].name != name {
		t.Errorf("it installs %s, and not %s", d.tasks[0].name, name)
	}
	close(release)
	d.see("It trains.")
	d.until("no install to resume", func() bool { return d.engine.State.Installs() == nil })
}

func TestACancelledInstallIsNotOfferedAgain(t *testing.T) {
	d := newDriver(t, untilReleased(nil))
	d.install()
	d.until("a note of the install", func() bool { return len(d.tasks) == 1 && d.tasks[0].resumable })
	d.tap("Cancel")
	d.see("Cancelled")
	d.until("no install to resume", func() bool { return d.engine.State.Installs() == nil })
}

func TestAChangeWaitsForTheOneInItsWay(t *testing.T) {
	release := make(chan struct{})
	var busy atomic.Bool
	var done atomic.Int32
	d := newDriver(t, scripted(func(ctx context.Context, sink progress.Sink) (*report.Report, error) {
		if !busy.CompareAndSwap(false, true) {
			return nil, report.NewProblem(report.Busy, "Another change is under way", "", "")
		}
		defer busy.Store(false)
		defer done.Add(1)
		return untilReleased(release)(ctx, sink)
	}))
	d.install()
	d.until("the first install", busy.Load)
	d.tap("New Environment")
	d.tap("Continue")
	d.see("Waiting for “Installing")
	close(release)
	d.see("to download")
	d.key(fyne.KeyReturn)
	d.until("both", func() bool { return done.Load() == 2 })
	d.see("It trains.")
}
