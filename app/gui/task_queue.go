package gui

import (
	"context"
	"errors"
	"slices"

	"fyne.io/fyne/v2/widget"

	"metalready/probes/base/progress"
	"metalready/probes/model/report"
)

// obstacle is other work that a task has to wait for.
type obstacle struct {
	name, why string
	show      func()
}

func isBusy(err error) bool {
	problem, ok := errors.AsType[*report.Problem](err)
	return ok && problem.ID == report.Busy
}

// patiently makes an attempt until no other work is in its way. The engine's locks decide what
// conflicts. If the holder is nothing that the window knows of, the engine's refusal stands.
func (t *task) patiently(ctx context.Context, attempt func(ctx context.Context, again bool) (*report.Report, error)) (*report.Report, error) {
	result, err := attempt(ctx, false)
	unexplained := 0
	for isBusy(err) {
		if t.await(ctx, t.inTheWay) {
			unexplained = 0
		} else {
			unexplained++
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if unexplained > 1 { // once, the holder may only just have ended
			break
		}
		result, err = attempt(ctx, true)
	}
	return result, err
}

// await returns once find, which runs on the UI thread, gives nil. It reports whether it had to wait.
func (t *task) await(ctx context.Context, find func() *obstacle) bool {
	waited := make(chan bool, 1)
	onUIThread(ctx, t.ui, func() {
		if find() == nil {
			waited <- false
			return
		}
		t.endWork()
		t.leaveSheet()
		shown := ""
		t.recheck = func() {
			switch next := find(); {
			case next == nil:
				t.recheck = nil
				waited <- true
			case next.why != shown:
				shown, t.status = next.why, "Waits for "+next.name
				t.present(t.queuedPage(next))
			}
		}
		t.enter(queued)
	})
	select {
	case did := <-waited:
		return did
	case <-ctx.Done():
		return false
	}
}

func (t *task) queuedPage(behind *obstacle) page {
	words := tight(paragraph(behind.why), muted("This goes on by itself afterwards, and asks if its plan is then another."))
	body := scrolling(card(marked("note", words)))
	others := []*widget.Button{widget.NewButton("Show "+behind.name, behind.show), widget.NewButton("Cancel", func() { t.leaveBy(t.ui.showHome) })}
	return page{title: t.heading(), body: body, back: t.ui.goOnButton(), others: others}
}

func (t *task) asObstacle(why string) *obstacle {
	name := t.name
	if name == "" {
		name = "the other change"
	}
	return &obstacle{name: name, why: "Waiting for “" + t.heading() + "” to finish. " + why, show: t.open}
}

// miniforgeInTheWay keeps a plan from being made while the tools that make it are half installed.
func (t *task) miniforgeInTheWay() *obstacle {
	for _, other := range t.ui.tasks {
		if other != t && other.screen != nil && !other.checking() && slices.Contains(other.screen.stages, progress.StageMiniforge) {
			return other.asObstacle("It installs Miniforge, which this needs too.")
		}
	}
	return nil
}

// inTheWay names what may hold a lock that the task needs. One with no environment may need them all.
func (t *task) inTheWay() *obstacle {
	for _, other := range t.ui.tasks {
		if other == t || other.phase != working {
			continue
		}
		if other.changes && !other.checking() && (t.changes || other.env == t.env) {
			return other.asObstacle("One change is made at a time.")
		}
		if t.changes && (t.env == "" || other.env == t.env) {
			return other.asObstacle("An environment is not changed during its check.")
		}
	}
	if runs := t.ui.runsIn(t.env); t.changes && len(runs) > 0 {
		run := runs[0]
		why := "Waiting for " + run.Name() + " to end. An environment is not changed under a running program."
		return &obstacle{name: run.Name(), why: why, show: func() { t.ui.showRun(run.ID) }}
	}
	return nil
}
