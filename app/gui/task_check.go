package gui

import (
	"context"
	"path/filepath"

	"metalready/app/inspect"
	"metalready/probes/base/progress"
	"metalready/probes/model/report"
)

// check runs a check as a task. One that is under way in that environment is shown instead,
// since two would spoil each other's speed.
func (u *ui) check(options inspect.CheckOptions) {
	for _, other := range u.tasks {
		if !other.changes && other.env == options.Env && (other.phase == working || other.phase == queued) {
			other.open()
			return
		}
	}
	stages := []string{progress.StageCheck}
	if options.Full {
		stages = []string{progress.StageDownload, progress.StageCheck}
	}
	f := flow{title: "Checking", again: func() { u.check(options) }}
	t := u.newTask(f.title)
	if options.Env != "" {
		t.name, t.env = filepath.Base(options.Env), options.Env
	}
	screen := t.showWork(f, stages)
	t.open()
	t.start(func(ctx context.Context) func() {
		result, err := t.patiently(ctx, func(ctx context.Context, again bool) (*report.Report, error) {
			if again && !onUIThread(ctx, u, func() { screen = t.showWork(f, stages) }) {
				return nil, ctx.Err()
			}
			return u.worker.Check(ctx, options, screen.events.send)
		})
		return func() {
			if err == nil && options.Device == "" {
				u.shelf.checked[options.Env] = &report.LastCheck{Verdict: result.Verdict, Summary: result.Summary}
			}
			t.finish(result, err, func() { u.showOutcome(f, result, err) })
		}
	})
}
